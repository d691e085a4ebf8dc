lab: --systemd
setup: |
  echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list
  mkdir -p /etc/docker /srv/root/bin; echo '{"ip-forward": false}' >/etc/docker/daemon.json
  # Where the kernel has IPv6, Docker starts no container if it sees that setting and cannot write it.
  mount -t tmpfs -o ro tmpfs /proc/sys/net
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -yqq docker.io busybox-static
  cp /bin/busybox /srv/root/bin; ln -s busybox /srv/root/bin/sleep
  tar c -C /srv/root . | docker import -c 'CMD ["sleep", "999"]' - box; docker save -o /srv/box.tar box
observe: |
  docker ps -a --format '{{.ID}} {{.Names}} {{.State}}'; docker network ls; docker volume ls
  docker images --format '{{.ID}} {{.Repository}}' | sort
# The daemon writes its files at will, so its listings stand for them.
ignore: [var/lib/docker/*, var/lib/containerd/*]
rows:
  - state: docker_container.running
    args: {name: web, image: box, cap_drop: MKNOD, restart_policy: always, shutdown_timeout: 0}
    drift: docker update --restart no web
    verify: docker inspect -f '{{.State.Status}} {{.HostConfig.RestartPolicy.Name}}' web | grep -qx 'running always'
  - state: docker_container.running
    args: {name: halted, image: box, cap_drop: MKNOD}
    drift: docker kill halted && docker wait halted && docker network disconnect bridge halted
    verify: docker exec halted /bin/busybox ip address show eth0
  - {state: docker_container.run, args: {name: job, image: box, cap_drop: MKNOD, command: sleep 0, replace: true}, acts: always}
  - state: docker_container.stopped
    args: {name: busy, shutdown_timeout: 0}
    setup: docker run -d --cap-drop MKNOD --name busy box
    drift: docker start busy
  - {state: docker_container.absent, args: {name: old}, setup: &b docker create --name old box, drift: *b}
  - {state: docker_image.present, args: {name: copy, tag: v1, load: /srv/box.tar}, drift: 'docker rmi copy:v1'}
  - {state: docker_image.absent, args: {name: c}, setup: &c docker tag box c, drift: *c}
  - state: docker_network.present
    args: {name: back, subnet: 10.9.0.0/24}
    drift: docker network rm back && docker network create back
  - {state: docker_network.absent, args: {name: d}, setup: &d docker network create --subnet 10.8.0.0/24 d, drift: *d}
  - {state: docker_volume.present, args: {name: store}, drift: docker volume rm store}
  - {state: docker_volume.absent, args: {name: spare}, setup: &e docker volume create spare, drift: *e}

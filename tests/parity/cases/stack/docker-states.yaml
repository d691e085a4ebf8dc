about: Docker's containers, images, networks and volumes are made, kept, replaced and removed, and the functions act on them.
lab: --systemd
extensions: true
files:
  states/site.sls: |
    {% set step = pillar.get('step', 1) %}
    back:
      docker_network.present:
        - subnet: 10.9.0.0/24
        - gateway: 10.9.0.1
        - labels: [tier=back]
    front: docker_network.present
    store: docker_volume.present
    box: {docker_image.present: [{tag: 1}]}
    note: {file.managed: [{name: /srv/note}, {contents: "{{ step > 3 }}"}]}
    db:
      docker_container.running:
        - image: box:{{ 2 if step > 2 else 1 }}
        - cap_drop: MKNOD
        - binds: store:/var/db
        - networks:
          - back: [{ipv4_address: 10.9.0.5}, {aliases: [{{ 'sql' if step > 1 else 'data' }}]}]
    web:
      docker_container.running:
        - image: box:1
        - command: httpd -f -p 80 -h "/www"
        - detach: true
        - interactive: true
        - hostname: www
        - user: 0
        - workdir: /www
        - environment:
          - MODE: {{ 'fancy' if step > 1 else 'simple' }}
          - COUNT: 3
        - labels: [a=b, bare]
        - binds: ['/srv/data:/www:ro']
        - ports: 90-91
        - port_bindings: ['8080:80', '127.0.0.1:5353:53/udp', '7000-7001:7000-7001']
        - restart: on-failure:3
        - log_driver: json-file
        - log_opt: [max-size=5m]
        - ulimits: ['nofile=1000:1024', nproc=500]
        - cap_add: [CHOWN]
        - cap_drop: [MKNOD]
        - dns: 10.0.0.1, 10.0.0.2
        - extra_hosts: ['mail:10.0.0.9']
        - tmpfs: {/scratch: 'rw,size=1m'}
        - shm_size: 32m
        - mem_limit: 1g
        - stop_timeout: 1
        - healthcheck: {Test: [CMD, echo], Interval: 30000000000}
        - networks: [front]
        - watch: [note]
    signalled:
      docker_container.running:
        - image: box:1
        - cap_drop: MKNOD
        - entrypoint: [sh, -c, 'trap "echo reloaded" HUP; while sleep 0.1; do :; done']
        - watch_action: SIGHUP
        - watch: [note]
  states/more.sls: |
    built: {docker_image.present: [{tag: v1}, {build: /srv/context}, {kwargs: {buildargs: {WHO: me}}}]}
    loaded: {docker_image.present: [{tag: v1}, {load: /srv/packed.tar}]}
    job: {docker_container.run: [{image: 'box:1'}, {cap_drop: MKNOD}, {command: echo done}, {auto_remove: true}]}
    bad job: {docker_container.run: [{name: bad}, {image: 'box:1'}, {cap_drop: MKNOD}, {command: sh -c 'exit 3'}]}
    front: {docker_network.present: [{internal: true}]}
    side: {docker_network.present: [{containers: [signalled]}]}
  states/gone.sls: |
    web: docker_container.stopped
    web gone: {docker_container.absent: [{name: web}]}
    db stays: {docker_container.absent: [{name: db}]}
    db: {docker_container.absent: [{force: true}]}
    never: docker_container.absent
    side: docker_network.absent
    store: docker_volume.absent
    box:2: docker_image.absent
  states/functions.sls: |
    {% set one = {'name': 'one'} %}
    {% set link = {'container': 'one', 'net_id': 'net'} %}
    {% for function, arguments in [
      ('docker.create', {'image': 'box:1', 'name': 'first', 'cap_drop': 'MKNOD', 'port_bindings': '8081:80'}),
      ('docker.rename', {'name': 'first', 'new_name': 'one'}), ('docker.exists', one), ('docker.start', one), ('docker.start', one), ('docker.state', one),
      ('docker.port', {'name': 'one', 'private_port': 99}), ('docker.list_containers', {}), ('docker.pause', one), ('docker.stop', one),
      ('docker.unpause', one), ('docker.restart', one), ('docker.signal', {'name': 'one', 'signal': 'CONT'}),
      ('docker.run', {'name': 'one', 'cmd': 'env'}), ('docker.run_all', {'name': 'one', 'cmd': 'cat', 'stdin': 'in'}),
      ('docker.run_stdout', {'name': 'one', 'cmd': 'echo out'}), ('docker.run_stderr', {'name': 'one', 'cmd': 'echo out'}),
      ('docker.retcode', {'name': 'one', 'cmd': 'echo'}),
      ('docker.create_network', {'name': 'net'}), ('docker.connect_container_to_network', link), ('docker.connected', {'name': 'net'}),
      ('docker.disconnect_container_from_network', {'container': 'one', 'network_id': 'net'}),
      ('docker.remove_network', {'network_id': 'net'}), ('docker.stop', one), ('docker.start', one), ('docker.kill', one),
      ('docker.wait', {'name': 'one', 'ignore_already_stopped': true}),
      ('docker.run_container', {'image': 'box:1', 'name': 'two', 'cap_drop': 'MKNOD', 'command': 'echo said'}),
      ('docker.logs', {'name': 'two'}), ('docker.pid', {'name': 'two'}),
      ('docker.create_volume', {'name': 'vol'}), ('docker.inspect_volume', {'name': 'vol'}), ('docker.volumes', {'filters': {'name': 'vol'} }),
      ('docker.remove_volume', {'name': 'vol'}),
      ('docker.tag', {'name': 'box:1', 'repository': 'other'}), ('docker.list_tags', {}),
    ] %}
    {{ loop.index }} {{ function.split('.')[1] }}:
      module.run:
        - {{ function }}: [{% for key, value in arguments.items() %}{{ {key: value} | json }}, {% endfor %}]
    {% endfor %}
steps:
  - host: |
      set -e
      echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list
      mkdir -p /etc/docker /srv/root/bin /srv/data /srv/context
      echo '{"ip-forward": false, "log-opts": {"max-file": "3", "max-size": "1m"}}' >/etc/docker/daemon.json
      # Where the kernel has IPv6, Docker starts no container if it sees that setting and cannot write it.
      mount -t tmpfs -o ro tmpfs /proc/sys/net
      apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -yqq docker.io busybox-static
      cp /bin/busybox /srv/root/bin && for name in sh sleep echo env cat httpd; do ln -s busybox /srv/root/bin/$name; done
      tar c -C /srv/root . | docker import -c 'CMD ["sleep", "999"]' -c 'EXPOSE 99' -c 'LABEL maker=lab' - base
      for tag in 1 2; do printf 'FROM base\nENV TAG=%s MODE=plain\nSTOPSIGNAL KILL\n' $tag | docker build -qt box:$tag -; done
      tar c -C /srv/root . | docker import - packed && docker save -o /srv/packed.tar packed && docker rmi packed
      printf 'FROM box:1\nARG WHO\nLABEL who=$WHO\n' >/srv/context/Dockerfile
      echo hello >/srv/data/index.html
    exit: 0
  # Salt reports the container's own ID as a new alias.
  - {run: host1 state.apply site, ignore: [added, CreatedAt, Aliases]}
  - {host: "curl -s 127.0.0.1:8080; docker inspect -f '{{json .HostConfig.PortBindings}} {{json .HostConfig.Ulimits}}' web"}
  - run: host1 state.apply site
  - run: "host1 state.apply site test=True pillar='{step: 2}'"
  - run: "host1 state.apply site pillar='{step: 2}'"
    ignore: &varying [added, removed, image, CreatedAt, Id, Layers, Time_Elapsed, Warnings, Error]
  - {run: "host1 state.apply site pillar='{step: 4}'", ignore: *varying}
  - run: "host1 state.apply site pillar='{step: 4}'"
  - host: docker logs signalled; docker exec db env | grep TAG; docker ps -a --format '{{.Names}}' | sort
  - {run: host1 state.apply more, ignore: *varying}
  - {run: host1 state.apply functions, ignore: *varying}
  - {run: host1 state.apply gone, ignore: *varying}

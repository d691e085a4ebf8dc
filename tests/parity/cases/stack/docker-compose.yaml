about: The dockercompose functions bring a project up, say what each service needed, and switch its containers.
lab: --systemd
extensions: true
salt: It answers a failure with a status of False, and succeeds.
files:
  states/project.sls: |
    /srv/my shop/docker-compose.yml:
      file.managed:
        - makedirs: true
        - contents: |
            version: '3'
            services:
              web: {build: ., cap_drop: [MKNOD], ports: ['127.0.0.1:8080:80'], environment: [STEP={{ pillar.get('step', 1) }}]}
              db: {build: ., cap_drop: [MKNOD], command: [sh, -c, 'exec sleep 999 # a long command']}
    /srv/my shop/Dockerfile: {file.managed: [{contents: [FROM base, STOPSIGNAL KILL]}]}
  states/calls.sls: |
    {% for function, names in [
      ('dockercompose.get', none), ('dockercompose.build', none), ('dockercompose.pull', none),
      ('dockercompose.create_command', ['db']), ('dockercompose.up', none), ('dockercompose.up', ['web']),
      ('dockercompose.pause', ['web']), ('dockercompose.stop', ['db']), ('dockercompose.ps', none),
      ('dockercompose.unpause', ['web']), ('dockercompose.start', ['db']), ('dockercompose.restart', none),
      ('dockercompose.kill', ['db']), ('dockercompose.rm', none), ('dockercompose.ps', none),
    ] %}
    {{ loop.index }} {{ function }}:
      module.run:
        - {{ function }}: [{path: /srv/my shop}{% if names %}, {service_names: {{ names | json }}}{% endif %}]
    {% endfor %}
steps:
  - host: |
      set -e
      echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list
      mkdir -p /etc/docker /srv/root/bin; echo '{"ip-forward": false}' >/etc/docker/daemon.json
      # Where the kernel has IPv6, Docker starts no container if it sees that setting and cannot write it.
      mount -t tmpfs -o ro tmpfs /proc/sys/net
      apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -yqq docker.io docker-compose busybox-static
      cp /bin/busybox /srv/root/bin && for name in sh sleep; do ln -s busybox /srv/root/bin/$name; done
      tar c -C /srv/root . | docker import -c 'CMD ["sleep", "999"]' -c 'EXPOSE 99' - base
    exit: 0
  - {run: host1 state.apply project, exit: 0}
  # Salt's copies of these are too new for docker-compose 1.29, so it is recorded with the host's.
  - {host: 'rm -rf /var/tmp/.*_salt/py*/{docker,requests,urllib3}', exit: 0}
  - {run: host1 state.apply calls, ignore: [id]}
  - {run: "host1 state.apply project pillar='{step: 2}'", exit: 0}
  - run: host1 dockercompose.up '/srv/my shop/docker-compose.yml'
  - {run: host1 dockercompose.up '/srv/my shop' wbe, exit: nonzero, contains: ['No such service: wbe']}
  - {run: host1 dockercompose.up /srv, exit: nonzero, contains: [Could not find docker-compose file at /srv]}

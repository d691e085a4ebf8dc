about: A dry run makes no container, a failed replacement puts the old one back, and a pull logs in to its registry.
lab: --systemd
salt: It compares by making a temporary container, and removes the old one before it has tried the new.
files:
  pillar/top.sls: "base: {'*': [registry]}"
  pillar/registry.sls: "docker-registries: {'127.0.0.1:5000': {username: ann, password: hunter2}}"
  registry.py: |
    """Serves the image in /srv/saved as app:latest, to ann alone."""
    import base64, hashlib, http.server, json

    saved = json.load(open("/srv/saved/manifest.json"))[0]
    blobs = {}

    def blob(name, kind):
        data = open("/srv/saved/" + name, "rb").read()
        digest = "sha256:" + hashlib.sha256(data).hexdigest()
        blobs["/v2/app/blobs/" + digest] = data
        return {"mediaType": "application/vnd.docker." + kind, "size": len(data), "digest": digest}

    KIND = "application/vnd.docker.distribution.manifest.v2+json"
    manifest = json.dumps({"schemaVersion": 2, "mediaType": KIND, "config": blob(saved["Config"], "container.image.v1+json"),
                           "layers": [blob(name, "image.rootfs.diff.tar.gzip") for name in saved["Layers"]]}).encode()
    for name in ("latest", "sha256:" + hashlib.sha256(manifest).hexdigest()):
        blobs["/v2/app/manifests/" + name] = manifest
    blobs["/v2/"] = b"{}"

    class Registry(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            is_ann = self.headers["Authorization"] == "Basic " + base64.b64encode(b"ann:hunter2").decode()
            body = blobs.get(self.path, b"") if is_ann else b""
            self.send_response(200 if body else 404 if is_ann else 401)
            self.send_header("WWW-Authenticate", 'Basic realm="lab"')
            self.send_header("Content-Type", KIND)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

    http.server.ThreadingHTTPServer(("127.0.0.1", 5000), Registry).serve_forever()
  states/web.sls: |
    web:
      docker_container.running:
        - image: {{ pillar.get('image', 'box') }}
        - cap_drop: [mknod]
        - shutdown_timeout: 0
        - port_bindings: {80: [127.0.0.1, {{ pillar.get('port', 8080) }}]}
        - environment: {{ pillar.get('env', ['B=2', 'A=1']) | json }}
        {%- for key, value in pillar.get('more', {}).items() %}
        - {{ key }}: {{ value | json }}
        {%- endfor %}
  states/joined.sls: |
    db: {docker_container.running: [{image: box}, {cap_drop: MKNOD}, {shutdown_timeout: 0}]}
    linked: {docker_container.running: [{image: box}, {cap_drop: MKNOD}, {links: {db: sql}}, {volumes_from: db}]}
    sharing: {docker_container.running: [{image: box}, {cap_drop: MKNOD}, {network_mode: 'container:db'}]}
    open: {docker_container.running: [{image: box}, {cap_drop: MKNOD}, {network_mode: host}, {pid_mode: host}]}
    alone: {docker_container.running: [{image: box}, {cap_drop: MKNOD}, {networks: []}, {restart_policy: no}]}
    net: {docker_network.present: [{containers: db}, {subnet: {{ pillar.get('subnet', '10.8.0.0/24') }}}]}
steps:
  - {run: host1 state.apply joined test=True, contains: [is it installed and running], lacks: ['"result": false']}
  - {shell: cp registry.py /run/lab/hosts/host1/root/srv/, exit: 0}
  - host: |
      set -e
      echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list
      mkdir -p /etc/docker /srv/root/bin /srv/saved
      echo '{"ip-forward": false}' >/etc/docker/daemon.json
      # Where the kernel has IPv6, Docker starts no container if it sees that setting and cannot write it.
      mount -t tmpfs -o ro tmpfs /proc/sys/net
      apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -yqq docker.io busybox-static
      cp /bin/busybox /srv/root/bin && for name in sh sleep echo; do ln -s busybox /srv/root/bin/$name; done
      tar c -C /srv/root . | docker import -c 'CMD ["sleep", "999"]' - box
      tar c -C /srv/root . | docker import -c 'CMD ["sleep", "998"]' - app
      docker save app | tar x -C /srv/saved && docker rmi app
      python3 /srv/registry.py >/dev/null 2>&1 &
      docker run -d --name web --cap-drop MKNOD -p 127.0.0.1:8080:80 -e A=1 -e B=2 box
      docker inspect -f '{{.Id}}' web >/srv/id; date +%s.%N >/srv/start
    exit: 0
  - {run: host1 state.apply web, contains: [already configured]}
  - {run: "host1 state.apply web test=True pillar='{env: [A=1]}'", contains: [would be replaced, '"Env"']}
  - {host: 'docker events --since $(cat /srv/start) --until $(date +%s.%N)', expect: []}

  - {run: "host1 state.apply web pillar='{port: 5000}'", exit: nonzero, contains: [address already in use, is back in its place]}
  - run: >-
      host1 state.apply web pillar='{more: {command: "sh -c \"echo broken; exit 4\""}}'
    exit: nonzero
    contains: [with status 4. broken, is back in its place]
  - {run: "host1 state.apply web pillar='{more: {log_driver: nosuch}}'", exit: nonzero, contains: [is untouched]}
  - {run: "host1 state.apply web pillar='{image: 127.0.0.1:5000/app}'", exit: nonzero, contains: [no basic auth credentials]}
  - {run: "host1 state.apply web pillar='{more: {lxc_conf: a=b}}'", exit: nonzero, contains: ["support the argument 'lxc_conf'"]}
  - {run: "host1 state.apply web pillar='{env: [hunter2]}'", exit: nonzero, contains: [key=value], lacks: [hunter2]}
  - {run: "host1 state.apply web pillar='{port: 99999}'", exit: nonzero, contains: ["'99999' is no port"]}
  - {host: &unchanged 'test "$(docker ps -aq --no-trunc)" = "$(cat /srv/id)" && docker ps --format {{.Names}}', expect: [web]}
  # What a run leaves that is killed between the two containers.
  - {host: docker rename web web-brine-old && docker kill web-brine-old && docker create --name web-brine-new box, exit: 0}
  - {run: host1 state.apply web, contains: ['"recovered": true']}
  - {host: *unchanged, expect: [web]}
  # A name is not the start of an ID.
  - {shell: '$PROGRAM host1 state.single docker_container.absent "name=\"$(cut -c1-4 /run/lab/hosts/host1/root/srv/id)\"" force=True',
     contains: [does not exist]}

  - {run: host1 docker.login, contains: ['"127.0.0.1:5000": true'], lacks: [hunter2]}
  - {run: "host1 state.apply web pillar='{image: 127.0.0.1:5000/app}'", contains: [Container has a new image]}
  - {run: host1 state.single docker_image.present 127.0.0.1:5000/app force=True, contains: [there were no changes]}
  - {run: host1 docker.pull 127.0.0.1:5000/app, contains: [Image is up to date]}
  - {run: host1 state.single docker_image.absent 127.0.0.1:5000/app, exit: nonzero, contains: [is using its referenced image]}

  - {run: host1 state.apply joined, contains: ['"connected"']}
  - {run: host1 state.apply joined test=True, contains: [already configured], lacks: ['"result": null']}
  - {run: "host1 state.apply joined pillar='{subnet: 172.17.0.0/16}'", exit: nonzero, contains: [The old one is back]}
  - {run: host1 docker.connected net, expect: {host1: [db]}}
  - {run: host1 docker.networks names=net, contains: [10.8.0.0/24]}
  - {run: host1 docker.inspect_network net, contains: ['"Name": "db"']}
  - {run: host1 docker.inspect_container alone, contains: ['"Networks": {}']}
  - {run: host1 docker.inspect net, contains: ['"Driver": "bridge"']}
  - {run: host1 docker.ps, contains: [/linked, Time_Created_Local]}
  - {run: host1 docker.images, contains: ['box:latest', MiB]}
  - {run: host1 docker.info, contains: ['"ContainersRunning": 6']}
  - {run: host1 docker.version, contains: [VersionInfo]}
  - {run: host1 docker.rm linked force=True, lacks: [Error], contains: ['"host1": [']}
  - {host: "mkdir /srv/context && printf 'FROM box\\nLABEL a=b' >/srv/context/Dockerfile && docker save -o /srv/box.tar box", exit: 0}
  - {run: host1 docker.build /srv/context made v1, contains: ['made:v1']}
  - {run: host1 docker.inspect_image made:v1, contains: ['"a": "b"']}
  - {run: host1 docker.rmi made:v1, contains: ['made:v1']}
  - {run: host1 docker.resolve_image_id made:v1, expect: {host1: false}}
  - {run: host1 docker.load /srv/box.tar again v1, contains: ['again:v1']}

  # Docker counts a container that keeps ending as running.
  - run: &ending host1 state.apply ending
    files:
      states/ending.sls: |
        ending:
          docker_container.running:
            - {image: box}
            - {cap_drop: MKNOD}
            - {restart_policy: always}
            - {binds: '/srv/context:/c'}
            - {force: {{ pillar.get('force') }}}
            - command: 'sh -c "test -e /c/mended && sleep 999" #ops'
    exit: nonzero
    contains: [ended at once]
  - {host: "sleep 3; timeout 20 sh -c 'until docker ps | grep -q Restarting; do sleep 0.1; done'", exit: 0}
  - {run: *ending, exit: nonzero, contains: [ended at once], lacks: [Replaced]}
  - {host: touch /srv/context/mended; docker restart -t0 ending, exit: 0}
  - {run: *ending, contains: [already configured]}
  - {host: "docker inspect -f '{{index .Config.Cmd 3}}' ending", expect: ['#ops']}

  # A default on the daemon's command line is one that brine cannot foresee.
  - host: |
      docker rm -f $(docker ps -aq)
      echo 'DOCKER_OPTS="--default-ulimit nofile=900:900"' >/etc/default/docker && systemctl restart docker
    exit: 0
  - {run: "host1 state.apply web pillar='{more: {ulimits: nproc=400}}'", contains: [Created container]}
  - {run: "host1 state.apply web pillar='{more: {ulimits: nproc=400}}'", contains: [already configured]}
  - {run: host1 state.apply web test=True, contains: [would be replaced, Ulimits]}

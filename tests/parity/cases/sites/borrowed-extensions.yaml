about: The extensions for MySQL and Docker load from where pip put them. Docker's tells a missing setting by a default object.
salt: Its virtualenv has no extensions.
files:
  states/_modules/defaults_back.py: |
    def kept():
        missing = object()
        lookups = ("config.get", "config.option", "pillar.get", "grains.get")
        return [__salt__[lookup]("no.such", missing) is missing for lookup in lookups]

    def of_salt():
        import salt.utils.json

        return sorted(__salt__["config.option"]("docker.compare_container_networks"))
  states/ports.yaml: "web: {{ 80 + 1 }}"
  daemon.py: |
    import http.server

    class Daemon(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(200)
            self.end_headers()
            if "search" in self.path:
                self.wfile.write(b'[{"name": "nginx", "description": "the web server"}]')
            else:
                self.wfile.write(b'{"ApiVersion": "1.41", "Version": "20.10.24"}')

    http.server.HTTPServer(("127.0.0.1", 2375), Daemon).serve_forever()
steps:
  - shell: |
      cache=${LAB_CACHE:-/var/cache/brine-lab}
      echo "python_packages: [$cache/salt, $cache/extensions]" >>conf/master
      echo "ssh_minion_opts: {docker.url: 'tcp://127.0.0.1:2375'}" >>conf/master
      cp daemon.py /run/lab/hosts/host1/root/srv/
    exit: 0
  - {run: host1 defaults_back.kept, expect: {host1: [true, true, true, true]}}
  - {run: host1 defaults_back.of_salt, expect: {host1: [automatic, static]}}
  - {run: host1 jinja.import_yaml ports.yaml, expect: {host1: {web: 81}}}
  - {run: host1 mysql.quote_identifier 'a`b', expect: {host1: "`a``b`"}}
  - {host: "python3 /srv/daemon.py >/dev/null 2>&1 & until curl -s 127.0.0.1:2375; do sleep 0.1; done", exit: 0}
  - {run: host1 docker.search nginx, contains: [the web server]}
  - {run: host1 docker.version, contains: ['"Version": "20.10.24"']}
  - {run: host1 sys.doc mysql.tokenize_grant, contains: [mysql.tokenize_grant(grant]}

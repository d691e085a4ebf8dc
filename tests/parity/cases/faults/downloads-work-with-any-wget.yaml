about: A host with no curl downloads through GNU's wget or BusyBox's, and a failed download replaces nothing.
salt: salt-ssh downloads with Python.
files:
  www/app: "one\n"
  states/fetch.sls: |
    {% set site = 'http://10.77.0.1:8099' %}
    /srv/plain: {file.managed: [{source: '{{ site }}/app?raw=1'}, {skip_verify: true}]}
    /srv/listed: {file.managed: [{source: ['{{ site }}/none', '{{ site }}/app']}, {skip_verify: true}]}
    /srv/tagged: {file.managed: [{source: '{{ site }}/app'}, {use_etag: true}]}
  states/broken.sls: |
    /srv/plain: {file.managed: [{source: 'http://10.77.0.1:8099/none'}, {skip_verify: true}]}
    /srv/listed: {file.managed: [{source: 'http://10.77.0.1:8099/cut'}, {skip_verify: true}]}
  server.py: |
    from http.server import BaseHTTPRequestHandler, HTTPServer
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path == "/none":
                return self.send_error(404)
            body = open("www/app", "rb").read()
            tag = '"%s"' % body.hex()
            known = self.headers["If-None-Match"] == tag
            if known:
                print("unchanged", flush=True)
            self.send_response(304 if known else 200)
            self.send_header("ETag", tag)
            self.send_header("Content-Length", 99 if self.path == "/cut" else len(body))
            self.end_headers()
            self.wfile.write(b"" if known or self.command == "HEAD" else body)
        do_HEAD = do_GET
    server = HTTPServer(("10.77.0.1", 8099), Handler)
    open("ready", "w").close()
    server.serve_forever()
steps:
  - shell: setsid python3 server.py >answers 2>/dev/null & until [ -e ready ]; do sleep 0.1; done
    exit: 0
  - host: dpkg -i /var/cache/lab-access/busybox*.deb >/dev/null; rm -f /usr/bin/curl; ln -sf busybox /usr/bin/wget
    exit: 0
  - {run: host1 state.apply fetch, exit: 0}
  - {run: host1 state.apply fetch, lacks: [diff]}
  - {run: host1 state.apply broken, exit: nonzero, lacks: ['"result": true']}
  - {host: cd /srv; cat plain listed tagged, expect: [one, one, one]}
  - run: host1 cp.get_url http://me:Plum7@10.77.0.1:8099/app /srv/secret
    exit: nonzero
    contains: [install curl]
    lacks: [Plum7]
  - shell: |    # The hosts have no GNU wget, so they borrow this machine's.
      root=/run/lab/hosts/host1/root; echo two >www/app
      rm $root/usr/bin/wget; cp /usr/bin/wget $root/usr/bin
      for library in $(ldd /usr/bin/wget | grep -o '/lib/[^ ]*'); do [ -e $root/usr$library ] || cp -L $library $root/usr$library; done
    exit: 0
  - {run: host1 state.apply fetch, exit: 0}
  - {run: host1 state.apply fetch, lacks: [diff]}
  - {run: host1 state.apply broken, exit: nonzero, lacks: ['"result": true']}
  - {host: cd /srv; cat plain listed tagged, expect: [two, two, two]}
  - {shell: cat answers, expect: [unchanged, unchanged]}

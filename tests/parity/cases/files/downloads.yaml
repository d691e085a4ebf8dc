about: Every user of use_etag downloads only what changed, and none shows a part of a password.
salt: salt-ssh keeps no cache between runs, and shows a password with a slash.
files:
  states/etag.sls: |
    {% set site = 'http://me:Plum7@Pear8@10.77.0.1:8099' %}
    /srv/unpacked: {archive.extracted: [{source: '{{ site }}/a.tar'}, {use_etag: true}]}
    cached: {file.cached: [{name: '{{ site | replace("me:Plum7@Pear8@", "") }}/b.tar'}, {use_etag: true}]}
    function: {module.run: [{cp.cache_file: ['{{ site }}/c.tar', {use_etag: true}]}]}
    listed: {module.run: [{archive.list: ['{{ site }}/d.tar', {use_etag: true}]}]}
  states/secret.sls: |
    {% for password in ['Plum7/Pear8', 'Plum7?Pear8', 'Plum7#Pear8', 'Plum7@Pear8', '1/Plum7@Pear8', 'x@127.0.0.1:1/Plum7'] %}
    {% set url = 'http://localhost:' ~ password ~ '@127.0.0.1:1/app' %}
    {{ loop.index }} file: {file.managed: [{name: /srv/app}, {source: '{{ url }}'}, {skip_verify: true}]}
    {{ loop.index }} list: {file.managed: [{name: /srv/app}, {source: ['{{ url }}']}, {source_hash: '{{ url }}'}]}
    {{ loop.index }} archive: {archive.extracted: [{name: /srv/app}, {source: '{{ url }}'}, {skip_verify: true}]}
    {% for function in ['cp.cache_dest', 'cp.hash_file', 'cp.cache_dir', 'cp.get_file_str', 'http.query'] %}
    {{ loop.index }} {{ function }} {{ password | md5 }}: {module.run: [{ {{ function }}: ['{{ url }}']}]}
    {% endfor %}
    {% endfor %}
  server.py: |
    from http.server import BaseHTTPRequestHandler, HTTPServer
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            known = self.headers["If-None-Match"] == '"1"'
            if not known:
                print(self.path, flush=True)
            self.send_response(304 if known else 200)
            self.send_header("ETag", '"1"')
            self.end_headers()
            self.wfile.write(b"" if known else open("app.tar", "rb").read())
    server = HTTPServer(("10.77.0.1", 8099), Handler)
    open("ready", "w").close()
    server.serve_forever()
steps:
  - shell: tar cf app.tar states; setsid python3 server.py >downloads 2>/dev/null & until [ -e ready ]; do sleep 0.1; done
    exit: 0
  - {run: host1 state.apply etag, lacks: [Plum7, Pear8]}
  - {run: host1 state.apply etag, exit: 0}
  - {host: 'echo damaged >/var/cache/brine/extrn_files/base/10.77.0.1:8099/b.tar', exit: 0}
  - {run: host1 state.apply etag, exit: 0}
  - {shell: cat downloads, expect: [/a.tar, /b.tar, /c.tar, /d.tar, /b.tar]}
  - {run: host1 state.apply secret -l debug, exit: nonzero, lacks: [Plum7, Pear8]}

about: The state http.query waits for wait_for, a 303 after a POST is fetched with GET, and a header cannot add another.
files:
  states/ask.sls: |
    {% set site = 'http://10.77.0.1:8099' %}
    waits: {http.query: [{name: '{{ site }}/late'}, {status: 200}, {wait_for: 30}]}
    posts: {http.query: [{name: '{{ site }}/form'}, {method: POST}, {status: 200}, {header_dict: {X-Note: "one\n"}}]}
  states/refused.sls: |
    two lines: {http.query: [{name: 'http://10.77.0.1:8099/'}, {status: 200}, {header_list: ["X-Note: a\nX-More: b"]}]}
  server.py: |
    from http.server import BaseHTTPRequestHandler, HTTPServer
    statuses = {"/late": [503, 503], "/form": [303]}
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            print(self.command, self.path, self.headers["X-Note"], flush=True)
            self.send_response((statuses.get(self.path) or [200]).pop())
            self.send_header("Location", "/done")
            self.end_headers()
        do_POST = do_GET
    server = HTTPServer(("10.77.0.1", 8099), Handler)
    open("ready", "w").close()
    server.serve_forever()
steps:
  - shell: setsid python3 server.py >requests 2>/dev/null & until [ -e ready ]; do sleep 0.1; done
    exit: 0
  - {run: host1 state.apply ask, exit: 0}
  - {run: host1 state.apply refused, exit: nonzero, contains: [cannot hold a line break]}
  - {shell: cat requests, expect: [GET /late None, GET /late None, GET /late None, POST /form one, GET /done one]}

about: sops's values keep their types, also from a git pillar; and KV 2 is read where the server will not name its engine.
files:
  master.d/keys.conf: 'age_identity_file: key.txt'
  plain.yaml: |
    wallet: "0xDEADBEEFDEADBEEF01"
    sign: "="
    small: 0.00001
    large: 12345678901234567
  repo/top.sls: 'base: {}'
  proxy.py: |
    import http.server, urllib.error, urllib.request

    class Proxy(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            path = "/v1/sys/raw/none" if self.path.startswith("/v1/sys/") else self.path
            try:
                reply = urllib.request.urlopen(urllib.request.Request("http://127.0.0.1:8200" + path, headers=dict(self.headers)))
            except urllib.error.HTTPError as error:
                reply = error
            self.send_response(403 if path != self.path else reply.status)
            self.end_headers()
            self.wfile.write(reply.read())

    http.server.HTTPServer(("127.0.0.1", 8400), Proxy).serve_forever()
steps:
  - shell: |
      age-keygen -o key.txt
      sops --encrypt --age "$(age-keygen -y key.txt)" plain.yaml >repo/host1.yaml
      git -C repo init -q -b master; git -C repo add .; git -C repo -c user.name=lab -c user.email=lab@lab.test commit -qm first
      echo "ext_pillar: [{git: ['master file://$PWD/repo']}, {sops: '{minion}.yaml'}]" >master.d/pillar.conf
  - run: host1 pillar.items
    expect: {host1: {wallet: '0xDEADBEEFDEADBEEF01', sign: '=', small: 0.00001, large: 12345678901234567}}
  - shell: |
      admin kv put secret/hidden word=two >/dev/null
      admin secrets enable -path=flat -version=1 kv >/dev/null; admin kv put flat/hidden word=one >/dev/null
      python3 proxy.py 2>/dev/null & trap "kill $!" EXIT
      until (: </dev/tcp/127.0.0.1/8400) 2>/dev/null; do sleep 0.1; done
      for path in secret/hidden secret/data/hidden flat/hidden; do
        VAULT_ADDR=http://127.0.0.1:8400 VAULT_TOKEN=lab-root-token "$PROGRAM" --out=txt host1 vault.read_secret $path word default=none
      done
    expect: ['host1: two', 'host1: two', 'host1: one']

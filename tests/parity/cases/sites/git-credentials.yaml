about: Remotes are fetched over SSH with a locked key and over HTTPS with a password, and neither secret is shown or kept.
salt: GitPython takes no credentials.
files:
  repo/word: one
  server.py: |
    """Serves the project folder with git http-backend, to those who log in."""
    import base64, http.server, os, ssl, subprocess

    LOGINS = ["Basic " + base64.b64encode(login).decode() for login in (b"me:hunter2 @$'/", b"hunter2-token:")]

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_GET(self):
            with open("arguments", "ab") as seen:
                seen.write(subprocess.run(["ps", "-eww", "-o", "args"], capture_output=True).stdout)
            if self.headers["Authorization"] not in LOGINS:
                self.send_response(401)
                self.send_header("WWW-Authenticate", 'Basic realm="git"')
                self.send_header("Content-Length", "0")
                return self.end_headers()
            path, _, query = self.path.partition("?")
            request = dict(
                os.environ, GIT_PROJECT_ROOT=os.getcwd(), GIT_HTTP_EXPORT_ALL="1", PATH_INFO=path, QUERY_STRING=query,
                REQUEST_METHOD=self.command, CONTENT_TYPE=self.headers.get("Content-Type", ""),
            )
            body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
            answer = subprocess.run(["git", "http-backend"], env=request, input=body, capture_output=True).stdout
            length = len(answer.partition(b"\r\n\r\n")[2])
            self.wfile.write(b"HTTP/1.0 200 OK\r\nContent-Length: %d\r\n" % length + answer)

        do_POST = do_GET

    server = http.server.HTTPServer(("127.0.0.1", 8443), Handler)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain("server.crt", "server.key")
    server.socket = context.wrap_socket(server.socket, server_side=True)
    open("listening", "w").close()
    server.serve_forever()
  # Runs a command while the server is up, with an empty cache.
  serving: |
    rm -rf listening cache; python3 server.py >/dev/null 2>&1 &
    while ! test -e listening; do kill -0 $! || exit; sleep 0.1; done
    "$@"; status=$?
    kill $!; wait; exit $status
  conf/master.d/backend.conf: '{fileserver_backend: [gitfs], root_dir: /, cachedir: /run/lab/project/cache}'
  storing: "[credential]\nhelper = store --file /run/lab/project/stored\n"
steps:
  - shell: |
      set -e
      git -C repo init -q -b master; git -C repo add .; git -C repo -c user.name=lab -c user.email=lab@lab.test commit -qm first
      openssl req -x509 -newkey rsa:2048 -nodes -subj /CN=lab -addext subjectAltName=IP:127.0.0.1 -keyout server.key -out server.crt
      ssh-keygen -q -t ed25519 -N 'open sesame' -f 'deploy key'
      cat 'deploy key.pub' >>/run/lab/hosts/host1/root/root/.ssh/authorized_keys
      cp -r repo /run/lab/hosts/host1/root/srv/repo
    exit: 0

  - shell: $PROGRAM host1 -l debug cp.get_file_str salt://word
    files:
      conf/master.d/git.conf: |
        gitfs_remotes: ['root@10.77.0.11:/srv/repo': [privkey: deploy key, pubkey: deploy key.pub, passphrase: open sesame]]
    contains: ['    one']
    lacks: [sesame]
  - {shell: grep -r sesame cache, exit: 1}
  - shell: $PROGRAM host1 cp.get_file_str salt://word
    files: {conf/master.d/git.conf: "gitfs_remotes: ['root@10.77.0.11:/srv/repo': [privkey: deploy key, passphrase: wrong]]"}
    contains: ['    one', last copy, Permission denied]
  - shell: $PROGRAM host1 test.ping
    files: {conf/master.d/git.conf: "gitfs_remotes: ['ssh://root@10.77.0.11/srv/repo': [privkey: deploy key]]"}
    exit: 2
    contains: [Permission denied]
  - shell: $PROGRAM host1 cp.get_file_str salt://word
    files: {conf/master.d/git.conf: "{gitfs_privkey: /run/lab/key, gitfs_remotes: ['ssh://root@10.77.0.11:22/srv/repo']}"}
    contains: ['    one']

  - shell: sh serving $PROGRAM host1 test.ping
    files:
      conf/master.d/git.conf: |
        gitfs_remotes: ['https://127.0.0.1:8443/repo': [user: me, password: "hunter2 @$'/"]]
    exit: 2
    contains: [certificate]
  - shell: GIT_CONFIG_GLOBAL=$PWD/storing GIT_SSL_CAINFO=server.crt sh serving $PROGRAM host1 -l debug cp.get_file_str salt://word
    contains: ['    one']
    lacks: [hunter2]
  - {shell: test -e stored || grep -r hunter2 cache, exit: 1}
  - shell: sh serving $PROGRAM host1 -l debug cp.get_file_str salt://word
    files:
      conf/master.d/git.conf: |
        gitfs_ssl_verify: false
        gitfs_remotes: ['https://me:hunter2%20%40$%27%2F@127.0.0.1:8443/repo']
    contains: ['    one']
    lacks: [hunter2]
  - shell: sh serving $PROGRAM host1 -l debug cp.get_file_str salt://word
    files: {conf/master.d/git.conf: "{gitfs_ssl_verify: false, gitfs_remotes: ['https://hunter2-token@127.0.0.1:8443/repo']}"}
    contains: ['    one']
    lacks: [hunter2]
  - {shell: "grep -q remote-https arguments && ! grep -r 'hunter[2]' cache arguments", exit: 0}
  - shell: sh serving $PROGRAM host1 test.ping
    files: {conf/master.d/git.conf: "{gitfs_ssl_verify: false, gitfs_remotes: ['https://me:hunter3@127.0.0.1:8443/repo']}"}
    exit: 2
    contains: [Authentication failed]
    lacks: [hunter3]
  - shell: sh serving $PROGRAM host1 test.ping
    files: {conf/master.d/git.conf: "{gitfs_ssl_verify: false, gitfs_remotes: ['https://127.0.0.1:8443/repo']}"}
    exit: 2
    contains: [prompts disabled]
  # With only a user, the operator's own helper gives the password.
  - shell: GIT_CONFIG_GLOBAL=$PWD/storing sh serving $PROGRAM host1 cp.get_file_str salt://word
    files:
      conf/master.d/git.conf: "{gitfs_ssl_verify: false, gitfs_remotes: ['https://me@127.0.0.1:8443/repo']}"
      stored: "https://other:wrong@127.0.0.1%3a8443\nhttps://me:hunter2%20%40$%27%2F@127.0.0.1%3a8443\n"
    contains: ['    one']

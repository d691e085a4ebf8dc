about: A dropped handshake is tried again but a refused login is not; tokens are filled in; and one session a connection is enough.
files:
  roster: |
    flaky: {host: 10.77.0.11, user: root, priv: /run/lab/key, ssh_options: [ProxyCommand=sh /run/lab/project/flaky %h]}
    shut: {host: 10.77.0.11, user: root, timeout: 2, ssh_options: [ProxyCommand=true]}
    denied: {host: 10.77.0.11, user: root, ssh_options: [ProxyCommand=sh /run/lab/project/denied]}
    tokens: {host: 10.77.0.11, user: root, ssh_options: ['IdentityFile=/run/lab/project/keys/%C-%k-%L-%r', 'RemoteForward=/tmp/a /tmp/b']}
    token-in-priv: {host: 10.77.0.11, user: root, priv: '/run/lab/project/keys/%h'}
    deploying: {host: 10.77.0.11, user: operator1, passwd: lab-password}
    one-session: {host: 10.77.0.11, user: root, priv: /run/lab/key}
  flaky: |
    echo >>/run/lab/project/tries
    [ "$(wc -l </run/lab/project/tries)" -gt 3 ] && exec ssh -i /run/lab/key -W "$1:22" "root@$1"
  denied: |
    echo >>/run/lab/project/denials
    exec ssh -o BatchMode=yes -W 10.77.0.11:22 root@10.77.0.11
steps:
  - shell: $PROGRAM --out=txt flaky test.ping; wc -l <tries
    expect: ['flaky: True', '4']
  - run: shut test.ping
    exit: 20
    contains: [closed the connection, MaxStartups]
  - shell: $PROGRAM denied test.ping | grep -c 'Permission denied'; wc -l <denials
    expect: ['1', '1']
  - shell: |    # ssh fills in the same tokens in a ControlPath.
      mkdir keys; cp /run/lab/key keys/10.77.0.11
      cp /run/lab/key "$(ssh -G -o 'ControlPath=keys/%C-%k-%L-%r' root@10.77.0.11 2>/dev/null | sed -n 's/^controlpath //p')"
    exit: 0
  - run: "'token*' test.ping"
    contains: [cannot honour the ssh option remoteforward]
  - host: echo 'MaxSessions 1' >/etc/ssh/sshd_config.d/0-one.conf; kill -HUP 1; sleep 1
    exit: 0
  - shell: for try in 1 2 3 4 5; do $PROGRAM --key-deploy --out=txt deploying test.ping; rm /run/lab/hosts/host1/root/home/operator1/.ssh/*; done | uniq
    expect: ['deploying: True']
  - run: -C 'one-session and G@kernel:Linux' -r 'echo inside'
    expect: {one-session: {retcode: 0, stdout: "inside\n", stderr: ''}}

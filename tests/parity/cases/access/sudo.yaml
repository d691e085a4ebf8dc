about: sudo works with and without a password, as another user and on a pty, and each way it can fail is named.
files:
  roster: |
    {% set login = 'host: 10.77.0.11, priv: /run/lab/key, sudo: true' %}
    as-nobody: { {{ login }}, user: deploy, sudo_user: nobody }
    needless-password: { {{ login }}, user: deploy, passwd: never-sent }
    password: { {{ login }}, user: operator1, passwd: lab-password }
    no-password: { {{ login }}, user: operator1 }
    wrong: { {{ login }}, user: operator1, passwd: not-the-password }
    outsider: { {{ login }}, user: outsider }
    terminal: { {{ login }}, user: operator1, passwd: lab-password, tty: true }
    terminal-wrong: { {{ login }}, user: operator1, passwd: not-the-password, tty: true }
steps:
  - host: useradd -m outsider; echo 'outsider ALL=(ALL) NOPASSWD:/bin/true' >/etc/sudoers.d/outsider; sed -i 's/pam_unix.so/& nodelay/' /etc/pam.d/common-auth
    exit: 0
  - run: -L as-nobody,needless-password,password,terminal cmd.run 'id -un'
    expect: {as-nobody: nobody, needless-password: root, password: root, terminal: root}
  - run: password -r 'id -un'    # As in salt-ssh, a raw command gets no sudo.
    contains: [operator1\n]
  - run: no-password test.ping
    exit: 20
    contains: [password is required, NOPASSWD]
  - run: -l debug wrong test.ping
    exit: 20
    contains: [sudo refused the password]
    lacks: [not-the-password]
  - run: -l debug terminal-wrong test.ping
    exit: 20
    contains: [sudo refused the password]
    lacks: [not-the-password]
  - run: outsider test.ping
    exit: 20
    contains: [sudo, outsider@10.77.0.11]
  - host: echo 'Defaults requiretty' >/etc/sudoers.d/terminal
    exit: 0
  - run: password test.ping
    exit: 20
    contains: ['tty: true']
  - run: terminal cmd.run_stdout 'echo noise >/dev/tty; head -c1 /dev/tty; echo kept'
    expect: {terminal: kept}
  - shell: $PROGRAM --out=json --static terminal cmd.run 'seq 300000' | python3 -c 'import json, sys; print(json.load(sys.stdin)["terminal"].split() == [str(n) for n in range(1, 300001)])'
    expect: ['True']
  - run: --wipe terminal test.ping
    expect: {terminal: true}
  - host: find /root -name 'brine*'
    expect: []

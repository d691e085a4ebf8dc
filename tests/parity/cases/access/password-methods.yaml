about: A password works through keyboard-interactive and as the second of two methods, and --key-deploy makes a key where there is none.
files:
  roster: |
    password: {host: 10.77.0.11, user: operator1, passwd: lab-password}
    wrong: {host: 10.77.0.11, user: operator1, passwd: not-the-password}
    both: {host: 10.77.0.11, user: operator1, passwd: lab-password, priv: /run/lab/key}
    bare: {host: 10.77.0.11, user: operator1}
steps:
  - host: |
      printf 'PasswordAuthentication no\nKbdInteractiveAuthentication yes\n' >/etc/ssh/sshd_config.d/methods.conf
      sed -i 's/pam_unix.so/& nodelay/' /etc/pam.d/common-auth; kill -HUP 1; sleep 0.5
    exit: 0
  - run: password test.ping
    expect: {password: true}
  - run: -l debug -L wrong,bare test.ping
    exit: 20
    contains: [keyboard-interactive]
    lacks: [not-the-password]
  - run: --key-deploy password test.ping
    expect: {password: true}
  - run: bare test.ping
    expect: {bare: true}
  - host: |
      rm /home/operator1/.ssh/authorized_keys
      printf 'Match User operator1\nAuthenticationMethods publickey,keyboard-interactive\n' >>/etc/ssh/sshd_config.d/methods.conf; kill -HUP 1; sleep 0.5
    exit: 0
  - run: both test.ping
    expect: {both: true}
  - run: password test.ping
    exit: 20
    contains: [the host takes publickey]
  - host: sed -i 's/publickey,keyboard-interactive/keyboard-interactive,publickey/' /etc/ssh/sshd_config.d/methods.conf; kill -HUP 1; sleep 0.5
    exit: 0
  - run: both test.ping
    expect: {both: true}
  - shell: cp /run/lab/key locked; ssh-keygen -q -p -a 1 -N sesame -f locked; $PROGRAM --priv $PWD/locked --priv-passwd sesame password test.ping
    exit: 0

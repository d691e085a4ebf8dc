about: A sudoers that allows only Python works with a password, a terminal and set_path too, and a refusal names the command to allow.
files:
  roster: |
    {% set login = 'host: 10.77.0.11, priv: /run/lab/key, sudo: true' %}
    password: { {{ login }}, user: operator1, passwd: lab-password }
    terminal: { {{ login }}, user: operator1, passwd: lab-password, tty: true }
    needless-password: { {{ login }}, user: deploy, passwd: not-the-password }
    as-nobody: { {{ login }}, user: deploy, sudo_user: nobody }
    own-python: { {{ login }}, user: third, set_path: '/opt/my python:$PATH' }
    direct: { {{ login }}, user: deploy, become_method: sudo-python }
    mistyped: { {{ login }}, user: operator1, passwd: not-the-password }
    refused: { {{ login }}, user: third }
steps:
  - host: |
      set -e
      useradd -m third; mkdir '/opt/my python'; cp /usr/bin/python3 '/opt/my python'
      sed -i 's/pam_unix.so/& nodelay/' /etc/pam.d/common-auth
      cat >/etc/sudoers.d/lab <<'RULES'
      Defaults logfile=/var/log/sudo, loglinelen=0
      deploy ALL=(ALL) NOPASSWD: /usr/bin/python3 -c *
      operator1 ALL=(root) /usr/bin/python3
      third ALL=(root) NOPASSWD: /opt/my\ python/python3
      RULES
    exit: 0
  - run: direct cmd.run 'id -un; grep SigIgn /proc/self/status'
    expect: {direct: "root\nSigIgn:\t0000000000000000"}
  - host: grep -c -e 'not allowed' -e 'is required' /var/log/sudo || true    # Naming the method spares the log a refusal.
    expect: ['0']
  - run: -L password,terminal,needless-password,as-nobody,own-python cmd.run 'id -un'
    expect: {password: root, terminal: root, needless-password: root, as-nobody: nobody, own-python: root}
  - run: refused test.ping
    exit: 20
    contains: [sudoers must let this user run /bin/sh as root]
  - host: echo 'Defaults passwd_tries=1' >>/etc/sudoers.d/lab; rm /var/log/sudo
    exit: 0
  - run: mistyped test.ping
    exit: 20
    contains: [Check the host's passwd]
  - host: grep -c 'incorrect password' /var/log/sudo    # A wrong password is sent once.
    expect: ['1']

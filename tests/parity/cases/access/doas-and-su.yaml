about: doas and su become root or another user, with and without a password, and each way they can fail is named.
files:
  roster: |
    {% set login = 'host: 10.77.0.11, priv: /run/lab/key' %}
    doas: { {{ login }}, user: deploy, become_method: doas }
    doas-password: { {{ login }}, user: operator1, become_method: doas, passwd: lab-password }
    doas-nobody: { {{ login }}, user: deploy, become_method: doas, sudo_user: nobody, passwd: never-sent }
    su: { {{ login }}, user: deploy, become_method: su, sudo_passwd: root's password }
    su-nobody: { {{ login }}, user: root, become_method: su, sudo_user: nobody }
    su-down: { {{ login }}, user: root, become_method: su, sudo_user: operator1, passwd: never-sent }
    not-at-all: { {{ login }}, user: deploy, become_method: su, sudo: false }
    wrong-doas: { {{ login }}, user: operator1, become_method: doas, passwd: not-the-password }
    wrong-su: { {{ login }}, user: deploy, become_method: su, sudo_passwd: not-the-password }
    mute-doas: { {{ login }}, user: operator1, become_method: doas }
    mute-su: { {{ login }}, user: deploy, become_method: su }
    outsider: { {{ login }}, user: outsider, become_method: doas }
    plain: { {{ login }}, user: deploy, sudo: true }
    odd: { {{ login }}, user: deploy, become_method: pbrun }
steps:
  - host: |
      set -e
      dpkg -i /var/cache/lab-logins/opendoas*.deb >/dev/null; useradd -m outsider
      printf 'permit nopass deploy\npermit operator1\n' >/etc/doas.conf; echo "root:root's password" | chpasswd
      sed -i 's/pam_unix.so/& nodelay/' /etc/pam.d/common-auth
    exit: 0
  - run: -E '^(doas|su|not)' cmd.run 'id -un'
    expect: {doas: root, doas-password: root, doas-nobody: nobody, su: root, su-nobody: nobody, su-down: operator1, not-at-all: deploy}
  - run: -L doas-password,su cmd.run 'useradd -D | grep -c ^HOME; seq 100000 | tail -n 1'
    expect: {doas-password: "1\n100000", su: "1\n100000"}
  - run: --become-method doas plain cmd.run 'echo $DOAS_USER'
    expect: {plain: deploy}
  - run: -l debug wrong-doas test.ping
    exit: 20
    contains: [cannot use doas, Authentication failed, passwd]
    lacks: [not-the-password]
  - run: -l debug wrong-su test.ping
    exit: 20
    contains: [cannot use su, Authentication failure, sudo_passwd]
    lacks: [not-the-password]
  - run: mute-doas test.ping
    exit: 20
    contains: [Give this host a passwd, nopass]
  - run: mute-su test.ping
    exit: 20
    contains: [asks for a password, sudo_passwd]
  - run: outsider test.ping
    exit: 20
    contains: [doas.conf must permit this user to run /bin/sh as root]
  - run: odd test.ping
    exit: 20
    contains: ['sudo, sudo-python, doas or su']
  - host: echo 'printf "Reason:"; read -r why; echo "$why" >/tmp/reason' >/etc/profile.d/ask.sh
    exit: 0
  - run: su-down cmd.run 'id -un; test ! -e /tmp/reason'    # A profile's question gets no password.
    expect: {su-down: operator1}
  - host: |
      set -e
      dpkg -i /var/cache/lab-stack/busybox-static*.deb >/dev/null; install -m 4755 /bin/busybox /usr/local/bin/su
      echo "root:root's password" | chpasswd -c SHA512
    exit: 0
  - run: su cmd.run 'id -un'
    expect: {su: root}
  - run: --wipe -L su,doas-password test.ping
    expect: {su: true, doas-password: true}
  - host: find /root -name 'brine*'; rm /usr/bin/sudo
    expect: []
  - run: plain cmd.run 'id -un'    # A host with doas alone.
    expect: {plain: root}
  - host: rm /usr/bin/doas
    exit: 0
  - run: plain test.ping
    exit: 20
    contains: [Install sudo]

about: A host with dropbear and only busybox's tools is managed like any other, with a key, a password or a pty.
files:
  roster: |
    keyed: {host: 10.77.0.11, port: 2222, user: root, priv: /run/lab/key}
    terminal: {host: 10.77.0.11, port: 2222, user: operator1, passwd: lab-password, tty: true}
steps:
  - host: |
      set -e
      dpkg -i /var/cache/lab-access/{busybox,dropbear,libtom}*.deb >/dev/null
      mkdir -p /etc/dropbear ~/.ssh; cp /etc/ssh/lab_keys ~/.ssh/authorized_keys
      dropbearkey -t ed25519 -f /etc/dropbear/dropbear_ed25519_host_key >/dev/null
      dropbear -p 2222 </dev/null >/dev/null 2>&1
      rm /usr/bin/cksum /usr/bin/xz
      for tool in sh ls head gzip find uname id stty wc cat mkdir mv chmod; do busybox ln -sf busybox /usr/bin/$tool; done
    exit: 0
  - run: -i '*' cmd.run whoami
    expect: {keyed: root, terminal: operator1}
  - host: rm -r /usr/bin/gzip /root/.cache/brine-0    # The upload needs no gzip either.
    exit: 0
  - run: keyed test.ping
    expect: {keyed: true}

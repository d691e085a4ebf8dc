about: The shim lives in a folder that only its user can change and where programs may run, and a damaged copy is replaced.
files:
  roster: |
    {% set login = 'host: 10.77.0.11, priv: /run/lab/key' %}
    private: { {{ login }}, user: root, thin_dir: /srv/private/thin }
    open: { {{ login }}, user: root, thin_dir: /srv/open }
    below-open: { {{ login }}, user: root, thin_dir: /srv/open/inner }
    planted: { {{ login }}, user: root, thin_dir: /tmp/planted }
    cornered: { {{ login }}, user: deploy }
    rescued: { {{ login }}, user: deploy, thin_dir: /srv/deploy }
steps:
  - host: mkdir -m 777 /srv/open; mkdir /srv/open/inner; install -d -o operator1 /tmp/planted; install -d -o deploy /srv/deploy
    exit: 0
  - run: -L open,below-open,planted test.ping
    contains: [/srv/open can be written, /srv/open/inner can be written, /tmp/planted can be written]
  - host: find /srv/open /tmp/planted -name 'brine*'
    expect: []
  - run: private test.ping
    lacks: [thin_dir]
  - host: |
      cd /srv/private/thin/brine-0; stat -c %a . shim-*; sha256sum shim-* >/root/sum
      printf damage | dd of="$(echo shim-*)" bs=1 seek=70000 conv=notrunc status=none
    expect: ['700', '700']
  - run: private test.ping
    expect: {private: true}
  - host: cd /srv/private/thin/brine-0; sha256sum --quiet -c /root/sum
    expect: []
  - run: --wipe private test.ping
    expect: {private: true}
  - host: ls -A /srv/private
    expect: []
  - host: |
      set -e
      for folder in /home/deploy /tmp; do mount -t tmpfs -o noexec tmpfs $folder; done
      mount -t tmpfs -o size=64k tmpfs /var/tmp
    exit: 0
  - run: cornered test.ping    # Only /dev/shm is left.
    expect: {cornered: true}
  - host: mount -t tmpfs -o ro tmpfs /dev/shm
    exit: 0
  - run: cornered test.ping
    exit: 20
    contains: [/tmp does not let programs run, disk full, /dev/shm is not writable, Set thin_dir]
  - run: rescued test.ping
    expect: {rescued: true}
  - host: printf '#!/bin/sh\necho Linux sparc64\n' >/usr/local/bin/uname; chmod 755 /usr/local/bin/uname
    exit: 0
  - run: rescued test.ping
    exit: 20
    contains: [Linux sparc64, raw commands]
  - host: sed -i s/sparc64/riscv64/ /usr/local/bin/uname
    exit: 0
  - run: rescued test.ping
    exit: 20
    contains: [rustup target add riscv64gc-unknown-linux-musl]

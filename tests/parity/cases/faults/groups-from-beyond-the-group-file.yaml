about: A user's groups are read from /etc/group only where nothing else can add to them. Elsewhere `id` is asked.
salt: It asks the C library, and never the `id` that stands in for a directory here.
steps:
  - host: |
      useradd -G adm ann
      printf '#!/bin/sh\necho $(/usr/bin/id "$@") $([ "$1" != -G ] || echo 50)\n' >/usr/local/bin/id; chmod +x /usr/local/bin/id
      mkdir -p /run/systemd/userdb; touch /run/systemd/userdb/io.systemd.DynamicUser
      echo 'group: files systemd' >/etc/nsswitch.conf
    exit: 0
  - run: host1 user.list_groups ann
    expect: {host1: [adm, ann]}
  - host: mkdir /etc/userdb; touch /etc/userdb/ann:staff.membership
    exit: 0
  - &asks
    run: host1 user.list_groups ann
    expect: {host1: [adm, ann, staff]}
  - host: rm -r /etc/userdb; touch /run/systemd/userdb/io.systemd.Home
    exit: 0
  - *asks
  - host: "echo 'group: files sss' >/etc/nsswitch.conf"
    exit: 0
  - *asks
  - host: "printf 'group: files\\ninitgroups: sss files\\n' >/etc/nsswitch.conf"
    exit: 0
  - *asks
  - host: "echo 'group: files' >/etc/nsswitch.conf; echo 'spaced:x:4000:root, ann' >>/etc/group"
    exit: 0
  - run: host1 user.list_groups ann
    expect: {host1: [adm, ann, spaced, staff]}

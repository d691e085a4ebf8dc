about: rpm's newer architectures, a name that ends in one, dnf's further options, and a getent that knows no options.
salt: It takes x86_64_v2 for part of a name.
steps:
  - host: |
      set -e; printf 'NAME=AlmaLinux\nID=almalinux\nID_LIKE=rhel\nVERSION_ID=10.0\n' >/etc/os-release; cd /usr/local/bin
      machine=$(uname -m); printf '%s 1-1\n' newer.${machine/x86_64/x86_64_v2} other.riscv64 driver.$machine.$machine >/srv/rpms
      printf '#!/bin/sh\ncase "$*" in *--all*) cat /srv/rpms;; *) exit 1;; esac\n' >rpm
      printf '#!/bin/sh\necho "$*" >>/srv/asked\n' >dnf
      printf '#!/bin/sh\ncase "$*" in "ahosts far.test") echo 10.77.0.11 STREAM far.test;; *) exit 1;; esac\n' >getent
      chmod +x rpm dnf getent
    exit: 0
  - {run: host1 pkg.version newer other.riscv64 other, expect: {host1: {newer: 1-1, other.riscv64: 1-1, other: ''}}}
  - {run: host1 state.single pkg.installed newer, contains: [already installed]}
  - shell: $PROGRAM host1 state.single pkg.removed driver.$(uname -m) normalize=False test=True
    contains: [will be removed]
  - {run: host1 pkg.upgrade assumeno=True, exit: nonzero, contains: [assumeno]}
  - {host: test ! -e /srv/asked, exit: 0}
  - {run: host1 network.connect far.test 22, contains: ['"result": true']}

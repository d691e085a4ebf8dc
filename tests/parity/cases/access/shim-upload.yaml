about: A host that is not known to be near gets the shim as xz, or as gzip where xz is missing, and an upload that unpacks badly is never run.
salt: It has no shim.
transport: builtin
steps:
  - host: |
      printf '#!/bin/sh\necho "${0##*/} $*" >>/root/unpacked; exec /usr/bin/${0##*/} "$@"\n' >/usr/local/bin/xz
      chmod +x /usr/local/bin/xz; cp -p /usr/local/bin/xz /usr/local/bin/gzip
    exit: 0
  - &ping
    run: --transport openssh host1 test.ping
    expect: {host1: true}
  - host: rm -r /usr/local/bin/xz /usr/bin/xz /root/.cache
    exit: 0
  - *ping
  - host: grep -e -dc /root/unpacked
    expect: [xz -T0 -dc, gzip -dc]
  - host: rm -r /root/.cache; printf '#!/bin/sh\nhead -c 99999 | /usr/bin/gzip "$@"\n' >/usr/local/bin/gzip
    exit: 0
  - run: --transport openssh host1 test.ping
    exit: 20
    contains: [did not keep the upload whole]
  - host: find / -xdev -name 'shim-*' -path '*/brine-0/*'
    expect: []

about: A full disk and a read-only file system fail the state and leave the old file whole; the shim finds another folder.
files:
  states/write.sls: |
    /srv/small/file: {file.managed: [{source: salt://big}]}
    /srv/frozen/file: {file.managed: [{contents: new}]}
    /srv/fine: {file.managed: [{contents: new}]}
steps:
  - shell: head -c 3000000 /dev/urandom >states/big
    exit: 0
  - host: |
      set -e; mkdir -p /srv/small /srv/frozen ~/.cache
      mount -t tmpfs -o size=1m tmpfs /srv/small; mount -t tmpfs tmpfs /srv/frozen; mount -t tmpfs -o size=64k tmpfs ~/.cache
      echo old | tee /srv/small/file >/srv/frozen/file; mount -o remount,ro /srv/frozen
    exit: 0
  - run: host1 state.apply write
    exit: 20
    contains: [No space left, Read-only file system]
  - host: cat /srv/small/file /srv/frozen/file /srv/fine; ls -A /srv/small
    expect: [old, old, new, file]

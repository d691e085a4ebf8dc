about: A destination that took the disk's last inode does not pass for a finished extraction under if_missing.
salt: salt-ssh takes the empty folder for the unpacked archive.
files:
  states/app.sls: |
    /mnt/app: {archive.extracted: [{source: /srv/app.tar}, {if_missing: /mnt/app}]}
steps:
  - host: cd /srv; mkdir bin; echo run >bin/run; tar cf app.tar bin; mount -t tmpfs -o nr_inodes=2 tmpfs /mnt
    exit: 0
  - {run: host1 state.apply app, exit: nonzero}
  - {host: 'ls /mnt; mount -o remount,nr_inodes=20 /mnt', expect: []}
  - {run: host1 state.apply app, exit: 0}
  - {host: 'cat /mnt/app/bin/run; find /mnt /var/cache/brine -name ".brine*"', expect: [run]}

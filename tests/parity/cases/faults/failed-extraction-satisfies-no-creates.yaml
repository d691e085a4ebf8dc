about: An extraction that a full disk stopped leaves nothing that creates would take for its result.
salt: salt-ssh leaves the part, and the next run passes over the state.
files:
  states/unpack.sls: |
    /mnt: {archive.extracted: [{source: /srv/app.tar}, {creates: /mnt/app}]}
steps:
  - host: |
      set -e; mount -t tmpfs -o size=100k tmpfs /mnt; touch /mnt/other
      cd /srv; mkdir app; echo a >app/a; head -c 300k /dev/zero >app/b; tar --sort=name -cf app.tar app
    exit: 0
  - {run: host1 state.apply unpack, exit: nonzero}
  - {host: 'ls /mnt; mount -o remount,size=1m /mnt', expect: [other]}
  - {run: host1 state.apply unpack, exit: 0}
  - {host: diff -r /srv/app /mnt/app; ls -A /mnt, expect: [app, other]}

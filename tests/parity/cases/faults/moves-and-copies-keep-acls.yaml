about: A folder that is copied, or moved to another file system, keeps its ACLs, without which the mask would be the group's rights.
files:
  states/move.sls: |
    /mnt/copied: {file.copy: [{source: /srv/app}]}
    /mnt/moved: {file.rename: [{source: /srv/app}]}
steps:
  - host: |
      set -e; apt-get install -qy acl >/dev/null; mount -t tmpfs tmpfs /mnt
      mkdir /srv/app; install -m 600 /dev/null /srv/app/key
      setfacl -m u:deploy:rw /srv/app/key; setfacl -m d:u:deploy:r /srv/app
    exit: 0
  - {run: host1 state.apply move, exit: 0}
  - host: cd /mnt; getfacl -c copied/key moved/key | grep '^user:d\|^group'; getfacl -c copied moved | grep deploy
    expect: ['user:deploy:rw-', 'group::---', 'user:deploy:rw-', 'group::---', 'default:user:deploy:r--', 'default:user:deploy:r--']

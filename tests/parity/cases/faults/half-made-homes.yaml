about: A home that could not be made or moved whole fails again on the next run, until there is room.
salt: It keeps the account, and calls it up to date.
files:
  states/new.sls: |
    newcomer: {user.present: [{home: /srv/small/newcomer}]}
  states/move.sls: |
    deploy: {user.present: [{home: /srv/small/deploy}, {persist_home: true}]}
steps:
  - host: |
      set -e; mkdir /srv/small; mount -t tmpfs -o size=64k tmpfs /srv/small
      head -c 200000 /dev/urandom >/etc/skel/large; cp /etc/skel/large /home/deploy/
    exit: 0
  - {run: host1 state.apply new, exit: nonzero}
  - {run: host1 state.apply new, exit: nonzero}
  - {run: host1 state.apply move, exit: nonzero}
  - {run: host1 state.apply move, exit: nonzero}
  - {host: 'mount -o remount,size=2M /srv/small', exit: 0}
  - {run: 'host1 state.apply new,move', exit: 0}
  - {host: 'cmp /etc/skel/large ~newcomer/large && cmp /etc/skel/large ~deploy/large && echo ~deploy', expect: [/srv/small/deploy]}

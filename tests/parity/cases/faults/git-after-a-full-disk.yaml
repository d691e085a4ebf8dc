about: A clone that runs out of space leaves nothing, and an update that does is not green until its files are whole.
salt: salt-ssh takes the cut-off files for local edits, and succeeds.
files:
  states/clones.sls: |
    cloned: {git.cloned: [{name: /srv/app}, {target: /mnt/cloned}, {branch: big}]}
    detached: {git.detached: [{name: /srv/app}, {target: /mnt/detached}, {rev: big}]}
    latest: {git.latest: [{name: /srv/app}, {target: /mnt/latest}, {rev: big}, {branch: big}]}
  states/app.sls: |
    /srv/app:
      git.latest:
        - target: /mnt/app
        - rev: {{ pillar.get('rev', 'big') }}
        - branch: {{ pillar.get('rev', 'big') }}
        - force_reset: {{ pillar.get('force', false) }}
steps:
  - host: |
      set -e; git config --system user.name Lab; git config --system user.email lab@lab.test
      git init -q -b small /srv/app; cd /srv/app; echo 1 >a; git add .; git commit -qm small; git checkout -qb big
      for part in a b c; do yes $part | head -c 400000 >$part; done; git add .; git commit -qm big; git checkout -q small
      mount -t tmpfs -o size=1m tmpfs /mnt
    exit: 0
  - run: host1 state.apply clones
    exit: nonzero
  - host: ls -A /mnt
    expect: []
  - run: "host1 state.apply app pillar='{rev: small}'"
    exit: 0
  - run: host1 state.apply app
    exit: nonzero
  - host: mount -o remount,size=20m /mnt; git -C /srv/app checkout -q big
    exit: 0
  - run: host1 state.apply app
    exit: nonzero
    contains: [did not finish, force_reset]
  - run: "host1 state.apply app pillar='{force: true}'"
    exit: 0
  - run: host1 state.apply clones
    exit: 0
  - host: for copy in /mnt/*; do diff -rq -x .git /srv/app $copy && echo $copy; done; echo edit >/mnt/app/a
    expect: [/mnt/app, /mnt/cloned, /mnt/detached, /mnt/latest]
  - run: host1 state.apply app
    contains: [with uncommitted changes]
  - host: |    # A fast-forward that only adds a file.
      set -e; cd /srv/app; yes d | head -c 4000000 >d; git add .; git commit -qm more
      git -C /mnt/app checkout -q a; mount -o remount,size=7m /mnt
    exit: 0
  - run: host1 state.apply app
    exit: nonzero
  - host: mount -o remount,size=20m /mnt
    exit: 0
  - run: host1 state.apply app
    exit: nonzero
  - run: "host1 state.apply app pillar='{force: true}'"
    exit: 0
  - host: diff -rq -x .git /srv/app /mnt/app
    expect: []

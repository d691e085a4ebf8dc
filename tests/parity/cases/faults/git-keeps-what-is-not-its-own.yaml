about: git states follow no user's link as root, empty no folder for a clone that fails, and touch no repository above.
salt: salt-ssh does each of these.
files:
  states/links.sls: |
    latest: {git.latest: [{name: /srv/app}, {target: /home/deploy/link}, {force_clone: true}]}
    cloned: {git.cloned: [{name: /srv/app}, {target: /home/deploy/link/new}]}
    detached: {git.detached: [{name: /srv/app}, {target: /home/deploy/link/new}, {rev: main}]}
    present: {git.present: [{name: /home/deploy/link/new}]}
    setting: {git.config_set: [{name: lab.x}, {value: 1}, {repo: /home/deploy/repository}]}
  states/failing.sls: |
    no such commit: {git.latest: [{name: /srv/app}, {target: /srv/private}, {rev: abcdef12}, {force_clone: true}]}
    broken within another: {git.latest: [{name: /srv/app}, {target: /srv/app/inner}, {force_reset: true}]}
steps:
  - host: |
      set -e; git config --system user.name Lab; git config --system user.email lab@lab.test
      git init -q -b main /srv/app; cd /srv/app; echo 1 >v; git add .; git commit -qm 1; echo edit >v
      mkdir -p inner/.git /srv/private; touch /srv/private/kept
      su deploy -c 'ln -s /srv/private ~/link; ln -s /srv/app ~/repository'
    exit: 0
  - run: host1 state.apply links
    exit: nonzero
    contains: [a user's link]
    lacks: ['"result": true']
  - run: host1 git.clone /home/deploy/link/new /srv/app
    exit: nonzero
    contains: [a user's link]
  - run: host1 git.reset /home/deploy/repository opts=--hard
    exit: nonzero
    contains: [a user's link]
  - run: host1 state.apply failing
    exit: nonzero
    lacks: ['"result": true']
  - host: ls -A /srv/private; cat /srv/app/v; git -C /srv/app config lab.x || echo unset
    expect: [kept, edit, unset]

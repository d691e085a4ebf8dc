about: A clone that was killed is made again, and one that another tool left without its files fails.
salt: salt-ssh succeeds over the missing files.
files:
  states/app.sls: |
    /srv/app: {git.latest: [{target: /srv/copy}]}
  states/left.sls: |
    latest: {git.latest: [{name: /srv/app}, {target: /srv/left}]}
    cloned: {git.cloned: [{name: /srv/app}, {target: /srv/left}]}
    detached: {git.detached: [{name: /srv/app}, {target: /srv/left}, {rev: main}]}
steps:
  - host: |    # The filter kills the shim, and then git, in the middle of the checkout.
      set -e; git config --system user.name Lab; git config --system user.email lab@lab.test
      git init -q -b main /srv/app; cd /srv/app
      echo 1 >a; echo 2 >b; echo 'b filter=die' >.gitattributes; git add .; git commit -qm app
      git clone -q --no-checkout /srv/app /srv/left
      cat >/usr/local/bin/die <<'END'
      #!/bin/sh
      leader=$(ps -o sid= -p $$ | tr -d ' ')
      kill -9 $(ps -o ppid= -p $leader) -$leader
      END
      chmod +x /usr/local/bin/die; git config --system filter.die.smudge /usr/local/bin/die
    exit: 0
  - run: host1 state.apply app
    exit: nonzero
  - host: git config --system --remove-section filter.die; ls -A /srv/copy
    expect: [.brine-clone]
  - run: host1 state.apply app
    exit: 0
  - host: cd /srv/copy; LC_ALL=C ls -A; git status --short
    expect: [.git, .gitattributes, a, b]
  - run: host1 state.apply left
    exit: nonzero
    contains: [did not finish]
    lacks: ['"result": true']
  - host: |
      set -e; cd /srv/app; echo 3 >a; echo 4 >b; git commit -qam more
      git -C /srv/copy config filter.die.smudge /usr/local/bin/die
    exit: 0
  - run: host1 state.apply app
    exit: nonzero
  - host: |    # Back at the old commit, the half-written files would pass for edits.
      set -e; git -C /srv/app reset -q --hard HEAD~
      cd /srv/copy; git config --remove-section filter.die; rm -f .git/index.lock
    exit: 0
  - run: host1 state.apply app
    exit: nonzero
    contains: [did not finish]
  - host: git -C /srv/copy reset -q --hard
    exit: 0
  - run: host1 state.apply app
    exit: 0
  - host: git -C /srv/copy config brine.unfinished || echo unset
    expect: [unset]

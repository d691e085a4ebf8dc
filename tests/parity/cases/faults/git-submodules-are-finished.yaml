about: Submodules that are missing, never checked out or behind are finished at any depth, and edits in them are kept.
salt: salt-ssh updates submodules only when HEAD moves.
files:
  states/app.sls: |
    latest:
      git.latest:
        - {name: /srv/app}
        - {target: /srv/latest}
        - {submodules: true}
        - force_reset: {{ pillar.get('force', false) }}
    detached: {git.detached: [{name: /srv/app}, {target: /srv/detached}, {rev: main}, {submodules: true}]}
steps:
  - host: |
      set -e; git config --system user.name Lab; git config --system user.email lab@lab.test
      git config --system protocol.file.allow always
      for name in font theme app; do git init -q -b main /srv/$name; cd /srv/$name; echo 1 >v; git add .; git commit -qm 1; done
      cd /srv/theme; git submodule -q add /srv/font; git commit -qm font
      cd /srv/app; git submodule -q add /srv/theme 'the theme'; git submodule -q add /srv/font skipped
      git config -f .gitmodules submodule.skipped.update none; git commit -qam theme
      mv /srv/font /srv/away
    exit: 0
  - run: host1 state.apply app
    exit: nonzero
    lacks: ['"result": true']
  - host: mv /srv/away /srv/font
    exit: 0
  - run: host1 state.apply app
    exit: 0
  - host: cd /srv; cat {latest,detached}/the*/font/v; rm latest/the*/font/v; rm -r detached/the*
    expect: ['1', '1']
  - run: host1 state.apply app test=True
    contains: [Submodules would be updated]
    lacks: ['"result": true']
  - run: host1 state.apply app
    exit: 0
  - host: |    # The next commit needs one that the submodule's remote cannot give yet.
      set -e; cd /srv; cat {latest,detached}/the*/font/v
      cd /srv/theme; echo 2 >v; git commit -qam 2
      cd /srv/app; git -C the* pull -q; git commit -qam 2; mv /srv/theme /srv/away
      git config --system fetch.recurseSubmodules no
    expect: ['1', '1']
  - run: host1 state.apply app
    exit: nonzero
    lacks: ['"result": true']
  - host: mv /srv/away /srv/theme
    exit: 0
  - run: host1 state.apply app
    exit: 0
  - host: cd /srv; cat {latest,detached}/the*/v; echo mine >'latest/the theme/v'
    expect: ['2', '2']
  - run: host1 state.apply app
    contains: [with uncommitted changes, Already checked out]
  - host: cat /srv/latest/the*/v
    expect: [mine]
  - run: "host1 state.apply app pillar='{force: true}'"
    exit: 0
  - host: cat /srv/latest/the*/v
    expect: ['2']

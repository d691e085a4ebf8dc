about: Branches and tags of several remotes are environments, laid over the file roots in the order of the backends.
files:
  states/shared.txt: roots
  states/local.txt: roots
  one/salt/top.sls: "{base: {'*': [app]}, feature/x: {'*': [app]}}"
  one/salt/app/init.sls: "app {{ saltenv }}: test.nop"
  one/salt/copy.sls: |
    {% for name in ['shared.txt', 'link.txt', 'version', 'vendor/two/shared.txt', 'local.txt'] %}
    /srv/copies/{{ loop.index }}: {file.managed: [{source: 'salt://{{ name }}'}, {makedirs: true}]}
    {% endfor %}
  one/salt/shared.txt: one
  one/salt/bin/run: '#!/bin/sh'
  one/salt/version: first
  one/outside.txt: beside the root
  two/shared.txt: two
  two/qa/only.txt: qa
  three/every.txt: three
  four/spare.txt: four
steps:
  - shell: |
      export GIT_{AUTHOR,COMMITTER}_NAME=lab GIT_{AUTHOR,COMMITTER}_EMAIL=lab@lab.test GIT_{AUTHOR,COMMITTER}_DATE=2020-01-01T00:00:00Z
      ln -s ../outside.txt one/salt/link.txt
      for repo in one two three four; do git -C $repo init -q -b master; git -C $repo add .; git -C $repo commit -qm first; done
      git -C one tag -a -m first v1; git -C one branch feature/x; git -C one branch wip-1; git -C two branch testing
      echo -n second >one/salt/version; git -C one commit -qam second
      cat >>conf/master <<CONF
      fileserver_backend: [git, roots]
      gitfs_provider: gitpython
      gitfs_saltenv_blacklist: ['wip-\d+']
      gitfs_saltenv: [{old: [{ref: v1}]}]
      gitfs_remotes:
        - file://$PWD/one: [{root: salt}]
        - file://$PWD/two:
          - mountpoint: salt://vendor/two
          - saltenv: [{qa: [{ref: testing}, {root: qa}, {mountpoint: 'salt://'}]}]
        - file://$PWD/three: [{all_saltenvs: master}]
        - file://$PWD/four: [{fallback: master}]
      CONF
    exit: 0
  - run: host1 cp.list_master
  - run: host1 cp.list_master_dirs
  - run: host1 cp.list_master saltenv=qa
  - run: host1 cp.list_master saltenv=wip-1
  - run: host1 cp.list_master saltenv=nowhere
  - run: host1 cp.list_master saltenv=v1
  - run: host1 cp.list_states saltenv=feature/x
  - run: host1 state.show_top
  - run: host1 state.apply
  - run: host1 state.apply copy
  - host: tail -n+1 /srv/copies/*
  - run: host1 cp.list_states saltenv=old

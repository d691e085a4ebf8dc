about: Each remote of the git pillar has its own top file and environment, and may include from the others of that environment.
files:
  pillar/top.sls: "base: {'*': [local]}"
  pillar/local.sls: "{own: roots, word: roots}"
  states/show.sls: "word {{ pillar.get('word') }} {{ pillar.get('moving') }}: test.nop"
  main/pillar/top.sls: "{{ saltenv }}: {'*': [words]}"
  main/pillar/words.sls: |
    {% from 'map.jinja' import fruit %}
    word: {{ fruit }} in {{ saltenv }}
    {% if saltenv == 'base' %}include: [vendor.extra]{% endif %}
  main/pillar/map.jinja: "{% set fruit = 'apple' %}"
  mounted/extra.sls: "extra: mounted"
  moving/top.sls: "{{ saltenv }}: {'*': [moving]}"
  moving/moving.sls: "{% from 'map.jinja' import fruit %}moving: {{ fruit }} in {{ saltenv }}"
  moving/map.jinja: "{% set fruit = 'fig' %}"
steps:
  - shell: |
      export GIT_{AUTHOR,COMMITTER}_NAME=lab GIT_{AUTHOR,COMMITTER}_EMAIL=lab@lab.test
      for repo in main mounted moving; do git -C $repo init -q -b master; git -C $repo add .; git -C $repo commit -qm first; done
      git -C main checkout -qb dev; sed -i s/apple/pear/ main/pillar/map.jinja; git -C main commit -qam pear
      git -C moving checkout -qb dev; sed -i s/fig/plum/ moving/map.jinja; git -C moving commit -qam plum
      sed -i '/^file_roots/,$d' conf/master
      cat >>conf/master <<CONF
      file_roots: {base: [$PWD/states], dev: [$PWD/states]}
      pillar_roots: {base: [$PWD/pillar]}
      git_pillar_provider: gitpython
      ext_pillar:
        - git:
          - master file://$PWD/main: [{root: pillar}]
          - dev file://$PWD/main: [{root: pillar}]
          - file://$PWD/mounted: [{mountpoint: vendor}]
          - __env__ file://$PWD/moving: [{fallback: master}]
      CONF
    exit: 0
  - run: host1 pillar.items
  - run: host1 state.apply show
  - run: host1 state.apply show pillarenv=dev
  - run: host1 state.apply show saltenv=dev
  - run: host1 state.apply show
    files: {conf/master.d/env.conf: 'saltenv: dev'}
  - run: host1 pillar.items
    files: {conf/master.d/env.conf: 'pillarenv: dev'}

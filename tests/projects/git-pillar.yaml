about: The git pillar fails only what needs pillar, follows the pillarenv, and is out of every host's reach.
files:
  .gitconfig: |
    [user]
    name = Test
    email = test@example.test
    [init]
    defaultBranch = master
  master: |
    cachedir: cache
    file_roots: {base: [.]}
    pillar_roots: {base: [pillar]}
  master.d/git.conf: 'ext_pillar: [git: [__env__ site: [root: pillar]]]'
  site/pillar/top.sls: "{{ saltenv }}: {'*': [secret]}"
  site/pillar/secret.sls: 'word: hunter2 in {{ saltenv }}'
  site/salt/show.sls: '{{ pillar.word }}: test.nop'
  other/top.sls: "base: {'*': [more]}"
  other/more.sls: 'include: [secret]'
steps:
  - {run: here test.ping, expect: {here: true}, lacks: [site]}
  - {run: here pillar.items, exit: 20, contains: [$HERE/site, there is no earlier copy]}
  - shell: |
      ln -s ../pillar/secret.sls site/salt/near; ln -s "$HERE/cache" site/salt/far; ln -s ../../cache site/salt/up
      for repo in site other; do git -C $repo init -q; git -C $repo add .; git -C $repo commit -qm one; done
      git -C site branch dev
  - {run: here pillar.items, expect: {here: {word: hunter2 in base}}}
  - {run: here pillar.items pillarenv=dev, expect: {here: {word: hunter2 in dev}}}
  - {run: here pillar.items pillarenv=qa, exit: 20, contains: ["'qa' is not in pillar_roots or the git pillar"]}

  - {run: here cp.list_master, lacks: [secret.sls, git-v1]}
  - run: here cp.get_file_str "salt://$(find cache -name secret.sls | head -1)"
    exit: 20
    contains: [never served]
  - run: here cp.list_master
    files: {master.d/roots.conf: "file_roots: {base: ['cache/*']}"}
    expect: {here: []}
  - run: here cp.list_master
    files: {master.d/roots.conf: 'file_roots: {base: [site]}'}
    contains: [salt/show.sls]
    lacks: [secret.sls, salt/near, .git/]
  - run: here cp.list_master
    files: {master.d/roots.conf: '{fileserver_backend: [gitfs], gitfs_remotes: [site: [root: salt]]}'}
    expect: {here: [show.sls]}
  - {run: here cp.get_file_str salt://near, exit: 20, contains: [never served]}
  - {run: here state.apply show, expect: {here: [hunter2 in base true]}}
  - run: here cp.list_master
    files: {master.d/roots.conf: '{fileserver_backend: [gitfs], gitfs_remotes: [site]}'}
    expect: {here: [salt/show.sls]}

  - run: here pillar.items pillarenv=qa
    files: {master.d/git.conf: 'ext_pillar: [git: [__env__ site: [root: pillar, all_saltenvs: dev]]]'}
    expect: {here: {word: hunter2 in qa}}
  - run: here pillar.items pillarenv=qa
    files: {master.d/git.conf: 'ext_pillar: [git: [__env__ site: [root: pillar, fallback: master]]]'}
    expect: {here: {word: hunter2 in qa}}
  - run: here pillar.items pillarenv=base
    files: {master.d/git.conf: '{git_pillar_branch: dev, git_pillar_env: base, ext_pillar: [git: [other: [env: x], site: [root: pillar]]]}'}
    expect: {here: {word: hunter2 in base}}
  - run: here pillar.items
    files: {master.d/git.conf: '{git_pillar_includes: false, ext_pillar: [git: [other, site: [root: pillar]]]}'}
    exit: 20
    contains: ["No matching sls found for 'secret'", other at master]
  - run: here pillar.items
    files: {master.d/git.conf: 'ext_pillar: [git: [main site]]'}
    exit: 20
    contains: ["has no ref 'main'"]
  - run: here pillar.items
    files: {master.d/git.conf: 'ext_pillar: [git: [site: [root: pilar]]]'}
    exit: 20
    contains: ["its root 'pilar' is no folder"]
  - run: here pillar.items
    files: {master.d/git.conf: 'ext_pillar: [git: [other: [env: prod]]]'}
    contains: ["no section for its environment, 'prod'"]
  - run: here pillar.items
    files: {master.d/git.conf: 'ext_pillar: [git: [site: [saltenv: []]]]'}
    exit: 20
    contains: ["lacks the option 'saltenv'"]

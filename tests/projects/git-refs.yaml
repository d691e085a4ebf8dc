about: gitfs follows a remote's refs as they move, and serves the bytes and modes that were committed.
files:
  .gitconfig: |
    [user]
    name = Test
    email = test@example.test
    [init]
    defaultBranch = master
  master: |
    cachedir: cache
    file_roots: {base: [states], qa: [states]}
    pillar_roots: {base: [pillar]}
    fileserver_backend: [roots, gitfs]
    gitfs_update_interval: 60
    gitfs_remotes: ['file://$HERE/repo']
  states/both: roots
  repo/both: git
  repo/word: "one\n"
  repo/.gitattributes: "word text eol=crlf export-ignore filter=upper\n"
  repo/tools/run: run
  repo/broken.sls: "a: [\n"
  repo/_modules/site.py: "def word():\n    return 'from git'\n"
  repo/_states/site.py: "def fine(name):\n    return dict(name=name, result=True, changes={}, comment='')\n"
  repo/_modules/retired.py: "def word():\n    return 'retired'\n"
steps:
  - shell: |
      cd repo; chmod +x tools/run; ln -s tools linked; ln -s ../word tools/word; ln -s . tools/circle; ln -s loop loop
      git init -q; git add . 2>/dev/null; git commit -qm one; git tag -a -m one v1; git branch team
      git rm -q _modules/retired.py; echo two >word; git commit -qam two 2>/dev/null
  - {run: here cp.envs, expect: {here: [base, qa, team, v1]}}
  - {run: here cp.get_file_str salt://both, expect: {here: roots}}
  - {run: here cp.get_file_str salt://linked/word saltenv=v1, expect: {here: "one\n"}}
  - {run: here cp.get_file_str salt://word saltenv=master, expect: {here: false}}
  - {run: here cp.get_file_str salt://loop, expect: {here: false}}
  - run: here cp.get_file_str salt://word saltenv=$(git -C repo rev-parse team)
    expect: {here: "one\n"}
  - run: here cp.list_master_symlinks prefix=tools
    expect: {here: {tools/circle: ., tools/word: ../word}}
  - {run: here cp.stat_file salt://tools/run, expect: {here: '0755'}}
  - {run: here cp.stat_file salt://word, expect: {here: '0644'}}
  - run: here state.single file.recurse "$HERE/copied" source=salt://tools file_mode=keep keep_symlinks=True
  - {shell: test -x copied/run; test -L copied/circle; readlink copied/word, expect: [../word]}
  - {run: here state.single site.fine any, expect: {here: [any true]}}
  - {run: here site.word, expect: {here: from git}}
  - {run: here state.apply broken, exit: 20, contains: [git-v1/repo-, /broken.sls]}
  - {run: here state.apply absent, exit: 20, contains: [repo at master]}

  # Neither the operator's config nor an edit in the cache changes what is served.
  - shell: |
      mkdir hooks; printf '#!/bin/sh\nexit 1\n' >hooks/reference-transaction; chmod +x hooks/*
      printf '[core]\nautocrlf = true\nhooksPath = "%s/hooks"\n[filter "upper"]\nsmudge = tr a-z A-Z\n' "$HERE" >odd-config
      rm -r cache
      GIT_CONFIG_GLOBAL=$HERE/odd-config GIT_DIR=/nowhere GIT_NAMESPACE=other "$PROGRAM" here cp.get_file salt://word "$HERE/first" >/dev/null
      find cache -name word -exec sh -c 'echo owt >"$1"' - {} \;
      "$PROGRAM" here cp.get_file salt://word "$HERE/second" >/dev/null
      echo two | cmp - first; cmp first second

  # A branch is deleted, another takes its name as a folder, and master is pushed by force.
  - shell: |
      cd repo; git branch -qD team; git branch team/new; echo three >word; git commit -qa --amend -m three 2>/dev/null
  - {run: here cp.envs, expect: {here: [base, qa, team/new, v1]}, lacks: [WARNING]}
  - {run: here cp.get_file_str salt://word, expect: {here: "three\n"}}
  - {run: "here cp.get_file_str 'salt://word?saltenv=team/new'", expect: {here: "two\n"}}
  - {run: here state.apply broken saltenv=team, exit: 20, contains: [not in file_roots or gitfs_remotes]}
  - {run: here retired.word, exit: 20}

  - run: here cp.envs
    files:
      master.d/git.conf: |
        fileserver_backend: [git]
        gitfs_remotes: [repo: [base: v1, disable_saltenv_mapping: true, saltenv: [next: [ref: master]]]]
    expect: {here: [base, next]}
  - {run: here cp.get_file_str salt://both, expect: {here: git}}
  - {run: here cp.get_file_str salt://word, expect: {here: "one\n"}}
  - shell: |
      echo "gitfs_remotes: [repo: [base: '$(git -C repo rev-parse --short team/new)', ref_types: [sha]]]" >master.d/git.conf
  - {run: here cp.envs, expect: {here: [base, qa]}}
  - {run: here cp.get_file_str salt://word, expect: {here: "two\n"}}
  - run: here cp.get_file_str salt://word saltenv=qa
    files: {master.d/git.conf: 'gitfs_remotes: [repo: [all_saltenvs: v1]]'}
    expect: {here: "one\n"}
  - run: here cp.envs
    files: {master.d/git.conf: "gitfs_saltenv_whitelist: [base, 'team/*']"}
    expect: {here: [base, qa, team/new]}
  - run: here cp.envs
    files: {master.d/git.conf: "gitfs_refspecs: ['+refs/heads/master:refs/remotes/origin/master']"}
    expect: {here: [base, qa]}
  - run: here cp.get_file_str salt://word
    files: {master.d/git.conf: 'gitfs_base: v2'}
    expect: {here: false}
    contains: ["it has no ref 'v2'"]
  - run: here cp.get_file_str salt://word
    files: {master.d/git.conf: 'fileserver_backend: [roots]'}
    expect: {here: false}

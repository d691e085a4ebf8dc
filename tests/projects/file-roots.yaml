about: Roots may be globs, files may be ignored, and salt:// reaches neither outside the roots nor the controller's secrets.
files:
  master: |
    file_roots:
      base: [., 'formulas/*']
      __env__: [envs/__env__]
    pillar_roots: {base: [pillar]}
    file_ignore_glob: ['*.swp']
    file_ignore_regex: ['/\.git($|/)']
  formulas/a/one.sls: 'one: test.nop'
  formulas/b/two/init.sls: 'two: test.nop'
  formulas/b/two/.init.sls.swp: swap
  formulas/b/two/.git/config: git
  envs/qa/only.sls: "in {{ saltenv }}: test.nop"
  pillar/secret.sls: 'word: hunter2'
steps:
  - run: here state.apply one,two
    expect: {here: [one true, two true]}
  - run: here state.template salt://one.sls
    expect: {here: [one true]}
  - run: here state.show_state_usage
    files: {top.sls: "base: {'*': [two]}"}
    expect: {here: {base: {used: [two], unused: [envs.qa.only, formulas.a.one, formulas.b.two, one, top], count_all: 6, count_used: 1, count_unused: 5}}}
  - run: here cp.list_master prefix=two
    expect: {here: [two/init.sls]}
  - run: here state.apply only saltenv=qa
    expect: {here: [in qa true]}
  - run: here cp.get_file_str 'salt://only.sls?saltenv=../envs/qa'
    expect: {here: false}
  - run: here state.sls_exists '[one, two]'
    expect: {here: true}
  - {run: here state.sls_exists ../one, expect: {here: false}, exit: 20}
  - run: here cp.get_file_str salt://two/../../../etc/passwd
    exit: 20
    contains: [leads out of the roots]
  - run: here cp.get_file salt://pillar/secret.sls "$HERE/copy"
    exit: 20
    contains: [never served]
  - run: here cp.list_master
    lacks: [secret.sls, '"roster"', '"master"', Saltfile]

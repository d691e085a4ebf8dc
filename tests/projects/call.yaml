about: brine-call needs only a minion config, fails by name for what needs a master, and is one executable with brine.
files:
  Saltfile: 'salt-call: {config_dir: etc}'
  master: '{not: [read'
  roster: '{not: [read'
  etc/minion: |
    id: box
    file_roots: {base: [states]}
    pillar_roots: {base: [pillar]}
  states/app.sls: |
    $HERE/made:
      file.managed: [{contents: hello}]
  states/nested.sls: |
    salt-call --out=txt grains.get id >"$HERE/nested": cmd.run
steps:
  - shell: '"$PROGRAM-call" state.apply app test=True --detailed-exitcode || test $? = 10; test ! -e made; test ! -e .cache/brine'
    contains: ['Result: None']
  - shell: '"$PROGRAM-call" state.apply app --out=quiet; cat made; "$PROGRAM-call" state.undo --out=quiet; test ! -e made'
    expect: [hello]
  - shell: '"$PROGRAM-call" state.apply nested --out=quiet; cat nested'
    expect: ['local: box']
  - shell: printf 'test.echo\ntwo words\n--out=txt\n' | "$PROGRAM-call" --args-stdin
    expect: ['local: two words']
  - shell: '"$PROGRAM-call" cmd.run "touch made" test=True || test $? = 1; test ! -e made'
    contains: [test]
  - shell: '"$PROGRAM-call" state.apply'
    exit: 1
    contains: [there is no top.sls]
  - shell: '"$PROGRAM-call" --local --master salt.example.com test.ping'
    exit: 64
    contains: ['--master: it needs a master']
  - shell: '"$PROGRAM-call" --return mysql test.ping'
    exit: 64
    contains: ['--return: brine has no returners']
  - shell: '"$PROGRAM-call" --priv someone-else test.ping'
    exit: 64
    contains: ['--priv: brine-call does not change its user']
  - shell: '"$PROGRAM-call" --confirm state.apply app'
    exit: 64
    contains: ['--confirm']
  - files: {etc/minion.d/more.conf: "log_file: minion.log\nmaster: salt.example.com"}
    shell: '"$PROGRAM-call" test.ping'
    exit: 64
    contains: ['more.conf, line 2: master: brine cannot ask a master; give --local']
  - shell: '"$PROGRAM-call" --local --out=txt log.error noted 2>stderr; cut -d " " -f 3- minion.log'
    expect: ['local: True', '[ERROR   ] box: noted']
  - files: {etc/minion.d/more.conf: 'confirm: true'}
    shell: '"$PROGRAM-call" state.apply app'
    exit: 64
    contains: ['confirm: brine-call asks nothing']
  - files: {etc/minion.d/more.conf: 'test: true'}
    shell: '"$PROGRAM-call" state.apply app; test ! -e made'
    contains: ['Result: None']
  - files: {etc/grains: "role: web\nrack: [3"}
    shell: '"$PROGRAM-call" -g'
    exit: 64
    contains: ['etc/grains, line']
  - shell: |
      for name in brine-run salt-run brine-call salt-call salt-ssh; do ln -s "$PROGRAM" $name; ./$name --version; done | cut -d ' ' -f 1
    expect: [brine-run, brine-run, brine-call, brine-call, brine]
  - shell: mkdir alone; cp "$PROGRAM-run" alone; alone/brine-run --version
    exit: 127
    contains: ['brine-run: cannot run $HERE/alone/brine', 'install it in the same folder']

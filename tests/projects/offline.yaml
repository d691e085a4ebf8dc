about: --offline answers from the record of earlier runs, and fails by name for what that lacks.
files:
  master: |
    root_dir: .
    file_roots: {base: [states, .]}
    pillar_roots: {base: [pillar]}
    mine_functions: {word: [{mine_function: cmd.run}, echo mined], never: [{mine_function: cmd.run}, echo never]}
  roster: |
    one: {local: true, grains: {role: web}}
    two: {local: true}
    new: {local: true}
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: 'kernel: {{ grains.kernel }}'
  states/app.conf: "{{ salt['cmd.run']('echo late') }}"
  states/app.sls: |
    $HERE/{{ salt['cmd.run']('cat "$HERE/answer"') }}-{{ salt['mine.get']('two', 'word').two }}:
      file.managed: [{source: 'salt://app.conf'}, {template: jinja}]
  answer: asked
steps:
  - {run: --offline one grains.get kernel, exit: 20, contains: [one was never recorded]}
  - {run: "-L one,two state.apply app test=True"}
  - shell: |
      "$PROGRAM" one state.show_low_sls app --out json >online
      echo other >answer
      "$PROGRAM" one state.show_low_sls app --out json --offline | cmp - online
      find var -name one.facts -perm 600 | wc -l
      "$PROGRAM" one cp.list_master prefix=var | grep -c facts || true
    expect: ['1', '0']
  - {run: "--offline -L one,two state.lint app", expect: {one: [], two: []}}
  - {run: --offline one pillar.items, expect: {one: {kernel: Linux}}}
  - {run: "--offline -C 'G@kernel:Linux and not new' grains.get role", expect: {one: web, two: ''}}
  - {run: --offline -G kernel:Linux grains.get role, exit: 20, contains: [new was never recorded]}
  - {run: --offline one mine.get two word, expect: {one: {two: mined}}}
  - {runner: --offline mine.get two word, expect: {two: mined}}
  - {run: --offline one grains.items, contains: ['"kernel": "Linux"']}
  - {files: {roster: '{one: {local: true, grains: {role: db}}, two: {local: true}}'}, run: --offline one grains.get role, expect: {one: db}}

  # Nothing is guessed.
  - {run: --offline one mine.get two never, exit: 20, contains: [cmd.run was never recorded for two]}
  - {files: {states/app.conf: "{{ salt['cmd.run']('echo edited') }}"}, run: --offline one state.lint app, exit: 20, contains: [never recorded]}
  - files: {states/more.sls: "{{ salt['cmd.run']('touch ran') }}"}
    run: --offline one state.show_sls more
    exit: 20
    contains: [more.sls, cmd.run was never recorded for one]

  - files: {states/port.sls: "port-{{ salt['cmd.run']('echo {{ pillar.kernel }}', template='jinja') }}: test.nop"}
    run: one state.show_sls port
  - {run: --offline one state.show_sls port, contains: [port-Linux]}
  - {files: {pillar/site.sls: 'kernel: Other'}, run: --offline one state.show_sls port, exit: 20, contains: [as they are now]}
  - {files: {roster: '{one: {local: true}, two: {local: true}}'}, run: --offline one grains.get role, exit: 20, contains: ["the grain 'role'"]}

  # Nothing is done.
  - {run: "--offline one cmd.run 'echo late'", exit: 2, contains: [does not work with --offline]}
  - {run: --offline one state.apply app, exit: 2}
  - {run: --offline one -r true, exit: 2}
  - {runner: --offline state.orchestrate app, exit: 2}

  - {shell: 'mkdir moved; cp var/cache/salt/master/facts/*/one.facts moved; echo "brine facts 2" >moved/two.facts'}
  - {run: --offline --facts-dir moved one grains.get kernel, expect: {one: Linux}}
  - {run: --offline --facts-dir moved two grains.get kernel, exit: 20, contains: [has version 2]}

  # With no key.
  - files:
      pillar/top.sls: "base: {'*': [site, sealed]}"
      pillar/site.sls: |
        #!yaml|gpg|age
        by_gpg: "-----BEGIN PGP MESSAGE-----\n\nAAAA\n-----END PGP MESSAGE-----"
      pillar/sealed.sls: |
        db:
          password: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:str]
          port: ENC[AES256_GCM,data:AA==,iv:AA==,tag:AA==,type:int]
        sops:
          version: 3.9.0
    run: --offline one pillar.items
    exit: 20
  - {run: --offline --secret-placeholders one pillar.items, contains: ['"by_gpg": "SECRET-', '"password": "SECRET-', '"port": '], lacks: [3.9.0, ENC]}
  - {run: --secret-placeholders one state.apply app, exit: 2, contains: [needs --offline]}

  - {files: {roster: 'down: {host: 127.0.0.1, port: 9}'}, run: down sys.doc test.ping, contains: [Return True]}
  - {run: sys.state_doc file.managed, contains: ['"local"', Make sure that a file]}

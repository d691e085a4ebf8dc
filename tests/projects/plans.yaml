about: A plan is applied as it was shown, or refused by the name of what differs.
files:
  roster: |
    one: {local: true}
    two: {local: true}
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: "{app: {workers: 4, password: hunter2}, unused: 1}"
  states/top.sls: "base: {one: [app], two: [other]}"
  states/map.jinja: '{% set greeting = "hello" %}'
  states/app.cfg: |
    {% from 'map.jinja' import greeting %}{{ greeting }} {{ pillar.app.workers }}
  states/tree/a.txt: "in a folder\n"
  states/app.sls: |
    $HERE/out/app.cfg: {file.managed: [{source: 'salt://app.cfg'}, {template: jinja}, {makedirs: true}]}
    $HERE/out/password: {file.managed: [{contents_pillar: 'app:password'}, {show_changes: false}, {makedirs: true}]}
    quiet: {file.managed: [{name: $HERE/out/hidden-name}, {contents: {{ pillar.get('given', 'none') }}}, {no_log: true}]}
    $HERE/out/tree: {file.recurse: [{source: 'salt://tree'}, {clean: true}]}
  states/other.sls: '$HERE/other: {file.managed: [{contents: other}]}'
  states/unused.sls: ''
steps:
  - {run: "--save-plan a.plan '*' state.apply pillar='{given: typed-secret}'", lacks: [__new_files__]}
  - shell: test ! -e out; cat a.plan; "$PROGRAM" --show-plan a.plan; "$PROGRAM" --show-plan a.plan --out markdown
    contains: ['"brine_plan": 1', +hello 4, +in a folder, +other, 'state.apply pillar=...', '```diff']
    lacks: [hunter2, typed-secret, hidden-name]
  - {run: --plan a.plan one state.apply, exit: 2, contains: [takes no target]}

  # Each input by its name. The host that does not use it goes on.
  - shell: cp -R states states.kept; echo '{% set edited = 1 %}' >>states/map.jinja
  - {run: --plan a.plan, exit: 20, contains: ['salt://map.jinja has changed', '"_error": "refused"']}
  - {shell: 'test ! -e out; cat other; rm -r states; cp -R states.kept states', expect: [other]}
  - {files: {states/tree/b.txt: new}, run: --plan a.plan, exit: 20, contains: ['salt://tree/b.txt was not in the plan']}
  - shell: rm states/tree/b.txt
  - files: {pillar/site.sls: "{app: {workers: 4, password: other}, unused: 1}"}
    run: --plan a.plan
    exit: 20
    contains: ["the pillar value 'app:password' has changed"]
    lacks: [hunter2]
  - files: {pillar/site.sls: "{app: {workers: 4, password: hunter2}, unused: 2}", roster: "{one: {local: true, minion_opts: {failhard: true}}, two: {local: true}}"}
    run: --plan a.plan
    exit: 20
    contains: ["the setting 'failhard' has changed"]
  - {files: {roster: 'one: {local: true}'}, shell: 'sed s/hello/howdy/ a.plan >edited.plan'}
  - {run: --plan edited.plan, exit: 20, contains: [it was edited, no longer in the roster]}
  - {files: {roster: '{one: {local: true}, two: {local: true}, three: {local: true}}'}, shell: test ! -e out}

  # Jinja can change the host, so an edited file is refused before it is rendered.
  - shell: |
      echo "{% do salt['cmd.run']('touch $HERE/ran') %}" >>states/app.sls
      "$PROGRAM" --plan a.plan || test ! -e ran
      cp states.kept/app.sls states
    contains: ['salt://app.sls has changed']

  # What it does not use may differ, and the plan may have been saved on Windows.
  - {files: {states/unused.sls: '# edited'}, shell: "sed 's/$/\\r/' a.plan >b.plan"}
  - {run: --plan b.plan -b 1, lacks: [three, not_foreseen]}
  - {shell: cat out/app.cfg out/password out/hidden-name, expect: [hello 4, hunter2, typed-secret]}
  - {run: --detailed-exitcode --plan a.plan}

  # The host has drifted since.
  - run: --save-plan a.plan one state.apply
  - shell: touch out/tree/stray
  - {run: --plan a.plan, exit: 20, contains: [now needs a change that the plan does not show]}
  - {run: --save-plan a.plan one state.apply}
  - shell: touch out/tree/precious
  - {run: --plan a.plan, exit: 20, contains: [now needs another change]}
  - {shell: ls out/tree; cat out/hidden-name, expect: [a.txt, precious, stray, typed-secret]}

  # What an earlier state brings about is made, and marked.
  - files:
      states/chain.sls: |
        touch first: {cmd.run: [{cwd: $HERE}]}
        touch second: {cmd.run: [{cwd: $HERE}, {onlyif: test -e first}]}
    run: --save-plan a.plan one state.apply chain
    expect: {one: [touch first null +, touch second true]}
  - shell: '"$PROGRAM" --plan a.plan --out json | grep -c not_foreseen; ls second'
    expect: ['1', second]

  # A state that starts a run of its own may read any file.
  - {files: {states/outer.sls: 'inner: {module.run: [{state.sls: [other]}]}'}, run: --save-plan a.plan one state.apply outer}
  - {files: {states/other.sls: ''}, run: --plan a.plan, exit: 20, contains: ['salt://other.sls has changed']}

  - {files: {states/other.sls: "include: ['part.*']", states/part/a.sls: ''}, run: --save-plan a.plan one state.apply outer}
  - {files: {states/part/b.sls: ''}, run: --plan a.plan, exit: 20, contains: ['salt://part/b.sls was not in the plan']}

  # So may a script that no dry run renders, and a state file's own calls act while it is compiled.
  - files:
      states/late.sh: 'echo {{ pillar.unused }} >"$HERE/late"'
      states/late.sls: "late: {module.run: [{cmd.script: [{source: 'salt://late.sh'}, {template: jinja}]}]}"
      states/acts.sls: "{% do salt['cmd.run']('touch acted-' ~ pillar.unused, cwd='$HERE') %}"
    run: --save-plan a.plan one state.apply late
  - run: --save-plan b.plan one state.apply acts
  - {files: {pillar/site.sls: '{app: {workers: 4, password: hunter2}, unused: 3}'}, run: --plan a.plan, exit: 20, contains: ["'unused' has changed"]}
  - {run: --plan b.plan, exit: 20, contains: [calls cmd.run with other arguments]}
  - shell: test ! -e late -a ! -e acted-3

  # A new file is written as it was shown, wherever it comes from.
  - files: {original: reviewed, states/copy.sls: '$HERE/copy: {file.managed: [{source: $HERE/original}]}'}
    run: --save-plan a.plan one state.apply copy
  - {files: {original: swapped}, run: --plan a.plan, exit: 20, contains: [now needs another change]}

  # The plan showed only a mode, and two edits of one file are both foreseen.
  - files:
      both: "a=1\nb=1\n"
      states/more.sls: |
        echo other >original: {cmd.run: [{cwd: $HERE}]}
        $HERE/original: {file.managed: [{contents: swapped}, {contents_newline: false}, {mode: '0600'}]}
        a: {file.replace: [{name: $HERE/both}, {pattern: a=1}, {repl: a=2}]}
        b: {file.replace: [{name: $HERE/both}, {pattern: b=1}, {repl: b=2}]}
        new: {file.append: [{name: $HERE/appended}, {text: first line}]}
    shell: '"$PROGRAM" --save-plan a.plan one state.apply more >/dev/null; grep -c "+first line" a.plan; "$PROGRAM" --plan a.plan --out json | grep -c not_foreseen'
    expect: ['1', '1']
  - {files: {roster: 'one: {local: true, minion_opts: {test: true}}'}, run: --plan a.plan, exit: 20, contains: [test=False]}

  - {run: --save-plan a.plan one state.apply missing, exit: 20}
  - {run: --plan a.plan, exit: 20, contains: [has no run for this host]}
  - {run: --save-plan a.plan one cmd.run true, exit: 2, contains: [needs a function with a dry run]}
  - {files: {next.plan: '{"brine_plan": 2}'}, run: --show-plan next.plan, exit: 2, contains: [has version 2]}
  - {run: --plan Saltfile, exit: 2, contains: [is no plan]}

about: Steps run in order with requisites, batches and allowances; a dry run changes nothing; hosts cannot orchestrate.
files:
  master.d/id.conf: 'id: ops'
  roster: |
    {% for id in ['a', 'b', 'c'] %}
    {{ id }}: {local: true}
    {% endfor %}
  states/mark.sls: |
    mark: {file.managed: [{name: "$HERE/{{ grains.id }}.mark"}, {contents: "{{ pillar.word }}"}]}
  states/only_a.sls: |
    gate: {cmd.run: [{name: "echo {{ grains.id }} >>tried; test {{ grains.id }} = a"}, {cwd: $HERE}]}
  states/orch.sls: |
    marks:
      salt.state: [{tgt: '*'}, {sls: [mark]}, {pillar: {word: {{ pillar.word }}}}, {ssh: true}, {batch: 2}, {test: false}]
    on change:
      salt.function:
        - name: cmd.run
        - tgt: a,b
        - tgt_type: list
        - arg: [echo ran >>ran, cwd=$HERE]
        - onchanges: [{salt: marks}]
    defer:
      salt.runner: [{name: queue.insert_runner}, {fun: manage.up}, {queue: later}, {onchanges: [marks]}]
  states/failing.sls: |
    tolerant: {salt.state: [{tgt: '*'}, {sls: only_a}, {allow_fail: 2}]}
    strict: {salt.state: [{tgt: '*'}, {sls: only_a}, {batch: 1}, {failhard: true}]}
    never: test.nop
  states/nobody.sls: |
    optional: {salt.state: [{tgt: 'z*'}, {sls: mark}, {expect_minions: false}]}
    dry: {salt.state: [{tgt: a}, {sls: only_a}, {test: true}, {roster: flat}]}
    wanted: {salt.state: [{tgt: 'z*'}, {sls: mark}]}
    listed: {salt.function: [{name: test.ping}, {tgt: [a, z]}, {tgt_type: list}]}
    refused: {salt.function: [{name: test.false}, {tgt: a}]}
  pillar/top.sls: "base: {c: [up]}"
  pillar/up.sls: "up: {{ salt['saltutil.runner']('manage.up') | json }}"
steps:
  - runner: "state.orch orch pillar='{word: hi}' test=True"
    expect: {data: {ops_master: [marks null +, on change null, defer null]}, outputter: highstate, retcode: 0}
  - shell: ls | grep -c -e mark -e ran || true
    expect: ['0']
  - runner: "state.orchestrate orch pillar='{word: hi}'"
    expect: {data: {ops_master: [marks true +, on change true +, defer true +]}, outputter: highstate, retcode: 0}
  - runner: "state.orchestrate orch pillar='{word: hi}'"
    expect: {data: {ops_master: [marks true, on change true, defer true]}, outputter: highstate, retcode: 0}
  - shell: cat a.mark c.mark ran
    expect: [hi, hi, ran, ran]
  - runner: queue.list_items later
    expect: [{fun: manage.up, args: [], kwargs: {}}]
  - shell: '"$PROGRAM-run" state.orchestrate failing'
    exit: 20
    contains: ['ops_master:', 'Run failed on minions: b, c', '              Summary for b']
    lacks: [never]
  - shell: sort tried | tr '\n' ' '
    expect: ['a a b b c ']
  - runner: state.orchestrate nobody
    exit: 20
    expect: {data: {ops_master: [optional true, dry null +, wanted false, listed false +, refused false +]}, outputter: highstate, retcode: 1}
  - runner: state.orchestrate_show_sls nobody
    contains: ['"expect_minions": false']
  - runner: pillar.show_pillar c
    expect: {up: [a, b, c]}
  - runner: manage.down
    expect: []
  - runner: manage.upp
    exit: 2
    contains: [did you mean 'manage.up']
  - run: a state.apply failing
    exit: 20
    contains: [acts on the whole fleet]

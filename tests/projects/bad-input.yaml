about: Bad input is named with its file, line and cause, and nothing runs.
files:
  states/canary.sls: |
    canary: {file.touch: [{name: $HERE/canary}]}
  states/yaml.sls: |
    include: [canary]
    {% for n in range(5) %}
    fine {{ n }}: test.nop
    {% endfor %}
    leaky:
      test.nop:
        - name: a: {{ pillar.word }}
  states/jinja.sls: |
    include: [canary]

    {% if %}
  states/shapes.sls: |
    colon:
      test.nop:
    dashless:
      test.nop:
        name: x
    8080: test.nop
  states/requisites.sls: |
    include: [canary]
    needy:
      test.nop:
        - require:
          - file: canery
          - pkg: canary
  states/cycle.sls: |
    a: {test.nop: [{require: [b]}]}
    b: {test.nop: [{prereq_in: [c]}, {onchanges: [a]}]}
    c: test.nop
  states/itself.sls: |
    {{ salt['state.show_sls']('itself') | first | raise }}
  states/mako.sls: |
    #!mako|yaml
  pillar/top.sls: |
    base: {'*': [words]}
  pillar/words.sls: |
    word: hunter2
steps:
  - run: here state.apply yaml
    exit: 20
    contains: ['states/yaml.sls, line 7: invalid YAML', '{{ pillar.word }}']
    lacks: [hunter2]
  - run: here state.apply jinja
    exit: 20
    contains: ['jinja.sls:3']
  - run: here state.apply shapes
    exit: 20
    contains: ['shapes.sls, line 1', must not end in a colon, 'line 3', must be a list, 'line 6', put it in quotes]
  - run: here state.apply requisites
    exit: 20
    contains: ['requisites.sls, line 5', did you mean 'canary', "did you mean 'file: canary'"]
  - run: here state.apply cycle
    exit: 20
    contains: ["'a' in SLS 'cycle' (states/cycle.sls, line 1) has require: 'b'", "has onchanges: 'a'"]
  - run: here state.apply canry
    exit: 20
    contains: [No matching sls found for 'canry', did you mean 'canary']
  - run: here state.apply mako
    exit: 20
    contains: ['mako.sls, line 1', lacks the renderer 'mako']
  - run: here state.apply itself
    exit: 20
  - run: here state.apply canary tset=True
    exit: 20
    contains: [did you mean 'test']
  - run: here state.apply ''
    exit: 20
    contains: [is empty]
  - run: here state.apply
    exit: 20
    contains: [no top.sls]
  - run: here state.apply canary
    files:
      pillar/words.sls: |
        fine: 1
        word: "hunter2
    exit: 20
    contains: [Pillar failed to render, 'pillar/words.sls, line']
    lacks: [hunter2]
  - shell: test ! -e canary

about: Where a pillar value came from, what Jinja made of a file, which line broke its YAML, and where the time went.
files:
  master.d/external.conf: "ext_pillar: [cmd_json: 'cat outside.json']"
  outside.json: '{"app": {"region": "north"}}'
  pillar/top.sls: "base: {'*': [defaults, unrelated, 'prod*'], other: [never]}"
  pillar/defaults.sls: 'app: {workers: 2, port: 80, region: south, cache: {size: 1}}'
  pillar/unrelated.sls: 'mail: {port: 25}'
  pillar/production.sls: |
    include: [tuning: {key: app}]
    app: {workers: 16, cache: off}
    motd: "first\nsecond"
    quote: '"open'
    rule: 'a: b'
  pillar/tuning.sls: 'workers: 8'
  states/lib.jinja: '{% macro state(id) %}{{ id }}: test.nop{% endmacro %}'
  states/good.sls: |
    {% from 'lib.jinja' import state %}
    {% profile as 'the loop' %}{% for n in range(2) %}
    {{ state(sls ~ n) }}{% endfor %}{% endprofile %}
    nap: {cmd.run: [name: 'sleep 0.{{ salt["cmd.run"]("echo 1") }}']}
  states/broken.sls: |
    {% from 'lib.jinja' import state %}
    {% set unused %}{{ pillar.motd }}{% endset %}
    {% for n in range(3) %}
    {{ state('s' ~ n) }}
    file{{ n }}:
      file.managed:
        - name: /srv/{{ n }}
        - contents: {{ pillar[pillar.key] if n == 1 else 'fine' }}
        - mode: {{ 600 + n }}
    {% endfor %}
    last: test.nop
  states/miswritten.sls: |
    one: {test.nop: [name: {{ pillar.mail.port }}]}
    two: three: four
  states/in-a-macro.sls: |
    {% macro state(text) %}one:
      cmd.run:
        - name: {{ text }}
    {% endmacro %}
    {{ state(pillar.motd) }}
    last: test.nop
  states/two-faults.sls: |
    one:
      cmd.run:
        - name: {{ pillar.quote }}
        - cwd: {{ '/' | json }}
        - runas: root
        - stdin: {{ pillar.rule }}
steps:
  - run: here pillar.explain app:workers
    expect:
      here:
        key: app:workers
        value: 16
        winner: pillar/production.sls
        sources:
          - {source: pillar/defaults.sls, effect: sets it, value: 2}
          - {source: pillar/tuning.sls, effect: overrides it, value: 8}
          - {source: pillar/production.sls, effect: overrides it, value: 16}
  - {run: here pillar.explain app:region, contains: ['"winner": "ext_pillar cmd_json: cat"', south]}
  - {run: "here pillar.explain app:port pillar='{app: {port: 81}}'", contains: ['"winner": "pillar= of the command"', '"value": 81']}
  - {run: here pillar.explain app, contains: [merges into it], lacks: [unrelated]}
  - {run: here pillar.explain app:cache:size, contains: [replaces a key above it, '"winner": "pillar/production.sls"']}
  - {run: here pillar.explain app:wokers, exit: 20, contains: ["sets 'app:wokers'", workers]}
  - {run: here pillar.show_top, expect: {here: {base: [defaults, unrelated, production]}}}
  - {runner: pillar.show_top here, expect: {base: [defaults, unrelated, production]}}

  - {run: here state.show_rendered good, contains: ['good0: test.nop\ngood1: test.nop', sleep 0.1]}
  - {run: here state.show_rendered god, exit: 20, contains: [good]}
  - {run: "here state.show_rendered broken pillar='{key: motd}'", contains: ['contents: first\nsecond\n']}
  - {run: "here state.apply broken pillar='{key: motd}'", exit: 20, contains: ['broken.sls, line 8: invalid YAML', is the cause], lacks: [second]}
  - {run: "here state.apply broken pillar='{key: quote}'", exit: 20, contains: ['broken.sls, line 8: invalid YAML']}
  - {run: "here state.apply broken pillar='{key: rule}'", exit: 20, contains: ['broken.sls, line 8: invalid YAML']}
  - {run: here state.apply in-a-macro, exit: 20, contains: ['in-a-macro.sls, line 5: invalid YAML']}
  - {run: here state.apply two-faults, exit: 20, contains: ['two-faults.sls, line 3: invalid YAML']}
  - {run: here state.apply miswritten, exit: 20, contains: ['miswritten.sls, line 2: invalid YAML'], lacks: [is the cause]}

  - {run: here state.apply good -l profile, contains: ["to render profile block 'the loop': 0."]}
  - shell: '"$PROGRAM" --profile here state.apply good 2>&1 >/dev/null'
    contains: ['login, ', 'pillar, ', pillar/tuning.sls, ext_pillar cmd_json, states/good.sls, lib.jinja, 'calls to the host, ', cmd.run, 'states, ', '  nap', the loop]
  # A file merges with its includes first, so an empty key there takes nothing from an earlier file.
  - files:
      master.d/lists.conf: 'pillar_merge_lists: true'
      pillar/defaults.sls: '{app: {port: 80}, names: [a]}'
      pillar/production.sls: '{include: [tuning], app: {workers: 16}, names: [b]}'
      pillar/tuning.sls: 'app:'
    run: here pillar.explain app:port
    contains: ['"winner": "pillar/defaults.sls"']
    lacks: [tuning, production]
  - {run: here pillar.explain names:0, contains: ['"winner": "pillar/defaults.sls"', leaves it as it is]}
  - {run: here pillar.explain names:1, contains: ['"winner": "pillar/production.sls"', adds to the list]}
  - files: {pillar/tuning.sls: '{{ undefined_name }}'}
    run: here pillar.show_top
    expect: {here: {base: [defaults, unrelated, production]}}
    contains: [undefined_name]

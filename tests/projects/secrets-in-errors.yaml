about: No error quotes the text of a roster, of pillar or of what was rendered from it.
files:
  pillar/top.sls: "base: {'*': [secret]}"
  pillar/secret.sls: 'word: hunter2'
  states/rendered.sls: "a: {test.nop: [{name: *{{ pillar.word }}}]}"
  states/tagged.sls: "a: !{{ pillar.word }} b"
  states/as_id.sls: "{{ pillar.word }}: [1]"
  states/loaded.sls: "{{ ('a: [' ~ pillar.word) | load_yaml }}{{ ('{' ~ pillar.word) | load_json }}"
  states/aliased.sls: "{% load_yaml as data %}a: *{{ pillar.word }}{% endload %}"
  states/as_argument.sls: "a:\n  cmd.run:\n    - name {{ pillar.word }}"
  states/hidden.sls: |
    login: {cmd.run: [{name: 'false {{ pillar.word }}'}, {no_log: true}]}
    later: {test.nop: [{require: [login]}]}
  states/hinted.sls: |
    login: {cmd.run: [{name: 'false {{ pillar.word }}'}, {no_log: true}]}
    later: {test.nop: [{require: [{cmd: false hunter}]}]}
  states/comma.sls: "a: {file.managed: [{name: $HERE/a}, {contents: ab,{{ pillar.word }}}]}"
  states/pattern.sls: "{{ 'a' | regex_replace(pillar.word ~ '(', 'b') }}"
steps:
  - {run: here state.apply hinted, exit: 20, contains: [does not exist], lacks: [hunter2]}
  - {run: here state.apply comma, contains: [comma], lacks: [hunter2]}
  - {run: here state.apply pattern, exit: 20, contains: [pattern.sls], lacks: [hunter2]}
  - {run: here state.apply rendered, exit: 20, contains: [rendered.sls], lacks: [hunter2]}
  - {run: here state.apply tagged, exit: 20, contains: [tagged.sls], lacks: [hunter2]}
  - {run: here state.apply as_id, exit: 20, contains: [as_id.sls], lacks: [hunter2]}
  - {run: here state.apply loaded, exit: 20, contains: [loaded.sls], lacks: [hunter2]}
  - {run: here state.apply aliased, exit: 20, contains: [aliased.sls], lacks: [hunter2]}
  - {run: here state.apply as_argument, exit: 20, contains: [as_argument.sls], lacks: [hunter2]}
  - {run: -l debug here state.apply hidden, exit: 20, contains: [login], lacks: [hunter2]}
  - {shell: '"$PROGRAM" here state.apply hidden test=True', contains: [login], lacks: [hunter2]}
  - {run: here pillar.items, files: {pillar/secret.sls: 'word: *hunter2'}, exit: 20, contains: [secret.sls], lacks: [hunter2]}
  - {run: here pillar.items, files: {pillar/secret.sls: 'word: {{hunter2}}'}, exit: 20, contains: [secret.sls], lacks: [hunter2]}
  - {run: here pillar.items, files: {pillar/secret.sls: 'word: a{%hunter2'}, exit: 20, contains: [secret.sls], lacks: [hunter2]}
  - {run: here pillar.items, files: {pillar/secret.sls: 'word: !!int hunter2'}, exit: 20, contains: [secret.sls], lacks: [hunter2]}
  - {run: here pillar.items, files: {pillar/secret.sls: 'word: {{ {"web": "hunter2"}[grains.id] }}'}, exit: 20, contains: [no key], lacks: [hunter2]}
  - {run: here pillar.items, files: {pillar/secret.sls: 'word: {{ "hunter2".lenght() }}'}, exit: 20, contains: [lenght], lacks: [hunter2]}
  - {run: here test.ping, files: {roster: 'here: {passwd: !hunter2 x}'}, exit: 2, contains: [roster], lacks: [hunter2]}
  - {run: here test.ping, files: {roster: 'here: {passwd: a{{hunter2}}}'}, exit: 2, contains: [roster], lacks: [hunter2]}
  - {run: here test.ping, files: {roster: 'here: {local: true, passwd:hunter2}'}, contains: [roster], lacks: [hunter2]}

# What docs/templates.md says. The host has the pillar {app: {port: 80}} and the grain os: Debian.
- {template: "{{ salt['test.arg'](1, k=(2,)) }} {{ salt.test.echo('a') }}", expected: "{'args': [1], 'kwargs': {'k': [2]}} a"}
- {template: "{{ 'test.echo' in salt }} {{ 'no.such' in salt }}", expected: True False}
- template: "{% set d = {'a': {'x': 1}} %}{% set a = d.a %}{% do salt['defaults.merge'](d, {'a': {'y': 2}}) %}{{ d }} {{ a }}"
  expected: "{'a': {'x': 1, 'y': 2}} {'x': 1, 'y': 2}"
- template: "{% set d = {} %}{{ salt['defaults.merge'](d, {'a': 1}, in_place=false) }} {{ d }}"
  expected: "{'a': 1} {}"
- {template: "{% do pillar.app.update(port=81) %}{{ salt['pillar.get']('app:port') }}", expected: "81"}
- {template: "{{ salt['pillar.get']('app:port', missing) }}", expected: "80"}
- {template: "{{ ifelse('db*', 1, false, 2, 'G@os:Debian', 3, 4) }}", expected: "3"}
- {template: "{{ show_full_context().sls }} {{ lipsum(2, false).count('.') }}", expected: x 2}
- {template: "[{{ a }}{{ pillar.b }}{% for x in c %}x{% endfor %}{{ not d }}]", allow_undefined: true, expected: "[True]"}
- template: "{% from 'lib' import a %}{% import_json 'data' as b %}{{ a }}\r\n{{ b }}\r\n"
  files: {lib: "\uFEFF{% set a %}é\r\n{% endset %}\r\n", data: "\uFEFF[1]\r\n"}
  expected: "é\n\n[1]\n"
- {template: "\uFEFF#jinja2: {\"trim_blocks\": true}\r\n{% if true %}\r\na{% endif %}", expected: "\uFEFFa"}

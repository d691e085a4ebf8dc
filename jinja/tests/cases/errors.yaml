# Each template is x/init.sls. `error` is a part of brine's message.
- template: "a\n{% set port = 1 %}\nlisten {{ prot }}\n"
  error: |
    x/init.sls:3: 'prot' is undefined
      3 | listen {{ prot }}
- template: "{{ pillar.app.prot }}"
  error: "x/init.sls:1: pillar.app has no key 'prot'; did you mean 'port'?"
- template: "\n{% from 'a/map.jinja' import m %}\n\n{{ m(0) }}"
  files: {a/map.jinja: "{% macro m(n) %}\n{{ 1 / n }}\n{% endmacro %}"}
  error: |
    a/map.jinja:2: division by zero
      2 | {{ 1 / n }}
      m() called at x/init.sls:4
- template: "\n{% include 'a/one.j2' %}"
  files: {a/one.j2: "\n\n{% import './two.j2' as two %}", a/two.j2: "{% if a b %}{% endif %}"}
  error: |
    a/two.j2:1: expected the end of the tag, found 'b'
      1 | {% if a b %}{% endif %}
      imported at a/one.j2:3
      included at x/init.sls:2
- template: "{% extends 'base.j2' %}\n{% block b %}\n{{ nope }}{% endblock %}"
  files: {base.j2: "{% block b %}{% endblock %}"}
  error: "x/init.sls:3: 'nope' is undefined"
- template: "{% extends 'base.j2' %}"
  files: {base.j2: "\n{% endif %}"}
  error: "base.j2:2: 'endif' belongs to no open tag"
- template: "{% set d = {\n  'a': 1,\n  'b': 'x' + 1,\n} %}"
  error: "x/init.sls:3: cannot add a string and an integer; '~' joins any values as text"
- template: "#jinja2: {\"trim_blocks\": true}\r\n\r\n{{ nope }}\r\n"
  error: "x/init.sls:3: 'nope' is undefined\n  3 | {{ nope }}"
- template: "\n{% import_yaml 'd.yaml' as d %}"
  files: {d.yaml: "a: 1\na: 2"}
  error: "x/init.sls:2: load_yaml: d.yaml is not YAML once rendered"
- {template: "\n{% for x in y %}\n{% if x %}\n{% endfor %}", error: "x/init.sls:4: 'endfor' does not belong to the 'if' of line 3"}
- {template: "\n{% if x %}\n\n", error: "x/init.sls:2: this 'if' has no 'endif'"}
- {template: "\n${#array[@]}\n\n", error: "x/init.sls:2: this comment is never closed"}
- {template: "\n{{ 'a }}\n\n", error: "x/init.sls:2: a string is never closed"}
- {template: "\n{{ a", error: "x/init.sls:2: this tag is never closed"}
- {template: "{{ 0644 }}", error: "put a mode in quotes"}
- {template: "{% improt 'a' as a %}", error: "there is no tag 'improt'; did you mean 'import'?"}
- {template: "{{ 1 | yalm }}", error: "there is no filter 'yalm'; did you mean 'yaml'?"}
- {template: "{{ 'a' | dns_check(80) }}", error: "dns_check: brine lacks this filter"}
- {template: "{% include './none.j2' %}", error: "there is no template './none.j2' (x/none.j2)"}
- {template: "{% include '../../up' %}", error: "it lies above the roots"}
- {template: "{{ salt['no.such']() }}", error: "x/init.sls:1: there is no function no.such"}
- {template: "{{ salt['pillar.get']('none', missing) }}", error: "'missing' is undefined"}
- {template: "{{ raise('no ' ~ 'way') }}", error: "x/init.sls:1: no way"}
- {template: "{{ pillar.items }}", error: "write items() to call it, or ['items'] for a key"}
- {template: "{{ a.b }}", allow_undefined: true, error: "an undefined value"}
- {template: "", jinja_env: {finalize: x}, error: "brine has no Jinja setting 'finalize'"}

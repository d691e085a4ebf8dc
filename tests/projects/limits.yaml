about: Input that would take endless memory or time is refused by its limit, under a cap on both.
files:
  capped: |
    ulimit -d 1500000; ulimit -t 60
    exec "$PROGRAM" here state.apply "$1"
  states/aliases.sls: |
    a0: &a0 [x, x, x, x, x, x, x, x, x, x]
    {% for n in range(1, 12) %}
    a{{ n }}: &a{{ n }} [{{ ('*a' ~ (n - 1) ~ ', ') * 10 }}]
    {% endfor %}
  states/long_aliases.sls: |
    a: &a {{ 'x' * 1000000 }}
    b: [{{ '*a, ' * 100000 }}]
  states/nesting.sls: "a: {{ '[' * 100000 }}"
  states/output.sls: "{% for n in range(100000) %}{{ 'x' * 10000000 }}{% endfor %}"
  states/macro.sls: '{% macro again() %}{{ again() }}{% endmacro %}{{ again() }}'
  states/imports.sls: "{% include 'imports.sls' %}"
  states/own.sls: '{% set list = [] %}{% do list.append(list) %}{{ list }}'
steps:
  - {shell: sh capped aliases, exit: 20, contains: ['aliases.sls, line', alias]}
  - {shell: sh capped long_aliases, exit: 20, contains: ['long_aliases.sls, line 2', alias]}
  - {shell: sh capped nesting, exit: 20, contains: ['nesting.sls, line 1', '100']}
  - {shell: sh capped output, exit: 20, contains: ['output.sls:1', MiB]}
  - {shell: sh capped macro, exit: 20, contains: ['macro.sls:1']}
  - {shell: sh capped imports, exit: 20, contains: ['imports.sls:1']}
  - {shell: sh capped own, exit: 20, contains: ['own.sls:1']}

# `times` repeats the template.
- {template: "{% macro m() %}{{ m() }}{% endmacro %}{{ m() }}", error: nest too deeply}
- {template: "{% for x in [1] recursive %}{{ loop([1]) }}{% endfor %}", error: nest too deeply}
- {template: "{% macro m(x) %}{% do [1].sort(key=m) %}{% endmacro %}{{ m(1) }}", error: nest too deeply}
- {template: "{% block b %}{{ self.b() }}{% endblock %}", error: nest too deeply}
- {template: "{% include 'a' %}", files: {a: "{% include 'a' %}"}, error: nest too deeply}
- template: "{% import 'a' as a %}"
  files: {a: "{% import_yaml 'b' as b %}", b: "{% from 'a' import x with context %}"}
  error: nest too deeply
- {template: "{% extends 'a' %}", files: {a: "{% extends 'a' %}"}, error: extends itself}
- {template: "{{ salt.slsutil.renderer() }}", error: render one another without end}
- {template: "{% set l = [] %}{% do l.append(l) %}{{ l }}", error: "does one hold itself?"}
- {template: "{% set d = {} %}{% do d.update(d=d) %}{{ d | json }}", error: "does one hold itself?"}
- {template: "{% set l = [] %}{% do l.append(l) %}{{ l | flatten }}", error: "does one hold itself?"}
- {template: "{% set a, b = [], [] %}{% do a.append(a), b.append(b) %}{{ a == b }}", error: "does one hold itself?"}
- {template: "{% set l = [] %}{% do l.append(l) %}{{ salt.test.echo(l) }}", error: "does one hold itself?"}
- template: "{% set n = namespace() %}{% set n.n = n %}{{ n | string is string }}"
  expected: "True"
- template: "{% set n = namespace(l=[]) %}{% for _ in range(20000) %}{% set n.l = [n.l] %}{% endfor %}dropped"
  expected: dropped
- template: "{% set n = namespace(l=[]) %}{% for _ in range(64) %}{% set n.l = [n.l] * 1000 %}{% endfor %}{{ n.l | json }}"
  error: parts
- {template: "{% set n = namespace(s='x') %}{% for _ in range(99) %}{% set n.s = n.s ~ n.s %}{% endfor %}", error: larger than 64 MiB}
- {template: "{% set l = [1] %}{% for _ in l %}{% do l.extend(l) %}{% endfor %}", error: more than 1000000 items}
- {template: "{% set l = [] %}{% for i in range(999) %}{% do l.append('x' * 9999999) %}{% endfor %}", error: holds more than 256 MiB}
- template: "{% for i in range(40) %}{% set s = 'x' * 9999999 %}{% endfor %}dropped values do not count"
  expected: dropped values do not count
- {template: "{% set s = 'x' * 9999999 %}{% for i in range(999) %}{{ s }}{% endfor %}", error: prints more than 256 MiB}
- {template: "{% set l = [0] * 999999 %}{% for a in l %}{% for b in l %}{% do loop.length %}{% break %}{% endfor %}{% endfor %}", error: loop turns}
- {template: "{{ 'x' * 10 ** 12 }}", error: larger than 64 MiB}
- {template: "{{ range(10 ** 9) }}", error: at most 100000 items}
- {template: "{{ '10.0.0.0/8' | network_hosts }}", error: more than 1000000 items}
- {template: "{{ range(99) | permutations }}", error: more than 1000000 items}
- {template: "{{ 2 ** 9999999 }}", error: more than 128 bits}
- {template: "{% if true %}", times: 5000, error: nest more than 48 deep}
- {template: "{{ ((((((((((((((((((((((((((((((((((((((((((((((((((1", error: nest more than 48 deep}

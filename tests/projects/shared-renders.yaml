about: Hosts that share a render still make each of its calls once, and one whose answers differ gets its own result.
files:
  roster: |
    {% for name in 'abcdef' %}
    {{ name }}: {local: true, grains: {role: {{ 'db' if name == 'e' else 'web' }} }}
    {% endfor %}
  pillar/top.sls: "base: {'*': [site], d: [more]}"
  pillar/site.sls: 'users: {ann: {shell: sh}}'
  pillar/more.sls: 'users: {ann: {shell: zsh}}'
  states/defaults.yaml: 'seen: []'
  states/app.sls: |
    {% import_yaml 'defaults.yaml' as defaults %}
    {% do defaults.seen.append(grains.role) %}
    {% do salt['cmd.run']('echo first >>calls', cwd='$HERE') %}
    {% set shell = pillar.users.ann.shell %}
    {% do salt['cmd.run']('echo second >>calls', cwd='$HERE') %}
    {{ defaults.seen | join('+') }} {{ shell }}: test.nop
  states/count.sls: |
    n{{ salt['cmd.run']('echo x >>count; grep -c x count', cwd='$HERE') }}: test.nop
steps:
  - run: -b 1 '*' state.apply app
    expect:
      a: [web sh true]
      b: [web sh true]
      c: [web sh true]
      d: [web zsh true]
      e: [db sh true]
      f: [web sh true]
  - {shell: grep -c first calls; grep -c second calls, expect: ['6', '6']}
  - run: -b 1 -L a,b,c,d state.apply count
    expect: {a: [n1 true], b: [n2 true], c: [n3 true], d: [n4 true]}

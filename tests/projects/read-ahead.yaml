about: Reads that an earlier run made are asked together, with fresh answers; nothing that changes the host is guessed at.
files:
  master: |
    root_dir: .
    file_roots: {base: [states]}
    pillar_roots: {base: [pillar]}
    secret_pillar: [token]
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: 'token: very-secret-word'
  states/looks.sls: |
    {% for name in ['a', 'b', 'c', 'd'] %}
    {{ name }} {{ salt['file.file_exists']('$HERE/' ~ name) }}: test.nop
    {% endfor %}
  states/changes.sls: |
    {% set before = [salt['file.file_exists']('$HERE/x'), salt['file.file_exists']('$HERE/y')] %}
    {% if not before[0] %}{% do salt['cmd.run']('touch $HERE/y; echo once >>$HERE/calls') %}{% endif %}
    {{ before[1] }} {{ salt['file.file_exists']('$HERE/y') }}: test.nop
  states/late.txt: "{{ salt['file.file_exists']('$HERE/a') }} {{ salt['file.file_exists']('$HERE/first') }}"
  states/late.sls: |
    {% do salt['file.file_exists']('$HERE/a') %}
    {% for name in ['first', 'second'] %}
    $HERE/{{ name }}: {file.managed: [{source: 'salt://late.txt'}, {template: jinja}]}
    {% endfor %}
  states/links.sls: |
    {% if salt['file.is_link']('$HERE/link') or pillar.get('anyway') %}
    {{ salt['file.readlink']('$HERE/link') }}: test.nop
    {% else %}
    none: test.nop
    {% endif %}
  states/secret.sls: |
    {% for name in ['plain-name', pillar.token, 'other-name'] %}{% do salt['file.file_exists']('/' ~ name) %}{% endfor %}
steps:
  - run: --profile here state.apply looks
    expect: {here: [a False true, b False true, c False true, d False true]}
    contains: ['asked together, 4 times']
  - shell: touch b d
  - run: --profile here state.apply looks
    expect: {here: [a False true, b True true, c False true, d True true]}
    contains: ["asked together\n"]
  - {run: here state.apply changes, expect: {here: [False True true]}}
  - shell: rm y
  - {run: here state.apply changes, expect: {here: [False True true]}}
  - shell: rm y; touch x
  - {run: here state.apply changes, expect: {here: [False False true]}}
  - {shell: cat calls, expect: [once, once]}
  - run: here state.apply late
  - shell: rm first second
  - run: here state.apply late
  - {shell: grep . first second, expect: ['first:False False', 'second:False True']}
  # A guess that fails troubles no one, and a read that fails gives its own error.
  - shell: ln -s target link
  - {run: here state.apply links, expect: {here: [target true]}}
  - shell: rm link
  - {run: here state.apply links, expect: {here: [none true]}}
  - {run: "here state.apply links 'pillar={anyway: true}'", exit: 20, contains: [file.readlink]}
  - run: here state.apply secret
  - shell: find . -name here.facts -exec grep -aoE 'plain-name|very-secret-word' {} +
    expect: [plain-name]
  # The answers are recorded as any others.
  - run: --offline here state.show_low_sls looks
    contains: [b True, c False]
  # A function of the site's own is no longer known to be a read.
  - files:
      states/_modules/file.py: |
        def readlink(path):
            open('$HERE/guessed', 'w').close()
    run: here state.apply links
    expect: {here: [none true]}
  - {shell: test ! -e guessed}

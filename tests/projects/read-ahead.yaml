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
    {% if not before[0] %}{% do salt['cmd.run']('touch y; echo once >>calls', cwd='$HERE') %}{% endif %}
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
  states/waits.sls: |
    {% do salt['cmd.run_bg']('sleep 0.2; touch ready', cwd='$HERE', python_shell=True) %}
    {% for try in range(5000) %}
    {% if salt['file.file_exists']('$HERE/absent') or salt['file.file_exists']('$HERE/ready') %}
    seen: test.nop
    {% break %}
    {% endif %}
    {% endfor %}
  states/python.sls: |
    #!py
    def run():
        before = __salt__['file.file_exists']('$HERE/made')
        open('$HERE/made', 'w').close()
        __salt__['file.file_exists']('$HERE/other')
        return {f"{before} {__salt__['file.file_exists']('$HERE/made')}": 'test.nop'}
  states/blocks.sls: |
    {% if salt['file.file_exists']('$HERE/up') %}{% do salt['user.info']('no-such-user') %}{% endif %}
    done: test.nop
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
  - {run: here state.apply waits, expect: {here: [seen true]}}
  - {run: here state.apply python, expect: {here: [False True true]}}
  # A guess that never returns holds nothing up.
  - shell: |
      mkdir bin; printf '#!/bin/sh\ntest -e "$HOME/up" || while test -d "$HOME/bin"; do sleep 0.1; done\n' >bin/getent; chmod +x bin/getent
      touch up; PATH="$PWD/bin:$PATH" "$PROGRAM" here state.apply blocks
      rm up; PATH="$PWD/bin:$PATH" timeout 60 "$PROGRAM" here state.apply blocks && rm -r bin
    contains: [done]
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

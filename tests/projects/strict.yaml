about: Lint finds what a state would ask for in vain, and --strict stops for it, but not for what an earlier state mends.
files:
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: 'app: {password: x}'
  states/files/app.conf: "{% include 'files/part' %}"
  states/files/part: '{% if false %}{{ users }}{% endif %}'
  states/files/tree/good: fine
  states/files/tree/bad: '{{ 1 + }}'
  states/files/asks: "{{ salt['cmd.run']('true') }}{{ typo }}"
  states/files/late: "{{ salt['file.read']('$HERE/first') }} {{ accumulator.lines[0] if accumulator is defined }}"
  states/files/gathered: '{{ accumulator.lines[0] }}'
  states/files/after-call: "{{ salt['cmd.run']('echo a') }}\n{{ pillar['absent'] }}"
  states/files/worded: '# a mod, in words'
  states/faults.sls: |
    $HERE/h: {file.managed: [{source: 'salt://files/after-call'}, {template: jinja}]}
    $HERE/i: {file.managed: [{source: 'salt://files/worded'}, {template: jinja}, {mod: '0600'}]}
    $HERE/a: {file.managed: [{source: 'salt://files/ap.conf'}]}
    $HERE/b: {file.managed: [{contents_pillar: 'app:pasword'}]}
    $HERE/c: {file.recurse: [{source: 'salt://files/tree'}, {template: jinja}]}
    $HERE/d: {file.managed: [{source: 'salt://files/asks'}, {template: jinja}]}
    $HERE/e: {file.managed: [{contents: x}, {mdoe: '0600'}]}
    $HERE/f: {file.managed: [{source: 'salt://files/app.conf'}, {template: jinja}, {permissions: '0600'}]}
    salt://files/setup.sh: cmd.script
    $HERE/g: {archive.extracted: [{source: ['salt://one.tar', 'salt://two.tar']}]}
    nothing: {test.nop: [{requires: []}]}
  states/sound.sls: |
    $HERE/first: {file.managed: [{contents: 'salt://is only text'}]}
    $HERE/late: {file.managed: [{source: 'salt://files/late'}, {template: jinja}]}
    lines: {file.accumulated: [{filename: $HERE/gathered}, {text: one}, {require_in: [{file: $HERE/gathered}]}]}
    $HERE/gathered: {file.managed: [{source: 'salt://files/gathered'}, {template: jinja}]}
    $HERE/app: {file.managed: [{source: ['salt://files/none', 'salt://files/app.conf']}, {template: jinja}, {users: []}]}
    $HERE/fallback: {file.managed: [{source: ['salt://files/none', $HERE/first]}]}
  states/unrun.sls: |
    db: {postgres_database.present: [{template: template0}]}
    repo: {pkgrepo.managed: [{gpgkey: 'https://example.com/key'}]}
    ~newcomer/.profile: {file.managed: [{contents: x}]}
    rule: {test.nop: [{match: tcp}]}
    /etc/a: {file.replace: [{pattern: 'salt://old'}, {repl: 'salt://new'}]}
    /etc/b: {file.managed: [{source: /etc/template}, {template: jinja}, {users: []}]}
  states/held.sls: |
    $HERE/held: {file.managed: [{source: 'salt://files/app.conf'}, {template: jinja}, {gruop: root}, {unless: 'true'}]}
  states/steps.sls: 'step: {salt.state: [{tgt: here}, {sls: faults}]}'
steps:
  - run: here state.lint faults
    exit: 20
    contains:
      - "have no salt://files/ap.conf; did you mean 'files/app.conf'?"
      - Pillar app:pasword does not exist
      - files/tree/bad
      - "'typo' is undefined"
      - "'mdoe' is unknown and has no effect; did you mean 'mode'?"
      - "'permissions' is unknown and has no effect; did you mean 'mode'?"
      - have no salt://files/setup.sh
      - have no salt://two.tar
      - did you mean 'require'?
      - "'$HERE/h': files/after-call:2"
      - "'mod' is unknown"
    lacks: [found nothing]
  - {run: --strict here state.apply faults, exit: 20, contains: [no state was run, mdoe]}
  - {runner: --strict state.orchestrate steps, exit: 20, contains: [no state was run]}
  - shell: test ! -e e
  - {run: here state.lint sound, expect: {here: []}, contains: [found nothing to report for here, unless an earlier state mends]}
  - {run: here state.lint unrun, expect: {here: []}}
  - {run: --strict here state.apply sound, lacks: [users]}
  - {run: here state.apply held, contains: ["did you mean 'group'?"]}

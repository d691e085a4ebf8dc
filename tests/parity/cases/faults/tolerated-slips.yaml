about: What Salt passes over compiles, and a script takes its own pillar.
anywhere: true
files:
  pillar/top.sls: "base: {'*': [own]}"
  pillar/own.sls: '{kept: host, word: host}'
  states/say.sh: |
    echo {{ pillar.word }} {{ extra | default('none') }}
  states/slips.sls: |
    first: test.succeed_with_changes
    text:
      test.succeed_without_changes: [{require_in: first}, {watch_in: first}]
    gap:
      test.succeed_with_changes: [{unless: ['false', null]}]
    {{ opts['grains']['id'] }}: test.nop
    script:
      cmd.script: [{source: salt://say.sh}, {template: jinja}, {extra: given}]
steps:
  - run: host1 state.apply slips
  - run: "host1 cmd.script salt://say.sh template=jinja pillar='{word: own}'"
    contains: ['"own none"']

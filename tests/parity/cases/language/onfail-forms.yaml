about: onfail on states that a requisite failed, and cmd.run in a file template.
anywhere: true
files:
  states/t.j2: "{{ salt['cmd.run']('echo a | tr a b') }} {{ opts.saltenv }}\n"
  states/a.sls: |
    bad: test.fail_without_changes
    blocked: {test.nop: [{require: [bad]}]}
    h1: {test.succeed_with_changes: [{onfail: [blocked]}]}
    h1t: {test.succeed_with_changes: [{onfail: [{test: blocked}]}]}
    h2: {test.succeed_with_changes: [{onfail_any: [blocked]}]}
    h3: {test.succeed_with_changes: [{onfail_all: [blocked, bad]}]}
    n: {cmd.run: [{names: ['true;', 'false;']}]}
    h4: {test.succeed_with_changes: [{onfail: [n]}]}
    h5: {test.succeed_with_changes: [{onfail: [{cmd: n}]}]}
    h6: {test.succeed_with_changes: [{onfail_all: [{cmd: n}]}]}
    h7: {test.succeed_with_changes: [{onfail_any: [{cmd: n}]}]}
    h8: {test.succeed_with_changes: [{onfail: [{sls: b}]}]}
    h9: {test.succeed_with_changes: [{onchanges: [{cmd: n}]}]}
    h10: {test.succeed_with_changes: [{require_any: [{cmd: n}]}]}
    h11: {cmd.wait: [{name: echo w}, {watch_any: [{cmd: n}]}]}
    m: {cmd.run: [{names: ['false ;', 'true ;']}]}
    h12: {test.succeed_with_changes: [{onfail: [{cmd: m}]}]}
    ok: test.nop
    h13: {test.succeed_with_changes: [{onfail: [bad, ok]}]}
    h14: {test.succeed_with_changes: [{onfail: [ok, bad]}]}
    /tmp/t: {file.managed: [{source: 'salt://t.j2'}, {template: jinja}]}
    include: [b]
  states/b.sls: |
    b1: test.nop
    b2: test.fail_without_changes
steps:
  - run: host1 state.apply a
    comments: true
  - host: cat /tmp/t

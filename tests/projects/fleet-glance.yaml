about: A canary, -H with a target, and groups of hosts that differ only in what is not shown.
files:
  roster: |
    {% for n in range(1, 9) %}
    h{{ n }}: {local: true, grains: {number: {{ n }}}}
    {% endfor %}
  states/deploy.sls: |
    deploy: {cmd.run: [name: 'test ! -e broken-{{ grains.id }}', cwd: '$HERE']}
  states/quiet.sls: |
    {% for n in range(grains.number) %}
    quiet {{ grains.id }} {{ n }}: test.nop
    {% endfor %}
    banner: test.succeed_with_changes
steps:
  - {shell: touch broken-h1}
  - {run: "-b 1,25%,50% '*' state.apply deploy", exit: 20, contains: ['Not reached: h2, h3, h4, h5, h6, h7, h8', its canary failed]}
  - {shell: mv broken-h1 broken-h2}
  - {run: "-b 1,25%,50% '*' state.apply deploy", exit: 20, lacks: [Not reached]}
  - {run: "-b 1,25%,50% --failhard '*' state.apply deploy", exit: 20, contains: ['Not reached: h4, h5, h6, h7, h8']}
  - {shell: mv broken-h2 broken-h4}
  - {run: "-b 1,2 --failhard '*' state.apply deploy", exit: 20, contains: ['Not reached: h6, h7, h8']}
  - {run: "-b 1,,2 '*' test.ping", exit: 2, contains: ['1,10%,50%']}

  - {run: "-H 'h[12]'", expect: {$HERE/roster: {h1: h1, h2: h2}}}
  - {run: -H -G number:3, expect: {$HERE/roster: {h3: h3}}}
  - {shell: '"$PROGRAM" -H --update-roster root@192.0.2.7 >/dev/null; ! grep 192 roster'}
  - {run: "-H 'db*'", exit: 2, contains: [no host]}

  - shell: '"$PROGRAM" --out=grouped --state-verbose=False "*" state.apply quiet | grep "hosts):\|Succeeded\|Total states"'
    expect: ['h1, h2, h3, h4, h5, h6, h7, h8 (8 hosts):', 'Succeeded: 2 to 9 (changed=1)', 'Total states run:     2 to 9']
  - {shell: '"$PROGRAM" --out=markdown "*" state.apply quiet | grep -c "^### "', expect: ['1']}
  - {shell: '"$PROGRAM" --out=grouped "*" state.apply quiet | grep -c "^Summary"', expect: ['8']}
  - {shell: '"$PROGRAM" --out=grouped --state-output=terse_id "*" state.apply deploy | grep "^Summary"', contains: ['Summary for h4', '(7 hosts)']}

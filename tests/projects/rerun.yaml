about: A host counts as failed for --rerun until a real state run succeeds there.
files:
  roster: |
    a: {local: true}
    b: {local: true}
    dry: {local: true, minion_opts: {test: true}}
  states/deploy.sls: "deploy: {cmd.run: [name: 'test ! -e broken-{{ grains.id }}', cwd: '$HERE']}"
  states/steps.sls: 'step: {salt.state: [tgt: a, sls: deploy]}'
  left: |
    "$PROGRAM" --rerun failed -H --out=yaml | sed -n 's/^  \(.*\):.*/\1/p' | xargs echo :
steps:
  - {shell: touch broken-a broken-dry}
  - {run: "'*' state.apply deploy test=False", exit: 20}
  - {run: "'*' state.apply deploy test=True"}
  - {run: "'*' state.apply deploy mock=True"}
  - {run: "'*' state.test deploy"}
  - {run: "'*' test.ping"}
  - {run: "a -r true"}
  - {run: --rerun failed test.ping, expect: {a: true, dry: true}}
  - {shell: rm broken-*}
  # That host's own settings make this a dry run.
  - {run: dry state.apply deploy, expect: {dry: [deploy null +]}}
  - {shell: . ./left, expect: [': a dry']}
  - {runner: state.orchestrate steps test=True}
  - {shell: . ./left, expect: [': a dry']}
  - {runner: state.orchestrate steps}
  - {run: --rerun failed state.apply deploy test=False, expect: {dry: [deploy true +]}}
  - {shell: . ./left, expect: [':']}

  - {shell: touch broken-a}
  - {run: a state.apply deploy, exit: 20}
  - {shell: rm broken-a}
  - {runner: state.orchestrate steps}
  - {shell: . ./left, expect: [':']}

  # Of two hosts that could not be asked whether they match, only the one that does is run again.
  - files:
      pillar/top.sls: "base: {'*': [role]}"
      pillar/role.sls: "role: {{ grains.id }}{{ fault if salt['file.file_exists']('$HERE/fault') else '' }}"
      fault: ''
    run: -I role:a state.apply deploy
    exit: 20
  - {run: --rerun failed state.apply deploy, exit: 20, contains: ["whether the earlier run's target matches"], lacks: [_|-]}
  - {shell: rm fault}
  - {run: a test.ping}
  - {run: --rerun failed state.apply deploy, expect: {a: [deploy true +]}}
  - {shell: . ./left, expect: [':']}

  # Another function's failure counts until the next command, and a killed one leaves the hosts that it had not finished.
  - {run: b cmd.run false, exit: 20}
  - {shell: . ./left, expect: [': b']}
  - {run: a test.ping}
  - {shell: . ./left, expect: [':']}
  - shell: |
      "$PROGRAM" -b 1 '*' cmd.run template=jinja cwd="$HERE" '[ {{ grains.id }} = a ] || { touch begun; until [ -e go ]; do sleep 0.1; done; }' >out &
      until [ -e begun ]; do sleep 0.1; done
      kill -KILL $!; touch go
      . ./left
    expect: [': b dry']

  # The record of 38fafc9, which has no standings beside it.
  - shell: |
      rm .cache/brine/standings-*
      for record in .cache/brine/last-run-*.yaml; do
        printf 'version: 1\nfunction: state.apply\nfailed:\n- a\nunreachable:\n- b\nnot_reached: []\n' >"$record"
      done
  - {run: "'*' test.ping"}
  - {shell: . ./left, expect: [': a b']}
  - {run: --rerun unreachable test.ping, expect: {b: true}}
  - {run: --rerun failed dry test.ping, expect: {}, contains: ['outside the target or the roster: a, b']}

  # A long file is cut down to what counts, and a line that a full disk has torn costs no other.
  - shell: |
      for file in .cache/brine/standings-*; do
        yes '"CommandEnded"' | head -n 20000 | { echo; cat; printf '{"Host":["Sta'; } >>"$file"
      done
  - {run: b state.apply deploy}
  - {shell: cat .cache/brine/standings-*, expect: [brine standings 1, '{"Host":["States","a","Failed"]}']}
  - shell: for file in .cache/brine/standings-*; do echo brine standings 2 >"$file"; done
  - {run: --rerun failed test.ping, exit: 2, contains: [has version 2]}

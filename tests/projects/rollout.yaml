about: Batches, the failure budget, --subset, --rerun and grouped output.
files:
  roster: |
    {% for n in range(1, 7) %}
    h{{ n }}: {local: true, grains: {parity: {{ ['even', 'odd'][n % 2] }}}}
    {% endfor %}
    down: {local: true, thin_dir: /, ssh_pre_flight: fails.sh, grains: {parity: none}}
  fails.sh: exit 1
  states/deploy.sls: |
    deploy:
      cmd.run:
        - name: echo {{ grains.id }} >>log; test ! -e broken-{{ grains.id }}
        - cwd: $HERE
steps:
  - run: --rerun failed test.ping
    exit: 2
    contains: [no record]
  - shell: touch broken-h3 broken-h4
  - run: -b 2 --max-failures 1 'h*' state.apply deploy password=hunter2
    exit: 20
    contains: ['Not reached: h5, h6', '"_error": "not_reached"']
  - shell: sort log; rm log broken-*; cat .cache/brine/last-run-*.yaml
    expect: [h1, h2, h3, h4, 'version: 1', 'function: state.apply', 'failed:', '- h3', '- h4', 'unreachable: []', 'not_reached:', '- h5', '- h6']
  - run: --rerun failed state.apply deploy test=True
  - run: --rerun unreachable test.ping
  - run: --rerun failed -b 25% --batch-wait 0.01 state.apply deploy
    expect: {h3: [deploy true +], h4: [deploy true +], h5: [deploy true +], h6: [deploy true +]}
  - shell: cat log
    expect: [h3, h4, h5, h6]
  - run: --rerun failed '*' test.ping
    expect: {}
  - run: --pre-flight -L down test.ping
    exit: 20
  - run: --rerun unreachable '*' test.ping
    contains: ['"down"']
    lacks: [h1]
  - shell: '"$PROGRAM" --subset 2 --out=txt "h*" test.ping | wc -l'
    expect: ['2']
  - shell: '"$PROGRAM" --out=grouped "h*" grains.get parity'
    expect: ['h1, h3, h5 (3 hosts):', '    odd', 'h2, h4, h6 (3 hosts):', '    even']
  - run: -C 'G@parity:odd and not L@h1,h3' test.ping
    expect: {h5: true}
  - run: -P 'kernel:^lin' --max-procs 2 grains.get parity
    contains: [h1, h6]
  - run: --confirm h1 state.apply deploy
    exit: 2
    contains: [needs a terminal]
  - shell: |
      for record in .cache/brine/last-run-*.yaml; do echo 'version: 2' >"$record"; done
      "$PROGRAM" --rerun failed test.ping
    exit: 2
    contains: [has version 2]
  # A record of version 1 leaves bare the ids that Salt's YAML would read as other than text.
  - files:
      roster: "'no': {local: true}\n'1_000': {local: true}\nother: {local: true}\n"
    shell: |
      for record in .cache/brine/last-run-*.yaml; do
        printf 'version: 1\nfunction: state.apply\nfailed:\n- no\nunreachable:\n- 1_000\nnot_reached: []\n' >"$record"
      done
  - run: --rerun failed test.ping
    expect: {'no': true, '1_000': true}

about: --live shows the lines of the operator's own commands and each state's end, and nothing that is hidden or only looked up.
files:
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: "word: {{ salt['cmd.run']('echo of-pillar') }}"
  states/script.sh: "#!/bin/sh\necho of-a-script\n"
  states/app.sls: |
    # {{ salt['cmd.run']('echo of-a-template') }}
    shown: {cmd.run: [name: "echo one; printf 'a\\rb\\r\\n\\033[2Jc'", onlyif: echo of-a-condition]}
    script: {cmd.script: [source: 'salt://script.sh']}
    unlogged: {cmd.run: [name: echo of-no-log, no_log: true, use_vt: true]}
    hidden: {cmd.run: [name: echo of-hide-output, hide_output: true]}
    quiet: {cmd.run: [name: echo of-quiet, output_loglevel: quiet]}
    slot: {test.nop: [name: '__slot__:salt:cmd.run("echo of-a-slot")']}
    terminal: {cmd.run: [name: 'echo of-use-vt >&2; false', use_vt: true]}
  states/steps.sls: |
    open: {salt.function: [name: cmd.run, tgt: here, arg: [echo of-a-step]]}
    closed: {salt.function: [name: cmd.run, tgt: here, arg: [echo of-no-log], no_log: true]}
steps:
  - shell: |
      "$PROGRAM" --live here state.apply app 2>&1 >/dev/null | sed 's/, [0-9.]* s)/)/'
    expect:
      - here | one
      - here | a
      - here | b
      - here | \x1b[2Jc
      - 'here changed: shown (cmd.run)'
      - here | of-a-script
      - 'here changed: script (cmd.script)'
      - 'here changed: unlogged (cmd.run)'
      - 'here changed: hidden (cmd.run)'
      - 'here changed: quiet (cmd.run)'
      - 'here ok: slot (test.nop)'
      - here | of-use-vt
      - 'here failed: terminal (cmd.run)'
  - {shell: '"$PROGRAM" here state.apply app 2>&1 >/dev/null || true', expect: [here | of-use-vt]}
  - {shell: '"$PROGRAM" here cmd.run "echo asked" use_vt=True 2>&1 >/dev/null', expect: [here | asked]}
  - {shell: '"$PROGRAM-run" --live state.orchestrate steps >/dev/null', contains: [here | of-a-step, 'closed (salt.function'], lacks: [of-no-log]}
  - shell: |
      "$PROGRAM" --live --out=txt here -r 'echo early; until [ -e "$HERE/go" ]; do sleep 0.1; done; printf late' >out 2>live &
      until grep -q early live; do sleep 0.1; done
      touch go; wait; cat live out
    expect: [here | early, here | late, "here: {'retcode': 0, 'stdout': 'early\\nlate', 'stderr': ''}"]
  - {shell: '"$PROGRAM" --live here cmd.run "seq 20000" 2>&1 >/dev/null | sed -n "\$p;\$="', expect: [here | 20000, '20000']}
  - {shell: '"$PROGRAM" --live here cmd.run "seq 20000 | tr -d \\\\n" 2>&1 >/dev/null | wc -c', expect: ['8206']}
  # The command ends though nobody reads its lines.
  - shell: |
      "$PROGRAM" --live --out=quiet here cmd.run 'yes "$(seq -s " " 99)" | head -c 60000000; touch "$HERE/ended"' 2>&1 |
        { until [ -e ended ]; do sleep 0.1; done; grep -c 'left out [0-9]* lines' >count; }

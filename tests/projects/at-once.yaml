about: A second run sees the first, and a killed shim leaves no script and no free lock behind.
files:
  states/slow.sh: |
    cd "$HERE"; echo "$0" >script; echo 'secret {{ 6 * 7 }}' >/dev/null
    for try in $(seq 1200); do test -e go -o ! -e script && break; sleep 0.05; done; echo first >>order
  states/slow.sls: 'salt://slow.sh: {cmd.script: [{template: jinja}]}'
  states/quick.sls: 'echo second >>"$HERE/order": cmd.run'
  states/edits.sls: |
    {% for number in range(12) %}
    replace {{ number }}:
      file.replace: [{name: $HERE/shared}, {pattern: '^r{{ number }}$'}, {repl: r{{ number }}}, {append_if_not_found: true}, {parallel: true}]
    ini {{ number }}:
      ini.options_present: [{name: $HERE/shared.cfg}, {sections: {main: {k{{ number }}: v}}}, {parallel: true}]
    {% endfor %}
steps:
  - {run: here state.running, expect: {here: []}}
  - shell: |
      "$PROGRAM" here state.apply slow >/dev/null 2>&1 &
      for try in $(seq 1200); do test -s script && break; sleep 0.05; done
  - {run: here state.running, contains: [is running as PID]}
  - {run: here state.apply quick, exit: 20, contains: [in progress]}
  - shell: |
      kill -9 "$(awk '$1 == "shim" { print $2 }' .cache/*.lock)"; (sleep 1; touch go) >/dev/null 2>&1 &
  - {run: here state.apply quick queue=True, contains: ['"result": true']}
  - shell: cat order; for try in $(seq 100); do test -e "$(cat script)" || exit 0; sleep 0.05; done; exit 1
    expect: [first, second]
  - shell: touch shared shared.cfg; "$PROGRAM" here state.apply edits >/dev/null; grep -c r shared; grep -c '^k' shared.cfg
    expect: ['12', '12']

about: --run-timeout stops a command with all that it started, and spares the daemon of an earlier state.
salt: It has no such limit.
files:
  states/slow.sls: |
    daemon: {cmd.run: [{name: 'setsid sleep 900 >/dev/null 2>&1 &'}]}
    /srv/app.conf: {file.managed: [{contents: new}]}
    hangs: {cmd.run: [{name: "trap '' TERM; (setsid sleep 901 &); env -i sleep 902 & sleep 903"}]}
    later: {cmd.wait: [{name: touch /srv/later}, {watch: [{file: /srv/app.conf}]}]}
  states/_modules/slow.py: |
    import subprocess
    def hang():
        subprocess.run(["sleep", "905"])
steps:
  - run: --run-timeout 2 host1 state.apply slow
    exit: 20
    timeout: 20
    contains: [the time of --run-timeout was up, 'These states gave no result: later']
  - {host: &left "sleep 0.5; pgrep -a 'sleep|shim-|python' | cut -d' ' -f2-", expect: [sleep 900]}
  - {run: host1 state.journal, contains: ['"id": "later"']}
  - {run: --run-timeout 1 host1 test.sleep 60, exit: 20, timeout: 20, contains: ['"_error": "timeout"']}
  - {run: --run-timeout 2 host1 slow.hang, exit: 20, timeout: 20, contains: ['"_error": "timeout"']}
  - {shell: "$PROGRAM --run-timeout 1 host1 -r 'sleep 904 | cat'", exit: 20, timeout: 20, contains: [--run-timeout]}
  - {shell: "$PROGRAM --run-timeout 9 --out=txt host1 -r \"echo 'a  b'\"", contains: [a  b]}
  - {host: *left, expect: [sleep 900]}
  - {host: echo old >/srv/app.conf, exit: 0}
  - {run: --run-timeout 2 --undo-on-failure host1 state.apply slow, exit: 20, timeout: 20, contains: [was undone]}
  - {host: cat /srv/app.conf, expect: [old]}
  # A host that never answers.
  - {shell: ip link set v1 down, exit: 0}
  - {run: --run-timeout 1 host1 test.ping, exit: 20, timeout: 10, contains: [--run-timeout was up while connecting]}

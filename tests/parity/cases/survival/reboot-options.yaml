about: Reboots under onchanges and listen, only if required, as a function, through sudo with --wipe, and where they cannot work.
salt: It has no such state, and system.reboot does not wait.
lab: --systemd
files:
  roster: |
    host1: {host: 10.77.0.11, user: root, priv: /run/lab/key}
    sudoer: {host: 10.77.0.11, user: deploy, priv: /run/lab/key, sudo: true, tty: true}
    plain: {host: 10.77.0.11, user: deploy, priv: /run/lab/key}
  states/twice.sls: |
    change: test.succeed_with_changes
    same: test.nop
    not due: {system.rebooted: [{onchanges: [{test: same}]}]}
    due: {system.rebooted: [{onchanges: [{test: change}]}]}
    at the end: {system.rebooted: [{listen: [{test: change}]}]}
    note: {cmd.run: [{name: cat /proc/sys/kernel/random/boot_id >>/srv/boots}]}
  states/patch.sls: |
    reboot: {system.rebooted: [{only_if_required: true}]}
    later: {cmd.run: [{name: echo ran}]}
  states/nested.sls: |
    inner: {module.run: [{state.single: [system.rebooted, {name: x}]}]}
    waits: {module.run: [{system.reboot: [{wait: true}]}]}
  states/parallel.sls: |
    change: test.succeed_with_changes
    listens: {system.rebooted: [{parallel: true}, {listen: [{test: change}]}]}
steps:
  - {host: &note cat /proc/sys/kernel/random/boot_id >>/srv/boots, exit: 0}
  - {run: --wipe --guard 20 sudoer state.apply twice, contains: [listener_at the end, none of the onchanges reqs changed]}
  - {host: &count cat /proc/sys/kernel/random/boot_id >>/srv/boots; sort -u /srv/boots | wc -l, expect: ['3']}
  - {run: host1 state.apply patch, contains: [No reboot is required]}
  - {host: touch /run/reboot-required, exit: 0}
  # A reboot that the host refuses fails alone.
  - {run: plain state.apply patch, exit: 20, contains: ['"stdout": "ran"'], lacks: ['"rebooted"']}
  - {run: host1 state.apply patch, contains: ['"rebooted": true', '"stdout": "ran"']}
  - {run: host1 system.reboot wait=True, expect: {host1: true}}
  - {host: *count, expect: ['4']}
  - {run: host1 state.apply nested, exit: 20, contains: [put the state in the outer run, use the state system.rebooted]}
  - {run: host1 state.apply parallel, exit: 20, contains: [cannot run in parallel], lacks: ['"rebooted"']}
  - {host: *count, expect: ['4']}
  - {host: systemctl disable ssh, exit: 0}
  - {host: touch /run/reboot-required, exit: 0}
  - run: host1 state.single system.rebooted name=gone timeout=4
    exit: 20
    contains: [was not back from a reboot within 4s]

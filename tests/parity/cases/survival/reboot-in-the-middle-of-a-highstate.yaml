about: system.rebooted reboots in the middle of a highstate, which goes on with its requisites, variables and accumulators.
salt: It has no such state.
lab: --systemd
files:
  states/top.sls: "base: {'*': [kernel]}"
  states/motd: "{{ accumulator.lines | join(' ') }} {{ salt['file.file_exists']('/run/before') }}\n"
  states/kernel.sls: |
    variable: {environ.setenv: [{name: SITE}, {value: north}]}
    line: {file.accumulated: [{name: lines}, {filename: /etc/motd}, {text: kept}, {require_in: [{file: /etc/motd}]}]}
    /etc/kernel.conf: {file.managed: [{contents: "{{ pillar.get('v', 1) }}"}]}
    broken: test.fail_without_changes
    before: {cmd.run: [{name: touch /run/before; cat /proc/sys/kernel/random/boot_id >>/srv/boots}, {onchanges: [{file: /etc/kernel.conf}]}]}
    reboot: {system.rebooted: [{timeout: 60}, {watch: [{file: /etc/kernel.conf}]}]}
    after: {cmd.run: [{name: echo $SITE >>/srv/after; cat /proc/sys/kernel/random/boot_id >>/srv/boots}, {onchanges: [{system: reboot}]}]}
    /etc/motd: {file.managed: [{source: salt://motd}, {template: jinja}]}
    held back: {cmd.run: [{name: touch /srv/never}, {require: [{test: broken}]}]}
    listener: {cmd.wait: [{name: echo heard >>/srv/heard}, {listen: [{file: /etc/kernel.conf}]}]}
steps:
  - {run: host1 state.apply test=True, exit: 20, contains: [The host would be rebooted]}
  - shell: |
      $PROGRAM --out=json host1 state.apply >result || echo exit $?
      grep -o '"__id__": .*\|"result": .*' result | cut -d' ' -f2- | xargs -n2 | tr -d ,
    expect: [exit 20, true variable, true line, true /etc/kernel.conf, false broken, true before, true reboot, true after, true /etc/motd,
      false held back, true listener, true listener_listener]
  - {shell: "grep -c 'was rebooted, and was back after' result", expect: ['1']}
  - host: sort -u /srv/boots | wc -l; cat /srv/after /srv/heard /etc/motd; test ! -e /srv/never
    expect: ['2', north, heard, kept False]
  # Nothing changed, so nothing reboots or is owed.
  - {run: host1 state.apply, exit: 20, contains: [Nothing that it watches has changed], lacks: [owed]}
  - {host: wc -l </srv/boots, expect: ['2']}
  # One undo reaches both sides of the reboot.
  - {run: host1 state.undo, contains: ['except for: listener, after, reboot, before']}
  - {host: test ! -e /etc/kernel.conf && ! grep kept /etc/motd, exit: 0}

about: The guard undoes a run that cut the network or sudo, with the controller or the shim killed, and says so where it can.
salt: It has no guard.
lab: --systemd
files:
  roster: |
    host1: {host: 10.77.0.11, user: root, priv: /run/lab/key}
    sudoer: {host: 10.77.0.11, user: deploy, priv: /run/lab/key, sudo: true}
  states/cut.sls: |
    cut: service.running
  states/sudo.sls: |
    /etc/sudoers.d/zz: {file.managed: [{contents: 'deploy ALL=(ALL) !ALL'}, {mode: 440}]}
    note: {cmd.run: [{name: 'true'}]}
  states/slow.sls: |
    /srv/app.conf: {file.managed: [{contents: new}]}
    slow: {cmd.run: [{name: touch /srv/began; sleep 1}]}
  states/dies.sls: |
    /srv/app.conf: {file.managed: [{contents: new}]}
    dies: {cmd.run: [{name: kill -KILL $PPID}]}
  states/by-command.sls: |
    /etc/ssh/sshd_config.d/0.conf: {file.managed: [{contents: DenyUsers deploy}]}
    systemctl reload ssh; sleep 0.5: {cmd.run: [{onchanges: [/etc/ssh/sshd_config.d/0.conf]}]}
steps:
  - host: |
      printf '[Service]\nType=oneshot\nRemainAfterExit=yes\nExecStart=ip link set eth0 down\nExecStop=ip link set eth0 up\n' >/etc/systemd/system/cut.service
      echo old >/srv/app.conf
    exit: 0
  - {run: --guard 2 --keepalive-interval 1 host1 state.apply cut, exit: 20, contains: [The host undid the run by itself, Service stopped]}
  - run: --guard 2 --wipe sudoer state.apply sudo
    exit: 20
    contains: ['could not reverse what these states change: note', The host undid the run by itself, cannot use sudo, '"/etc/sudoers.d/zz": "removed"']
  - {host: "sleep 0.5; ! ls -d /etc/sudoers.d/zz /var/lib/brine 2>&1 | grep -v 'No such'", exit: 0}
  - shell: |
      $PROGRAM --guard 2 host1 state.apply slow >/dev/null 2>&1 &
      timeout 60 sh -c "until [ -e /run/lab/hosts/host1/root/srv/began ]; do sleep 0.1; done"
      kill -KILL $!; cat /run/lab/hosts/host1/root/srv/app.conf
    expect: [new]
  - {host: "timeout 20 sh -c 'until grep -q old /srv/app.conf; do sleep 0.1; done'", exit: 0}
  - {run: --undo-on-failure host1 state.apply dies, exit: 20, contains: [The host undid the run by itself, as the run was cut off]}
  - {host: cat /srv/app.conf, expect: [old]}
  # A run that is confirmed stays, and its watcher ends.
  - {run: --guard 1 host1 state.apply slow, exit: 0}
  - {host: "sleep 2; cat /srv/app.conf; ! pgrep -f '^brine-guard'", expect: [new]}
  # No undo runs a command, and the result does not hide that the lockout stays.
  - {run: --guard 1 sudoer state.apply by-command, exit: 20, contains: [The host undid the run by itself, brine still cannot get in]}

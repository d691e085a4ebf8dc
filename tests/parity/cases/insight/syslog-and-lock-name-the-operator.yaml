about: A run that changes a host leaves one line in its syslog, and a refused run is told who holds the lock.
salt: It logs nothing there, and names only a process.
lab: --systemd
files:
  states/app.sls: |
    /srv/one: file.managed
    /srv/two: file.managed
  states/slow.sls: |
    touch /srv/begun; until test -e /srv/go; do sleep 0.1; done: cmd.run
steps:
  - shell: |
      export SUDO_USER=alice
      $PROGRAM --jid 1 host1 state.apply app test=True
      $PROGRAM --jid 2 host1 state.apply app
      $PROGRAM --jid 3 host1 state.apply app
      $PROGRAM --jid 4 host1 test.ping
      $PROGRAM --jid 5 host1 cmd.run 'echo an-argument'
      $PROGRAM --jid 6 host1 state.undo
    exit: 0
  - host: journalctl --sync; journalctl -q -t brine -o cat | sed 's/@[^,]*//'
    expect:
      - 'sudo_alice, jid 2: a state run ended with 2 changed and 0 failed of 2'
      - 'sudo_alice, jid 5: calls cmd.run'
      - 'sudo_alice, jid 6: undid a state run'
  - shell: |
      SUDO_USER=bob $PROGRAM --jid 7 host1 state.apply slow >/dev/null &
      timeout 120 sh -c 'until test -e /run/lab/hosts/host1/root/srv/begun; do sleep 0.1; done'
      $PROGRAM host1 state.apply app || touch /run/lab/hosts/host1/root/srv/go
      wait
    contains: [is in progress, sudo_bob@, 'jid 7, since 2']

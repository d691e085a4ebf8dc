about: SIGHUP lets the running state finish and starts no other, except under nohup.
salt: It ends at once, and the run goes on.
files:
  states/slow.sls: |
    slow: {cmd.run: [{name: touch /srv/began; sleep 1.5}]}
    later: {cmd.run: [{name: echo ran >>/srv/later}]}
  hang-up: |
    srv=/run/lab/hosts/host1/root/srv; rm -f $srv/began
    "$@" host1 state.apply slow >result 2>&1 &
    timeout 60 sh -c "until [ -e $srv/began ]; do sleep 0.1; done"
    kill -HUP $!; sleep 0.1; kill -HUP $!; wait $!; echo $?
steps:
  - {shell: env --default-signal=HUP bash hang-up $PROGRAM; grep -c 'interrupted after 1 of 2' result, expect: ['130', '1']}
  - {host: test ! -e /srv/later, exit: 0}
  - {shell: bash hang-up nohup $PROGRAM, expect: ['0']}
  - {host: cat /srv/later, expect: [ran]}

about: salt.wait_for_event waits for the hosts that an earlier step rebooted, and for no boot twice.
salt: salt-ssh hosts send no events.
lab: --systemd --hosts 2
files:
  states/orch.sls: |
    reboot: {salt.function: [{name: cmd.run}, {tgt: '*'}, {arg: ['touch /run/old; systemd-run --on-active=1 --timer-property=AccuracySec=1ms reboot']}]}
    wait: {salt.wait_for_event: [{name: 'salt/minion/*/start'}, {id_list: [host1, host2]}, {timeout: 60}]}
    check: {salt.function: [{name: cmd.run}, {tgt: '*'}, {arg: ['test ! -e /run/old']}]}
    again: {salt.wait_for_event: [{name: 'salt/minion/*/start'}, {id_list: [host1]}, {timeout: 1}]}
    other: {salt.wait_for_event: [{name: my/event}, {id_list: [host1]}]}
steps:
  - shell: $PROGRAM-run --out=json state.orchestrate orch test=True
    exit: 20
    contains: ["Orchestration would wait for event 'salt/minion/*/start'", can wait only for]
  - shell: $PROGRAM-run --out=json state.orchestrate orch >result || true; grep -o '"result":.*' result | tr -d ', '
    expect: ['"result":true', '"result":true', '"result":true', '"result":false', '"result":false']
  - {shell: cat result, contains: [minions_seen, All events seen, 'Timeout value reached.\nhost1']}
  - files: {states/now.sls: "{{ raise(salt['saltutil.wait_for_boot'](['host1'], timeout=0).host1) }}"}
    shell: $PROGRAM-run state.orchestrate now
    exit: 20
    contains: [it has not gone down]

files:
  states/script.sh: "#!/bin/sh\necho \"$1\" >/srv/t/script\n"
  pillar/top.sls: "base: {'*': [app]}"
  pillar/app.sls: "app: 1"
setup: mkdir /srv/t
exempt:
  test.fail_with_changes: It fails by definition.
  test.fail_without_changes: It fails by definition.
  salt.state: It runs on the controller; see tests/projects/orchestration.yaml.
  salt.function: As salt.state.
  salt.runner: As salt.state.
  salt.wait_for_event: It runs on the controller; see tests/parity/cases/survival.
  system.rebooted: It ends the host that the rules watch; see tests/parity/cases/survival.
  http.query: It changes nothing, and is pending in test mode; see tests/parity/cases/functions/waiting-states.yaml.
  http.wait_for_successful_query: As http.query.
  loop.until_no_eval: As http.query.
rows:
  - {state: saltutil.sync_all, args: {}, acts: never}
  - {state: saltutil.sync_modules, args: {}, acts: never}
  - {state: saltutil.sync_states, args: {}, acts: never}
  - {state: saltutil.sync_grains, args: {}, acts: never}
  - {state: saltutil.sync_utils, args: {}, acts: never}
  - {state: event.send, args: {name: a/tag}, acts: always}
  - {state: event.wait, args: {name: a/tag}, acts: never}
  - {state: event.watch, args: {name: a/tag}, acts: never}
  - {state: cmd.run, args: {name: date >>/srv/t/log}, acts: always, verify: test -s /srv/t/log}
  - {state: cmd.run, args: {name: touch /srv/t/once, creates: /srv/t/once}, drift: rm /srv/t/once}
  - {state: cmd.script, args: {name: 'salt://script.sh', args: word, unless: grep -q word /srv/t/script}, drift: echo >/srv/t/script}
  - {state: cmd.wait, args: {name: touch /srv/t/never}, acts: never}
  - {state: cmd.watch, args: {name: touch /srv/t/never}, acts: never}
  - {state: cmd.wait_script, args: {name: 'salt://script.sh'}, acts: never}
  - {state: module.run, args: {file.touch: [/srv/t/touched]}, acts: always, verify: test -f /srv/t/touched}
  - {state: module.wait, args: {file.touch: [/srv/t/never]}, acts: never}
  - {state: module.watch, args: {file.touch: [/srv/t/never]}, acts: never}
  - {state: test.nop, args: {}, acts: never}
  - {state: test.succeed_without_changes, args: {}, acts: never}
  - {state: test.succeed_with_changes, args: {}, acts: always}
  - {state: test.configurable_test_state, args: {changes: false}, acts: never}
  - {state: test.show_notification, args: {text: hello}, acts: never}
  - {state: test.check_pillar, args: {integer: app}, acts: never}

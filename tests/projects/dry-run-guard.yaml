about: A dry run that was asked for is never real, whichever way the call comes in.
files:
  states/mark.sls: '$HERE/mark: file.touch'
  states/top.sls: "base: {'*': [mark, other]}"
  states/other.sls: 'other: test.succeed_with_changes'
  states/step.sls: |
    step: {salt.function: [{name: cmd.run}, {tgt: here}, {arg: [touch $HERE/mark]}, {kwarg: {test: true}}]}
  states/orchestration.sls: 'step: {salt.state: [{tgt: here}, {sls: mark}]}'
  states/through_module.sls: |
    new: {module.run: [{cmd.run: [touch $HERE/mark, {test: true}]}]}
    old: {module.run: [{name: cmd.run}, {cmd: touch $HERE/mark}, {test: true}]}
  states/own_argument.sls: '$HERE/mark: {file.touch: [{test: true}]}'
  states/say.sh: echo value {{ test }}
  states/variable.sls: "salt://say.sh: {cmd.script: [{template: jinja}, {test: 'on'}]}"
  states/escape.sls: "{% do salt['state.apply']('mark', test=false) %}"
steps:
  - {run: here state.apply mark test=, exit: 20, contains: ["'test' is empty"]}
  - {run: here state.apply mark Test=True, exit: 20, contains: ["did you mean 'test'"]}
  - {run: here state.apply mark tset=True, exit: 20, contains: ["did you mean 'test'"]}
  - {run: here state.apply mark dry-run=True, exit: 20, contains: [test]}
  - {run: here state.apply mark noop=yes, exit: 20, contains: [test]}
  - {run: here state.apply mark test:True, exit: 20, contains: [write test=True]}
  - {run: here state.apply mark test=Ture, contains: ['"result": null']}
  - {run: here state.highstate check=True, exit: 20, contains: [test]}
  - {run: here state.single file.touch "$HERE/mark" dryrun=True, exit: 20, contains: [test]}
  - {run: here state.single cmd.run "touch $HERE/mark" TEST=1, exit: 20, contains: [test]}
  - {run: here state.single cmd.run "touch $HERE/mark" test=, exit: 20, contains: [empty]}
  - {run: 'here state.low "{state: file, fun: touch, name: $HERE/mark, dryrun: true}"', exit: 20, contains: [test]}
  - {run: here file.touch "$HERE/mark" test=True, exit: 20, contains: [nothing was done]}
  - {run: here cmd.run "touch $HERE/mark" test=True, exit: 20, contains: [nothing was done]}
  - {run: here cmd.run "touch $HERE/mark" dry_run=True, exit: 20, contains: [nothing was done]}
  - {run: here cmd.run "touch $HERE/mark" dry_run=Ture, exit: 20, contains: [nothing was done]}
  - {run: here cmd.run "touch $HERE/mark" chek=True, exit: 20, contains: [nothing was done]}
  - {run: here state.apply mark mock=, exit: 20, contains: [empty]}
  - {run: here -r "touch $HERE/mark" test=, exit: 2, contains: [no dry run]}
  - {run: here match.grain test:true, expect: {here: false}}
  - {run: here test.echo test:1, expect: {here: 'test:1'}}
  - {run: here state.apply variable, contains: ['"value on"']}
  - {run: here -r touch $HERE/mark test=True, exit: 2, contains: [no dry run]}
  - {run: here state.apply mark --dry-run, exit: 2, contains: [test=True]}
  - {run: --check here state.apply mark, exit: 2, contains: [test=True]}
  - {runner: salt.cmd cmd.run "touch $HERE/mark" test=True, exit: 20, contains: [nothing was done]}
  - {runner: queue.insert q item test=True, exit: 20, contains: [nothing was done]}
  - {runner: state.orchestrate orchestration dryrun=True, exit: 20, contains: [test]}
  - {runner: state.orchestrate orchestration --dry-run, exit: 2, contains: [test=True]}
  - {runner: state.orchestrate step, exit: 20, contains: [nothing was done]}
  - {run: here state.apply through_module, exit: 20, expect: {here: [new false, old false]}}
  - {run: here state.apply own_argument, exit: 20, contains: [nothing was done]}
  - {run: here state.apply escape test=True}
  - {run: here state.apply mock=True, contains: ['Not called, mocked']}
  - shell: test ! -e mark
  - {run: here state.apply whitelist=other, expect: {here: [other true +]}}
  - {run: here state.apply whitelist=none, exit: 20, contains: [whitelist]}
  - shell: test ! -e mark
  - {run: here cmd.run "touch '$HERE/mark'" test=False, expect: {here: ''}}
  - shell: test -e mark

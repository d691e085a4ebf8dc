about: A reaction that was earned and never ran is carried out by the next run that holds its state, once.
files:
  states/app.sls: |
    conf: {file.managed: [{name: $HERE/conf}, {contents: "{{ pillar.get('v', 1) }}"}]}
    gate: {test.configurable_test_state: [{changes: false}, {result: {{ pillar.get('open', true) }}}, {failhard: {{ pillar.get('hard', false) }}}]}
    watches: {cmd.wait: [{name: echo watch >>log}, {cwd: $HERE}, {watch: [conf]}, {require: [gate]}]}
    follows: {cmd.run: [{name: echo onchanges >>log}, {cwd: $HERE}, {onchanges: [conf]}, {require: [gate]}]}
  states/dies.sls: |
    conf: {file.managed: [{name: $HERE/other}, {contents: x}]}
    listens: {cmd.wait: [{name: echo listen >>log}, {cwd: $HERE}, {listen: [conf]}]}
    dies: {cmd.run: [{name: touch died; kill -KILL $PPID}, {cwd: $HERE}, {creates: $HERE/died}]}
  states/never.sls: |
    fails: {cmd.run: [{name: 'false'}]}
    after failure: {cmd.run: [{name: 'true'}, {onchanges: [fails]}]}
    quiet: {cmd.run: [{name: echo changed=no}, {stateful: true}]}
    after quiet: {cmd.wait: [{name: 'true'}, {watch: [quiet]}]}
    change: test.succeed_with_changes
    held: {cmd.wait: [{name: 'true'}, {watch: [change]}, {unless: 'true'}]}
    ran and failed: {cmd.run: [{name: 'false'}, {onchanges: [change]}]}
  states/unstarted.sls: |
    conf: {file.managed: [{name: $HERE/third}, {contents: x}]}
    nested: {module.run: [{state.sls_id: [{id_: elsewhere}, {mods: unstarted}]}, {onchanges: [conf]}]}
    elsewhere: {cmd.run: [{name: echo ran >>log}, {cwd: $HERE/later}, {onchanges: [conf]}]}
steps:
  - {run: "here state.apply app pillar='{open: false}'", exit: 20}
  - {run: "here state.apply app pillar='{open: false}'", exit: 20}
  - {run: here state.journal, contains: ['"id": "watches"', '"reaction": "onchanges"', '"changed": "conf"']}
  - {run: here state.apply app test=True, contains: ['"result": null', Its watch was owed, Its onchanges was owed]}
  - {run: --no-journal here state.apply app, lacks: [owed]}
  - shell: test ! -e log
  - {run: here state.apply app, contains: ["in which 'conf' changed"]}
  - {run: here state.apply app, lacks: [owed]}
  - {run: "here state.apply app pillar='{v: 2, open: false, hard: true}'", exit: 20}
  - {run: "here state.apply app pillar='{v: 2}'", contains: [Its watch was owed]}
  - {run: here state.apply dies, exit: 20, contains: [killed by SIGKILL]}
  - {run: here state.apply dies, contains: [Its listen was owed]}
  - shell: test "$(xargs <log)" = 'watch onchanges watch onchanges listen'
  # An undo takes back what the change had earned.
  - {run: "here state.apply app pillar='{v: 3, open: false}'", exit: 20}
  - {run: here state.undo}
  # An undo earns a reaction too, from a command that has reacted to what it restores.
  - {run: "here state.apply app pillar='{v: 4}'", lacks: [owed]}
  - {run: here state.undo, contains: [has it react again]}
  - {run: "here state.apply app pillar='{v: 2}'", contains: ["in which 'state.undo' changed"]}
  - {run: here state.apply never, exit: 20}
  - {run: here state.journal, contains: ['"owed": []']}
  # A command that could not be started has not run, and a nested run leaves the outer one's reactions to it.
  - {run: here state.apply unstarted, exit: 20}
  - shell: mkdir later
  - {run: here state.apply unstarted, contains: [Its onchanges was owed]}
  - shell: test "$(cat later/log)" = ran

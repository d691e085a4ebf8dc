about: --detailed-exitcode tells a change from a check, also in an orchestration.
files:
  states/checks.sls: |
    alive: {loop.until_no_eval: [{name: test.ping}, {expected: true}]}
    touch rolled-back: {cmd.run: [{cwd: $HERE}, {onfail: [alive]}]}
    touch told: {cmd.run: [{cwd: $HERE}, {onchanges: [touch rolled-back]}]}
    wait: {module.run: [{test.sleep: [0]}]}
    VARIABLE: {environ.setenv: [{value: x}]}
    look: {module.run: [{file.file_exists: [$HERE/roster]}]}
  states/app.sls: '$HERE/app: file.managed'
  states/post.sls: "http://127.0.0.1:9/drain: {http.query: [{method: POST}, {status: 200}]}"
  states/broken.sls: '{one: test.succeed_with_changes, two: test.fail_without_changes}'
  states/steps.sls: |
    checks: {salt.state: [{tgt: here}, {sls: [checks, app]}]}
    test.ping: {salt.function: [{tgt: here}]}
steps:
  - run: --detailed-exitcode here state.apply checks test=True
  - run: --detailed-exitcode here state.apply checks
  - {run: --detailed-exitcode here state.apply post test=True, exit: 10}
  - {run: --detailed-exitcode here state.apply broken, exit: 20}
  - {run: --detailed-exitcode --save-plan a.plan here state.apply app, exit: 10}
  - {runner: --detailed-exitcode state.orchestrate steps test=True, exit: 10}
  - {runner: --detailed-exitcode state.orchestrate steps, exit: 10}
  - runner: --detailed-exitcode state.orchestrate steps test=True
  - runner: --detailed-exitcode state.orchestrate steps
  - {run: --detailed-exitcode here state.undo test=True, exit: 10}
  - run: --detailed-exitcode here test.ping

about: A failure among a custom state's parts fails the run, and an orchestration may sync custom code.
salt: salt-ssh lists each part as a state, and has no runners.
files:
  states/_states/parts.py: |
    def done(name):
        part = {'result': False, 'changes': {}, 'comment': 'the second part broke', 'low': {}}
        return {'name': name, 'result': True, 'changes': {}, 'comment': 'ran', 'sub_state_run': [part]}
  states/sync.sls: 'saltutil.sync_all: salt.runner'
steps:
  - run: host1 state.single parts.done all
    exit: 20
    contains: ['ran\nthe second part broke']
  - shell: $PROGRAM-run state.orchestrate sync
    exit: 0

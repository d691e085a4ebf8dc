about: Events reach reactors in both argument styles with the sender's true id; failures and endless chains are reported.
files:
  master.d/reactor.conf: |
    beacons: {load: []}
    reactor:
      - 'app/*': [salt://react/new.sls, $HERE/states/react/ol*.sls]
      - 'salt/state_result/[0-9]*/here/quiet': salt://react/result.sls
      - 'salt/job/*/ret/*': salt://react/loop.sls
      - loop: salt://react/loop.sls
      - bad: [salt://react/bad.sls, salt://react/absent.sls]
  states/react/new.sls: |
    new:
      local.file.write:
        - tgt: {{ data['id'] }}
        - args: [$HERE/new, {{ (data['id'] ~ ' ' ~ data['data']['word']) | json }}]
  states/react/old.sls: |
    old:
      local.cmd.run: [{tgt: 'here,'}, {tgt_type: list}, {arg: ['echo {{ tag }} >>old']}, {kwarg: {cwd: $HERE}}]
    queued in the new style:
      runner.queue.insert_runner:
        - args: [{fun: state.orchestrate}, {args: [a]}, {queue: q}]
    queued in the old style:
      runner.queue.insert_runner: [{fun: state.orchestrate}, {args: [b]}, {queue: q}]
  states/react/result.sls: |
    note: {runner.queue.insert: [{arg: [results, {{ data['data']['ret']['result'] }}]}]}
  states/react/loop.sls: |
    again: {local.event.send: [{tgt: here}, {arg: [loop]}]}
  states/react/bad.sls: |
    fails: {local.cmd.run: [{tgt: here}, {arg: [echo oh no; exit 1]}]}
    stray: {local.state.apply: [{tgt: here}, {args: [{test: true}]}, {ret: smtp}]}
  states/announce.sls: |
    app/state: {event.send: [{data: {word: state}}]}
    quiet: {test.nop: [{fire_event: true}]}
    app/asleep: {event.wait: [{watch: [quiet]}]}
steps:
  - run: here state.apply announce test=True
    contains: [beacons need an agent, "the reactor on 'salt/job/*/ret/*' waits for an event of a Salt master"]
  - shell: test ! -e old
  - run: here event.send app/cli "word='{{ 6 * 7 }}'" id=impostor
    expect: {here: true}
  - shell: cat new
    expect: ['here {{ 6 * 7 }}']
  - runner: queue.pop q all
    expect: [{fun: state.orchestrate, args: [a], kwargs: {}}, {fun: state.orchestrate, args: [b], kwargs: {}}]
  - run: here state.apply announce
    expect: {here: [app/state true +, quiet true, app/asleep true]}
  - shell: cat old new; "$PROGRAM-run" -l quiet queue.list_items results
    expect: [app/cli, app/state, here state, '- True']
  - run: here event.send loop
    exit: 20
    contains: [more than 10 times]
  - run: here event.send bad
    exit: 20
    expect: {here: true}
    contains: ['bad.sls for bad: fails: here: oh no', a local reaction has no 'ret', 'absent.sls for bad: there is no such file']
  - run: here event.send app/x word=__slot__:salt:test.ping
    exit: 20
    contains: [must not hold a __slot__]
  - run: "here event.fire_master '{word: plain}' app/raw"
    expect: {here: true}
  - shell: cat new
    expect: [here plain]
  - runner: "event.send quiet/tag '{word: runner}'"
    expect: true

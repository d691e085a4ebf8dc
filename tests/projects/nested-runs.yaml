about: A run within a run shares its lock, a second run is refused by name, and Ctrl-C lets the running state finish.
files:
  states/outer.sls: |
    outer:
      module.run:
        - state.apply: [inner]
  states/inner.sls: 'inner: test.succeed_with_changes'
  states/endless.sls: |
    again: {module.run: [{state.apply: [endless]}]}
  states/slow.sls: |
    first: {cmd.run: [{name: touch started; until test -e go; do sleep 0.05; done; touch finished}, {cwd: $HERE}]}
    second: {file.touch: [{name: $HERE/second}]}
steps:
  - run: here state.apply outer
    expect: {here: [outer true +]}
  - run: here state.apply endless
    exit: 20
    contains: [nest more than]
  - run: here state.single module.run state.sls mods=absent
    exit: 20
    contains: [No matching sls]
  - shell: |
      "$PROGRAM" --out=json here state.apply slow >result 2>said &
      until test -e started; do sleep 0.05; done
      "$PROGRAM" --wipe here state.apply inner | grep -c "another state run for 'here' is in progress"
      kill -TERM $!
      until grep -q Interrupted said; do sleep 0.05; done
      sleep 0.3; touch go
      wait $! || echo $?
      ls finished; test ! -e second
      grep -o 'interrupted after 1 of 2 states' result
    expect: ['1', '130', finished, interrupted after 1 of 2 states]

about: The test, cmd and environ functions.
anywhere: true
files:
  states/exit.sh: |
    exit $1
  states/calls.sls: |
    {% for call in [
      {'test.arg_repr': [1, 'two']},
      {'test.arg_type': [1, 'two', 3.5, [4]]},
      {'test.kwarg': [{'one': 1}]},
      {'test.outputter': [[1, 2]]},
      {'test.sleep': [0.01]},
      {'cmd.exec_code': ['sh', 'echo "$1 from code"', {'args': 'hello'}]},
      {'cmd.exec_code_all': ['sh', 'echo out; echo err >&2']},
      {'cmd.which_bin': [['no-such-program', '/bin/sh']]},
      {'environ.setenv': [{'environ': {'FIRST': 'one', 'SECOND': 'two'}}]},
      {'environ.get': ['FIRST']},
      {'cmd.run_stdout': ['printenv SECOND']},
    ] %}
    {{ loop.index }} {{ call | first }}:
      module.run: [{{ call | json }}]
    {% endfor %}
  states/shapes.sls: |
    shapes:
      test.configurable_test_state:
        - changes: false
        - comment: >-
            {{ salt['test.collatz'](6)[0] | map('int') | list }} {{ salt['test.fib'](10)[0] }}
            {{ '/bin/sh' in salt['cmd.shells']() }} {{ 'PATH' in salt['environ.items']() }}
            {{ salt['cmd.run_bg']('touch /srv/behind').pid > 1 }}
steps:
  - run: host1 state.apply calls
  - run: host1 state.apply shapes
    comments: true
  - host: for try in $(seq 50); do ls /srv/behind 2>/dev/null && break; sleep 0.1; done
  - run: host1 test.version
    expect: {host1: '3008.4'}
  - run: host1 test.exception 'it broke'
    exit: nonzero
    contains: [it broke]
  - run: host1 test.retcode 7
    exit: nonzero
    contains: ['true']
  - {run: "host1 test.cross_test test.echo '[across]'", expect: {host1: across}}
  - {run: host1 test.rand_sleep 0, expect: {host1: true}}
  - {run: host1 cmd.script_retcode salt://exit.sh 0, expect: {host1: 0}}
  - {run: host1 cmd.script_retcode salt://exit.sh 3, exit: 20, contains: ['3']}
  - {run: host1 environ.get MISSING fallback, expect: {host1: fallback}}
  - {run: host1 environ.has_value PATH, expect: {host1: true}}
  - {run: host1 dig.check_ip 192.0.2.0/24, expect: {host1: true}}
salt: It has no dig functions without dig.

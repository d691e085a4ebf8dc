about: A reaction that is owed waits for a state that has failed, also where a reboot lies between the two.
salt: It has no such state, and owes nothing.
lab: --systemd
files:
  states/app.sls: |
    conf: {file.managed: [{name: /srv/conf}, {source: "salt://{{ pillar.get('source', 'conf') }}"}]}
    {% if pillar.get('reboot') %}
    reboot: system.rebooted
    {% endif %}
    gate: {test.configurable_test_state: [{changes: false}, {result: {{ pillar.get('open', true) }}}]}
    follows: {cmd.run: [{name: echo onchanges >>/srv/log}, {onchanges: [conf]}, {require: [gate]}]}
  states/conf: "setting\n"
steps:
  - {run: "host1 state.apply app pillar='{open: false}'", exit: 20}
  - {run: "host1 state.apply app pillar='{source: missing, reboot: true}'", exit: 20, contains: ['"rebooted": true'], lacks: [was owed]}
  - {host: test ! -e /srv/log, exit: 0}
  - {run: host1 state.apply app, contains: [Its onchanges was owed]}
  - {host: cat /srv/log, expect: [onchanges]}

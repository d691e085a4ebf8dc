about: Functions that the controller answers from settings, pillar and its own tables.
files:
  roster: 'here: {local: true, minion_opts: {shop.port: 80, shop.host: front}}'
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: '{role: web-front, tier: 2}'
  states/top.sls: "base: {'*': [two]}"
  states/two.sls: '{first: test.nop, second: test.nop}'
  states/logs.sls: |
    {% do salt['log.error']('an error line') %}{% do salt['log.info']('an info line') %}
    {{ salt['pillar.file_exists']('site.sls') }} {{ salt['pillar.file_exists']('other.sls') }}: test.nop
steps:
  - {run: here config.dot_vals shop, expect: {here: {shop.port: 80, shop.host: front}}}
  - {run: here config.items, contains: ['"shop.port": 80', '"id": "here"']}
  - {run: here pillar.item role none, expect: {here: {role: web-front}}}
  - {run: here pillar.ls, expect: {here: [role, tier]}}
  - {run: "here match.grain_pcre 'kernel:Lin.x'", expect: {here: true}}
  - {run: "here match.pillar_pcre 'role:db-.*'", expect: {here: false}}
  - {run: here match.ifelse nobody first 'I@tier:2' second last, expect: {here: second}}
  - {run: "here match.search_by '{mine: [x, he*], theirs: [y]}'", expect: {here: [mine]}}
  - {run: here state.id_exists first two, expect: {here: true}}
  - {run: 'here state.id_exists first,third two', expect: {here: false}}
  - {run: here state.show_states, expect: {here: [two]}}
  - {run: "here state.template_str '\"{{ 6 * 7 }}\": test.succeed_with_changes\n'", expect: {here: [42 true +]}}
  - {run: here state.apply logs, expect: {here: [True False true]}, contains: [an error line], lacks: [an info line]}
  - {run: -l info here state.apply logs, contains: [an info line]}
  - {run: "here sys.list_modules 'pil*'", expect: {here: [pillar]}}
  - {run: "here sys.list_state_modules 'cro*'", expect: {here: [cron]}}
  - {run: here sys.list_state_functions host, expect: {here: [host.absent, host.only, host.present]}}
  - {run: here sys.state_argspec file.absent, contains: ['"file.absent"', '"name"']}
  - {run: here saltutil.sync_modules, expect: {here: []}}
  - {run: here saltutil.refresh_modules, expect: {here: true}}
  - {run: here saltutil.refresh_pillar, expect: {here: true}}
  - {runner: saltutil.sync_all, expect: {grains: [], modules: [], states: [], utils: []}}
  - {runner: saltutil.sync_modules, expect: []}
  - {runner: saltutil.refresh_modules, expect: true}
  - {runner: saltutil.refresh_pillar, expect: true}
  - {runner: manage.status, expect: {up: [here], down: []}}
  - {runner: salt.cmd test.echo word with_pillar=True, expect: word}
  - run: here pillar.get echoed
    files: {pillar/site.sls: "echoed: {{ salt['saltutil.cmd']('here', 'test.echo', ['word']) | json }}"}
    expect: {here: {here: {ret: word, retcode: 0, failure: null}}}

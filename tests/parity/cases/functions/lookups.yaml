about: The config, pillar, match, defaults, slsutil and state functions that only look things up.
anywhere: true
files:
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: |
    app: {port: 80, 'a:b': colon}
    app.dotted: pillar
    role: web-front
  states/top.sls: "base: {'*': [two]}"
  states/two.sls: |
    first: test.nop
    second: test.nop
  states/app/defaults.yaml: "limits: {files: 1024}"
  states/show.sls: |
    {% for answer in [
      salt['config.backup_mode']('both'),
      salt['config.manage_mode']('644'),
      salt['config.merge']('app'),
      salt['config.merge']('app', 'omitted', false, false, true),
      salt['config.option']('role'),
      salt['config.option']('role', 'omitted', omit_all=true),
      salt['config.valid_fileproto']('salt://a'),
      salt['config.valid_fileproto']('gopher://a'),
      salt['defaults.get']('app:limits:files'),
      salt['pillar.get']('app|a:b', 'missed', false, '|'),
      salt['pillar.raw']('app'),
      salt['slsutil.banner'](width=40, title='Managed', text='Edits are lost at the next run.'),
      salt['slsutil.deserialize']('json', '{"a": [1, null]}'),
      salt['slsutil.serialize']('json', {'a': [1, none]}),
    ] %}
    answer {{ loop.index }}:
      test.configurable_test_state: [{changes: false}, {comment: {{ answer | json | json }}}]
    {% endfor %}
steps:
  - run: host1 state.apply show
    comments: true
  - run: host1 state.low '{"state":"test","fun":"succeed_with_changes","name":"low"}'

about: Templates without end are stopped, errors keep pillar text to themselves, and allow_undefined forgives.
salt: The messages are those of brine, so the steps state their own results.
anywhere: true
files:
  states/again.sls: |
    {{ salt['slsutil.renderer']('salt://again.sls') }}
  states/includes.sls: |
    {% include 'includes.sls' %}
  states/selfish.sls: |
    /srv/selfish: {file.managed: [{source: 'salt://selfish.j2'}, {template: jinja}]}
  states/selfish.j2: |
    {% macro m() %}{{ m() }}{% endmacro %}
    {{ m() }}
  states/lenient.sls: |
    a{{ nothing }}b: test.nop
  states/choice.sls: |
    {{ ifelse('db*', 'db', 'G@os:Debian', 'debian', 'other') }}: test.nop
steps:
  - run: host1 state.apply again
    exit: nonzero
    contains: [again.sls, without end]
  - run: host1 state.apply includes
    exit: nonzero
    contains: ['includes.sls:1', nest too deeply]
  - run: host1 state.apply selfish
    exit: nonzero
    contains: ['selfish.j2:1', nest too deeply]
  - run: host1 state.apply choice
    contains: [test_|-debian_]
  - run: host1 state.apply lenient
    files:
      conf/master.d/lenient.conf: 'allow_undefined: true'
    contains: [test_|-ab_]
  - run: host1 pillar.items
    files:
      conf/master.d/lenient.conf: ''
      pillar/top.sls: "base: {'*': [secret]}"
      pillar/secret.sls: 'password: hunter2{{ typo }}'
    exit: nonzero
    contains: ['secret.sls:1', typo]
    lacks: [hunter2]

about: A host that cannot answer stays in the mine with its last value, for the readers and the targets that it had.
files:
  roster: |
    lb: {local: true}
    {% for id in ['web1', 'web2'] %}
    {{ id }}: {local: true, ssh_pre_flight: {{ id }}.sh}
    {% endfor %}
  Saltfile: 'salt-ssh: {config_dir: ., ssh_run_pre_flight: true}'
  web1.sh: test ! -e "$HERE/down"
  web2.sh: 'true'
  rack: one
  pillar/top.sls: "base: {'*': [mine]}"
  pillar/mine.sls: |
    kernel: {{ grains.kernel }}
    db: {password: hunter2-planted}
    mine_functions:
      rack: {mine_function: file.read, path: '$HERE/rack'}
      only_lb: {mine_function: test.echo, text: for lb, allow_tgt: lb}
      key: {mine_function: pillar.get, key: 'db:password'}
  master.d/secrets.conf: "secret_pillar: ['*:password']"
steps:
  - {run: "lb mine.get 'web*' rack,only_lb,key", contains: [for lb, hunter2-planted], lacks: [WARNING]}
  - {run: "lb mine.get 'web* and G@kernel:Linux' rack compound", expect: {lb: {web1: one, web2: one}}}
  - {shell: 'touch down; printf two >rack; ! grep -r planted var .cache'}
  - run: "lb mine.get 'web*' rack"
    expect: {lb: {web1: one, web2: two}}
    contains: ["web1: cannot answer, so the mine has its last value of 'rack', which is ", ' old: ']
  - shell: |
      "$PROGRAM" --out=txt lb mine.get 'web* and G@kernel:Linux' rack compound
    expect: ["lb: {'web1': 'one', 'web2': 'two'}"]
    lacks: [left out]
  - {run: "lb mine.get web1 only_lb", expect: {lb: {web1: for lb}}}
  - {run: "web2 mine.get web1 only_lb", expect: {web2: {}}}
  - files: {master.d/mine.conf: 'mine_functions: {rack: {mine_function: test.ping, allow_tgt: nobody}}'}
    run: "lb mine.get web1 rack"
    expect: {lb: {}}
  - {shell: rm master.d/mine.conf}
  - {run: "lb mine.get web1 key", expect: {lb: {}}, contains: [holds a secret]}
  - {run: "lb mine.get 'web*' rack strict=True", exit: 20, contains: [web1 cannot give]}
  - files: {master.d/age.conf: 'mine_max_age: 0'}
    run: "lb mine.get 'web*' rack"
    expect: {lb: {web2: two}}
    contains: [left out]
  - shell: rm master.d/age.conf; touch -d '6 days ago' var/cache/salt/master/mine/*/*
  - {run: "lb mine.get web1 rack", expect: {lb: {web1: one}}, contains: [6 days old]}
  - shell: touch -d '8 days ago' var/cache/salt/master/mine/*/*
  - {run: "lb mine.get web1 rack", expect: {lb: {}}, contains: [left out]}

  # A host that says that it has no value is not brought back by a later outage.
  - {shell: rm down}
  - {run: "lb mine.get web1 rack", expect: {lb: {web1: two}}}
  - {shell: rm rack}
  - {run: "lb mine.get web1 rack", expect: {lb: {}}}
  - {shell: touch down}
  - {run: "lb mine.get web1 rack", expect: {lb: {}}}

about: Settings and roster entries that brine cannot follow are refused by name, and usage errors do not exit with 20.
steps:
  - run: here
    exit: 2
    contains: [give a target and a function]
  - run: --no-such-flag here test.ping
    exit: 2
  - run: -R %cluster test.ping
    exit: 2
    contains: [range]
  - run: "'mail*' test.ping"
    exit: 2
    contains: ["matches 'mail*'"]
  - run: -L here,hre test.ping
    expect: {here: true}
    contains: ["'hre' is not in the roster", did you mean 'here']
  - run: --out=table here test.ping
    exit: 2
    contains: ["--out: brine lacks 'table'"]
  - run: -t -W --relenv --refresh --extra-filerefs salt://a --python3-bin x --jid 7 here config.get jid
    expect: {here: '7'}
  - run: here test.arg a=007 b=007 --no-parse=a
    expect: {here: {args: [], kwargs: {a: '007', b: 7}}}
  - run: here test.ping
    files:
      master.d/git.conf: |
        worker_threads: 5
        fileserver_backend: [roots, s3fs]
    exit: 2
    contains: ['git.conf, line 2: fileserver_backend', s3fs]
  - run: here pillar.items
    files:
      master.d/git.conf: |
        ext_pillar: [{consul: root=secret}]
    exit: 20
    contains: ["ext_pillar: brine lacks 'consul'"]
  - run: "'*' test.ping"
    files:
      roster: |
        here: {local: true, sudoo: true}
        badport:
          host: 192.0.2.1
          port: ssh
        misspelt:
          hots: 192.0.2.1
        listed: [a]
    exit: 20
    contains:
      - '"here": true'
      - did you mean 'sudo'
      - "roster, line 4: the entry 'badport': 'port' must be a whole number"
      - "roster, line 6: the entry 'misspelt': 'hots' is no roster key; did you mean 'host'"
      - "the entry 'listed': it must be an address or a mapping"
  - run: here test.ping
    files:
      roster: |
        here: {local: true}
        other: {passwd: hunter2, host: [}
    exit: 2
    contains: ['roster, line 2']
    lacks: [hunter2]
  - shell: chmod o+w Saltfile; "$PROGRAM" here test.ping
    exit: 2
    contains: [any user can write Saltfile]

about: sdb:// works in rosters, settings and config.get, is looked up only when needed, and gives a host only its own.
files:
  master.d/profiles.conf: |
    osenv: {driver: env}
    passwords: {driver: yaml, files: [states/kept.yaml]}
    odd: {driver: consul}
  states/kept.yaml: |
    db: {word: kept-word}
    other: other-word
    address: 192.0.2.1
    top: main.sls
  states/main.sls: "base: {'*': [fine]}"
  states/fine.sls: 'fine: test.nop'
  pillar/top.sls: "base: {'*': [references]}"
  pillar/references.sls: |
    word: sdb://passwords/db:word
    stray: sdb://nosuch/key
    repeated: {{ grains.get('wish') }}
    read: {{ salt['sdb.get']('sdb://passwords/db:word') }}
  states/_modules/ask.py: |
    def call(function, argument):
        return __salt__[function](argument)
steps:
  - run: here config.get word
    expect: {here: kept-word}
  - run: here config.option word
    expect: {here: kept-word}
  - run: here pillar.item word read
    expect: {here: {word: 'sdb://passwords/db:word', read: kept-word}}
  - run: here config.get stray
    exit: 20
    contains: ["stray: there is no sdb profile 'nosuch'"]
  - runner: sdb.get sdb://passwords/other
    expect: other-word
  - run: here sdb.get sdb://odd/key
    exit: 20
    contains: ["brine lacks the sdb driver 'consul'"]

  # A host may follow the references that were written for it, and no other.
  - run: here ask.call config.get word
    expect: {here: kept-word}
  - run: here ask.call sdb.get sdb://passwords/other
    exit: 20
    contains: [a host may not ask for sdb://passwords/other]
  - run: here ask.call sdb.get sdb://osenv/HOME
    exit: 20
    contains: [a host may not ask for sdb://osenv/HOME]
  - run: here cp.get_file_str salt://kept.yaml
    exit: 20
    contains: [never served]
  - run: here config.get repeated
    files:
      states/_grains/wish.py: |
        def wish():
            return {"wish": "sdb://passwords/other"}
    exit: 20
    contains: [a host may not ask for sdb://passwords/other]

  - run: here state.apply
    files: {master.d/top.conf: 'state_top: sdb://passwords/top'}
    expect: {here: [fine true]}
  - shell: DRY=false "$PROGRAM" here --out=txt config.get test; DRY=True "$PROGRAM" here --out=txt config.get test
    files: {master.d/top.conf: 'test: sdb://env/DRY'}
    expect: ['here: False', 'here: True']
  - shell: DRY=perhaps "$PROGRAM" here test.ping
    exit: 2
    contains: ['top.conf, line 1: test: sdb://env/DRY must give True or False']

  - shell: LOCAL=yes "$PROGRAM" '*' --out=txt test.ping
    files:
      master.d/top.conf: 'ssh_priv_passwd: sdb://osenv/NO_SUCH_PHRASE'
      roster: |
        here: {local: sdb://osenv/LOCAL, priv_passwd: sdb://passwords/other}
        unset: {local: true, passwd: sdb://osenv/NO_SUCH_WORD}
        usual: {local: true}
    exit: 20
    contains:
      - 'here: True'
      - "roster, line 2: the entry 'unset': passwd: sdb://osenv/NO_SUCH_WORD has no value"
      - 'top.conf, line 1: ssh_priv_passwd: sdb://osenv/NO_SUCH_PHRASE has no value'
    lacks: [other-word]
  - shell: '"$PROGRAM" -H --out=txt'
    files: {roster: 'far: {host: sdb://passwords/address, passwd: sdb://osenv/NO_SUCH_WORD}'}
    contains: ["'far': '192.0.2.1'"]

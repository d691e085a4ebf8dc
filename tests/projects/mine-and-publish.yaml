about: The mine runs each host's function once at any concurrency, even from pillar, and publish obeys peer.
files:
  master.d/peers.conf: |
    mine_functions:
      counted: [{mine_function: cmd.run}, 'echo x >>calls; echo value', {cwd: $HERE}]
      broken: {mine_function: no.such}
    peer:
      a: [test\.echo, {b: [grains\..*]}]
  roster: |
    a: {local: true}
    b: {local: true}
    c: {local: true}
  pillar/top.sls: "base: {'*': [peers]}"
  pillar/peers.sls: "peers: {{ salt['mine.get']('*', 'counted') | length }}"
  states/peers.sls: "{{ pillar.peers }} {{ salt['mine.get']('I@peers:0', 'counted', 'compound') | list | join }}: test.nop"
steps:
  - run: --max-procs 1 '*' state.apply peers
    expect: {a: [3 abc true], b: [3 abc true], c: [3 abc true]}
  - shell: wc -l <calls
    expect: ['3']
  - run: a mine.get b test.ping
    expect: {a: {b: true}}
  - run: a mine.get b pillar.items
    expect: {a: {}}
    contains: [not in the host's mine_functions]
  - run: a mine.get b pillar.items strict=True
    exit: 20
    contains: [b cannot give 'pillar.items']
  - run: a pillar.items
    files:
      pillar/peers.sls: |
        up: {{ salt['saltutil.runner']('manage.up') | length }}
        b: {{ salt['saltutil.runner']('mine.get', tgt='b', fun='counted', saltenv='base')['b'] }}
        words: {{ salt['cmd.run']('echo a | tr a b') }}
    expect: {a: {up: 3, b: value, words: a | tr a b}}
  - run: a mine.get b broken
    expect: {a: {}}
    contains: ["b: left out of the mine's 'broken'"]
  - run: a mine.get b broken strict=True
    exit: 20
    contains: [b cannot give 'broken']
  - run: a publish.publish '*' test.echo hello
    expect: {a: {a: hello, b: hello, c: hello}}
  - run: a publish.publish b grains.get id
    expect: {a: {b: b}}
  - run: a publish.publish '*' grains.get id
    exit: 20
    contains: [may not publish grains.get to 'a']
  - run: b publish.publish a test.echo hello
    exit: 20
    contains: ["'b' may not publish"]
  - run: a publish.full_data b test.echo hello
    expect: {a: {b: {ret: hello, retcode: 0}}}
  - run: a mine.get b test.ping roster=flat
    files: {pillar/peers.sls: ''}
    expect: {a: {b: true}}
  - run: a mine.get b test.ping roster=scan
    exit: 20
    contains: ["'roster'"]
  - runner: mine.get 'b*' counted
    expect: {b: value}
  - run: a mine.valid
    contains: [counted, broken]
  - run: a state.apply sent
    files:
      states/sent.sls: |
        {% do salt['mine.send']('word', 'sent', mine_function='test.echo') %}
        {% set before = salt['mine.get']('a', 'word') %}
        {{ before.a }} {{ salt['mine.update']() }} {{ salt['mine.get']('a', 'word') | length }}: test.nop
    expect: {a: [sent True 0 true]}

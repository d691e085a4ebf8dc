about: vault.read_secret and vault.list_secrets on both KV engines, where only what is missing gives the default.
files:
  master.d/vault.conf: |
    vault:
      auth: {method: token, token: lab-root-token}
      server: {url: 'http://127.0.0.1:8200/'}
    store: {driver: vault}
steps:
  - shell: |
      admin secrets enable -path=old/kv -version=1 kv
      admin kv put old/kv/db password=one
      admin kv put secret/app/db password=first
      echo '{"password": "second", "port": 5432, "more": {"on": true}}' | admin kv put secret/app/db -
      admin kv put 'secret/app/a b%é' password=odd
      admin kv put secret/app/gone password=gone
      admin kv delete secret/app/gone
  - run: "'*' vault.read_secret secret/app/db password"
    expect: {host1: second, host2: second}
    reads: {secret/data/app/db: 1, sys/internal/ui/mounts/secret/app/db: 1}
  - run: host1 vault.read_secret /secret/data/app/db
    expect: {host1: {password: second, port: 5432, more: {'on': true}}}
  - run: host1 vault.read_secret secret/app/db version=1
    expect: {host1: {password: first}}
  - run: host1 vault.read_secret secret/app/db metadata=True
    contains: ['"data": {', '"metadata": {', '"version": 2']
  - run: host1 vault.read_secret old/kv/db metadata=True
    expect: {host1: {password: one}}
  - run: host1 vault.read_secret 'secret/app/a b%é' password
    expect: {host1: odd}
  - run: host1 vault.read_secret old/kv/db version=1
    exit: 20
    contains: [only the engine KV 2 has versions]
  - run: host1 vault.read_secret secret/app/gone default=None
    expect: {host1: null}
  - run: host1 vault.read_secret old/kv/nosuch default=usual
    expect: {host1: usual}
  - run: host1 vault.read_secret secret/app/db nosuch default=usual
    expect: {host1: usual}
  - run: host1 vault.read_secret secret/app/db nosuch
    exit: 20
    contains: ["the secret secret/app/db has no key 'nosuch'"]
  - run: host1 vault.read_secret secret/app/db version=9
    exit: 20
    contains: [Vault has no secret secret/app/db with version 9]
  - run: host1 vault.read_secret secrte/app/db default=usual
    exit: 20
    contains: [cannot read secrte/app/db, the mount]
  - run: host1 vault.read_secret auth/token/lookup-self
    exit: 20
    contains: ["brine's own token"]
  - run: host1 vault.list_secrets secret/app/
    expect: {host1: {keys: [a b%é, db, gone]}}
  - run: host1 vault.list_secrets old/kv keys_only=True
    expect: {host1: [db]}
  - run: host1 vault.list_secrets secret/nosuch default=[]
    expect: {host1: []}
  - run: host1 state.show_sls sdb
    files:
      states/sdb.sls: |
        {% for key in ['secret/app/db/password', 'secret/app/db?port', 'old/kv/db', 'secret/app/db/nosuch', 'secret/ready'] %}
        {{ key }} is {{ salt['sdb.get']('sdb://store/' ~ key) | string | replace(':', '') }}: test.nop
        {% endfor %}
    contains: [password is second, port is 5432, "db is {'password' 'one'}", nosuch is None, "ready is {'a' 'b'}"]
    reads: {secret/data/app/db: 1}
  - run: host1 test.ping
    reads: {sys/internal/ui/mounts/secret/app/db: 0, secret/data/app/db: 0}

about: The vault pillar in each of its forms, and a roster's secrets. A failure stops only the hosts that needed the secret.
files:
  master.d/vault.conf: |
    vault: {url: 'http://127.0.0.1:8200', auth: {token: lab-root-token}}
    store: {driver: vault}
  master.d/pillar.conf: |
    ext_pillar:
      - vault: path=secret/p/all
      - vault: secret/p/hosts/{minion}
      - vault: {conf: 'path=secret/p/all', nesting_key: again}
      - vault: {path: 'secret/p/roles/{pillar[roles]}', nesting_key: role, merge_lists: true}
      - vault: secret/p/{pillar[nosuch][deeper]}
  pillar/top.sls: "base: {'*': [roles]}"
  pillar/roles.sls: "roles: {{ grains.get('roles', ['web', 'db', 'none']) | json }}"
steps:
  - shell: |
      admin kv put secret/p/all word=shared
      admin kv put secret/p/hosts/host1 word=own
      admin kv put secret/p/login password=lab-password user=operator1 address=10.77.0.11 port=22
      echo '{"ports": [80]}' | admin kv put secret/p/roles/web -
      echo '{"ports": [5432]}' | admin kv put secret/p/roles/db -
  - run: "'*' pillar.item word again role"
    expect:
      host1: {word: own, again: {word: shared}, role: {ports: [80, 5432]}}
      host2: {word: shared, again: {word: shared}, role: {ports: [80, 5432]}}
    reads: {secret/data/p/all: 1, secret/data/p/roles/web: 1, secret/data/p/hosts/host2: 1}
  - run: "--mask-secrets host1 pillar.item again roles"
    expect: {host1: {again: {word: '**********'}, roles: [web, db, none]}}
  - run: "'*' test.ping"
    reads: {secret/data/p/all: 0}
  - run: host2 grains.setval roles ../hosts/host1
  - run: "'*' state.single test.nop fine"
    exit: 20
    contains: [Success!, "the pillar value 'roles' cannot stand in"]
  - run: host2 grains.delkey roles
  - run: "'*' test.ping"
    files:
      master.d/login.conf: |
        roster_defaults: {user: sdb://store/secret/p/login/user, sudo: true}
        ssh_passwd: sdb://store/secret/p/login/password
      roster: |
        host1: {host: sdb://store/secret/p/login/address, port: 'sdb://store/secret/p/login?port'}
        host2: {host: 10.77.0.12}
        broken: {host: 10.77.0.12, passwd: sdb://store/secret/p/login/nosuch}
    exit: 20
    contains: ['"host1": true', '"host2": true', "roster, line 3: the entry 'broken': passwd: sdb://store/secret/p/login/nosuch has no value"]
    lacks: [lab-password]
    reads: {secret/data/p/login: 1}
  - run: host2 cmd.run whoami
    files: {roster: 'host2: {host: 10.77.0.12, passwd: sdb://store/secret/p/login/password, sudo_passwd: sdb://store/secret/p/login/password}'}
    expect: {host2: root}
  - run: -H
    reads: {secret/data/p/login: 0}

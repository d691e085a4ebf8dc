about: What Vault, sops and age do before any of them is reached. tests/lab/secrets has the real programs.
files:
  master.d/vault.conf: |
    pillar_opts: true
    store: {driver: vault, vault.token: old-token}
    vault:
      auth: {method: kerberos, token: the-token, role_id: the-role, secret_id: the-secret}
      server: {url: 'http://127.0.0.1:1'}
  pillar/top.sls: "base: {'*': [shown]}"
  pillar/shown.sls: 'opts: {{ opts | json }}'
  sealed.yaml: |
    word: ENC[AES256_GCM,data:AAAA,iv:AAAA,tag:AAAA,type:str]
    sops: {version: 3.13.1}
steps:
  - run: here pillar.items
    contains: ['127.0.0.1:1']
    lacks: [the-token, the-role, the-secret, old-token]
  - run: here config.items
    lacks: [the-token, the-role, the-secret, old-token]
  - run: here vault.read_secret secret/db default=usual
    exit: 20
    contains: ["vault.conf, line 3: vault: auth:method: brine lacks 'kerberos'"]
  - run: here vault.list_secrets 'secret/db?list=false'
    exit: 20
    contains: [is no path in Vault]
  - run: here state.single module.run vault.read_secret path=secret/db
    exit: 20
    contains: [a host may not ask for the secret secret/db, vault_host_paths]
  - run: here vault.read_secret secret/db
    files: {master.d/vault.conf: "store: {driver: vault}\nvault: {url: 'http://127.0.0.1:1', auth: {token: sdb://store/a/b}}"}
    exit: 20
    contains: [the way into Vault cannot come from Vault]

  - run: "'*' pillar.items"
    files:
      roster: "'..': {local: true}"
      master.d/pillar.conf: "ext_pillar: [vault: 'secret/{minion}/db']"
    exit: 20
    contains: ["the host's id cannot stand in 'secret/{minion}/db'"]
  - run: here test.ping
    files:
      roster: 'here: {local: true}'
      master.d/pillar.conf: "ext_pillar: [vault: 'secret/{grains[role]}']"
    exit: 2
    contains: ['pillar.conf, line 1: ext_pillar: vault:', 'may have only {minion} and {pillar[KEY]}']
  - run: here test.ping
    files: {master.d/pillar.conf: 'ext_pillar: [vault: {path: secret/db, nesting_keys: db}]'}
    exit: 2
    contains: ["did you mean 'nesting_key'"]
  - run: here pillar.items
    files: {master.d/pillar.conf: "ext_pillar: [sops: 'nosuch/{minion}.yaml']"}
    exit: 20
    contains: ['ext_pillar sops: nosuch is neither in the pillar roots nor in the working directory']
  - run: here pillar.items
    files: {master.d/pillar.conf: 'ext_pillar: [sops: pillar/top.sls]'}
    exit: 20
    contains: [no YAML or JSON file that sops has encrypted]

  # Ciphertext never passes for a secret.
  - shell: rm master.d/pillar.conf; cp sealed.yaml pillar/shown.sls; cp sealed.yaml pillar; "$PROGRAM" here pillar.items
    exit: 20
    contains: [shown.sls, sops]
    lacks: [AES256]
  - run: here pillar.items
    files: {pillar/shown.sls: "{% import_yaml 'sealed.yaml' as sealed %}\nword: {{ sealed.word }}"}
    exit: 20
    contains: ['shown.sls: word: the value is still encrypted']
  - run: here pillar.items
    files: {pillar/shown.sls: "#!yaml|sops\nword: plain"}
    exit: 20
    contains: ['shown.sls, line 1: it names sops, and is not encrypted']

  - run: here vault.read_secret secret/db
    files:
      states/_modules/vault.py: |
        def read_secret(path):
            return "the site's " + path
    expect: {here: "the site's secret/db"}

about: A host gets the secrets of the operator's states and templates, and those granted to it, and can ask for no other.
files:
  master.d/vault.conf: |
    vault: {url: 'http://127.0.0.1:8200', auth: {token: lab-root-token}}
    store: {driver: vault}
    peer: {.*: [.*]}
  pillar/top.sls: "base: {'*': [own]}"
  pillar/own.sls: |
    folder: {{ grains.id }}
    reference: sdb://store/secret/h/{{ grains.id }}/word
    direct: {{ salt['vault.read_secret']('secret/h/' ~ grains.id, 'word') }}
  states/ahead.jinja: |
    {{ salt['vault.read_secret']('secret/h/' ~ who, 'word') }} {{ salt['config.get']('reference') }}
  states/late.jinja: |
    {{ salt['cmd.run']('echo late') }} {{ salt['vault.read_secret']('secret/h/' ~ pillar.folder, 'word') }} {{ salt['vault.read_secret']('secret/h/' ~ grains.id, 'word') }}
  states/tree/word: |
    {{ salt['cmd.run']('echo tree') }} {{ salt.vault.read_secret('secret/h/' ~ grains.id).word }}
  states/files.sls: |
    changes what templates see:
      module.run:
        - slsutil.renderer:
          - string: "{% raw %}{% do pillar.update({'folder': 'host2'}) %}{% do grains.update({'id': 'host2'}) %}{% endraw %}"
    /srv/ahead:
      file.managed: [source: salt://ahead.jinja, template: jinja, context: {who: {{ grains.id }}}]
    /srv/late:
      file.managed: [source: salt://late.jinja, template: jinja, mode: '0600', context: {z: {b: [1.5, null], a: 2020-01-01}, 7: x}]
    /srv/tree:
      file.recurse: [source: salt://tree, template: jinja]
    /srv/sls:
      file.managed: [contents: "{{ salt['vault.read_secret']('secret/h/' ~ grains.id, 'word') }} {{ pillar.direct }}"]
  states/_modules/ask.py: |
    def call(function, *args, **kwargs):
        kwargs = {key: value for key, value in kwargs.items() if not key.startswith("__")}
        return __salt__[function](*args, **kwargs)
steps:
  - shell: |
      admin kv put secret/h/host1 word=first-word
      admin kv put secret/h/host2 word=second-word
  - run: "'*' state.apply files"
    reads: {secret/data/h/host1: 1, secret/data/h/host2: 1}
  - shell: cat /run/lab/hosts/host1/root/srv/{ahead,late,sls,tree/word}; grep -rl lab-root-token /run/lab/hosts/*/upper || true
    expect: [first-word first-word, late first-word first-word, first-word first-word, tree first-word]
  - &refused
    run: host1 ask.call vault.read_secret secret/h/host2 default=usual
    exit: 20
    contains: [a host may not ask for the secret secret/h/host2, vault_host_paths]
    lacks: [second-word]
    reads: {secret/data/h/host2: 0}
  - {<<: *refused, run: "host1 ask.call sdb.get sdb://store/secret/h/host2/word"}
  - {<<: *refused, run: "host1 ask.call vault.list_secrets secret/h/host2"}
  - {<<: *refused, run: "host1 ask.call slsutil.renderer salt://ahead.jinja who=host2"}
  - {<<: *refused, run: "host1 ask.call mine.send word mine_function=vault.read_secret path=secret/h/host2"}
  - {<<: *refused, run: "host1 ask.call publish.publish host2 vault.read_secret secret/h/host2", exit: 0}
  - <<: *refused
    run: "host1 ask.call state.single file.managed /srv/x source=salt://ahead.jinja template=jinja context='{who: host2}'"
  - <<: *refused
    run: "host1 ask.call state.template_str \"{{ salt['config.get']('x') }}\" pillar='{x: \"sdb://store/secret/h/host2/word\"}'"
  - shell: echo "{{ salt['vault.read_secret']('secret/h/host2') }}" >/run/lab/hosts/host1/root/srv/own.jinja
  - {<<: *refused, run: "host1 slsutil.renderer /srv/own.jinja"}
  - {<<: *refused, run: "host1 state.single file.managed /srv/x source=/srv/own.jinja template=jinja"}
  - run: host1 grains.setval wish sdb://store/secret/h/host2/word
  - {<<: *refused, run: host1 config.get wish}
  - run: host1 grains.delkey wish
  - run: host1 ask.call config.get reference
    expect: {host1: first-word}
  - run: "'*' ask.call vault.read_secret secret/h/host1 word"
    files: {master.d/grants.conf: "vault_host_paths: {'host*': ['secret/h/{minion}', 'secret/h/{minion}/*']}"}
    exit: 20
    contains: ['"host1": "first-word"', a host may not ask for the secret secret/h/host1]
  - run: host1 ask.call vault.read_secret secret/h/host1/../host2
    exit: 20
    contains: [is no path in Vault]

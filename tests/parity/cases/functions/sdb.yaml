about: sdb.get reads the host's environment and YAML files.
files:
  roster: |
    host1:
      host: 10.77.0.11
      user: root
      priv: /run/lab/key
      minion_opts:
        osenv: {driver: env}
        settings: {driver: yaml, files: [/srv/one.yaml, /srv/two.yaml]}
  states/show.sls: |
    {% for uri in ['osenv/HOME', 'osenv/NOSUCH', 'settings/db:port', 'settings/db:name', 'settings/nosuch', 'nosuch/key', 'osenv'] %}
    {{ uri }} is {{ salt['sdb.get']('sdb://' ~ uri) }}: test.nop
    {% endfor %}
    {{ salt['sdb.get']('plain') }}: test.nop
steps:
  - host: |
      echo 'db: {port: 1, name: shop}' >/srv/one.yaml; echo 'db: {port: 2}' >/srv/two.yaml
  - run: host1 state.apply show
  - run: host1 sdb.get sdb://nosuch/key strict=True
    exit: 20
    contains: [nosuch]

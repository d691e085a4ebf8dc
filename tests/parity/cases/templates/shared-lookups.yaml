about: A change to what a lookup finds, or to grains, shows in later lookups and in file templates.
anywhere: true
files:
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: "{fw: {ports: [22]}, users: {bob: {}}, app: {tags: [a]}, kept: {a: 1}}"
  states/changes.sls: |
    {% do salt['pillar.get']('fw:ports', []).append(443) %}
    {% for user in salt['pillar.get']('users', {}).values() %}{% do user.setdefault('shell', '/bin/bash') %}{% endfor %}
    {% do salt['defaults.merge'](salt['pillar.get']('fw', {}), {'policy': 'drop'}) %}
    {% do salt['config.get']('app:tags').append('b') %}
    {% do salt['pillar.get']('kept', {}, merge=True).update({'b': 2}) %}
    {% do grains.update({'role': 'db'}) %}
    /srv/state:
      file.managed:
        - contents: "{{ salt['pillar.get']('users:bob:shell') }} {{ pillar.fw.policy }} {{ pillar.kept | length }} {{ grains.osrelease_info }}"
    /srv/file: {file.managed: [{source: salt://template}, {template: jinja}]}
  states/template: "\ufeff{{ pillar.fw.ports }} {{ pillar.app.tags }} {{ grains.role }} {{ grains.osrelease_info >= (11,) }}\n"
steps:
  - run: host1 state.apply changes
  - host: cat -A /srv/state /srv/file

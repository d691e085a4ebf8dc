about: In a file template, the keys of pillar and of the context are text, as they reach salt-ssh's hosts through JSON.
anywhere: true
files:
  pillar/top.sls: "base: {'*': [ports]}"
  pillar/ports.sls: |
    ports: {80: http, 443: https, 1.5: half, null: nothing, true: sure}
  states/keys.txt: |
    {{ pillar.ports.keys() | list }} {{ salt['pillar.get']('ports:80') }} {{ salt['pillar.get']('ports') | list | sort }}
    {{ given }}
  states/keys.sls: |
    /tmp/keys:
      file.managed: [{source: 'salt://keys.txt'}, {template: jinja}, {context: {given: {1: [{2: two}]}} }]
    /tmp/in-sls:
      file.managed: [{contents: "{{ pillar.ports.keys() | list }}"}]
steps:
  - run: host1 state.apply keys
  - host: cat /tmp/keys /tmp/in-sls

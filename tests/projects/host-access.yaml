about: A host may call only the controller's functions that are open to hosts, by any way that it has of calling.
files:
  pillar/secret.sls: 'key: value'
  states/file.sls: |
    $HERE/out:
      file.managed:
        - template: jinja
        - contents: "{% raw %}{{ salt['pillar.file_exists']('secret.sls') }}{% endraw %}"
  states/call.sls: |
    asks:
      module.run:
        - saltutil.runner: [manage.up]
  states/nested.sls: |
    asks:
      module.run:
        - slsutil.renderer:
          - string: "{% raw %}{{ salt['pillar.file_exists']('secret.sls') }}{% endraw %}"
steps:
  - run: here pillar.file_exists secret.sls
    expect: {here: true}
  - run: here state.apply file
    exit: 20
    contains: ['pillar.file_exists: a host may not ask for this']
  - run: here state.apply call
    exit: 20
    contains: ['saltutil.runner: a host may not ask for this']
  - run: here state.apply nested
    exit: 20
    contains: ['pillar.file_exists: a host may not ask for this']
  - shell: test ! -e out

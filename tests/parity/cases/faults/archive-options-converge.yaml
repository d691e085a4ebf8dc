about: An archive is unpacked once, whatever its options leave out or rename, and odd names stay apart.
salt: salt-ssh unpacks these on every run, or fails.
files:
  states/unpack.sls: |
    {% for name, options in {
      'apart': '--exclude "*.conf"', 'bundle': 'zX /srv/left-out', 'dashed': '-xz -X /srv/left-out', 'named': '-z app/bin',
      'stripped': '--strip 1 --exclude=local.conf', 'renamed': '--transform s,^app/,, --exclude=*.conf --exclude=app/caf*',
    }.items() %}
    /srv/t/{{ name }}:
      archive.extracted: [{source: /srv/app.tgz}, {options: '{{ options }}'}, {user: deploy}, {enforce_toplevel: {{ name != 'stripped' }}}]
    {% endfor %}
    /srv/t/zip: {archive.extracted: [{source: /srv/app.zip}, {options: -x *.conf}]}
    /srv/t/zip-flat: {archive.extracted: [{source: /srv/app.zip}, {options: -j app/bin/*}]}
    /srv/t/zip-excludes: {archive.extracted: [{source: /srv/app.zip}, {excludes: [app/local.conf]}]}
  states/refused.sls: |
    empty: {archive.extracted: [{name: /srv/t}, {source: /srv/empty.tar}, {clean_parent: true}]}
    all left out: {archive.extracted: [{name: /srv/t}, {source: /srv/app.tgz}, {options: --exclude=app}, {clean_parent: true}]}
    archive within: {archive.extracted: [{name: /srv}, {source: /srv/app.tgz}, {overwrite: true}, {clean_parent: true}]}
steps:
  - host: |
      set -e; mkdir -p /srv/app/bin /srv/empty; cd /srv; touch app/bin/run app/local.conf; echo '*.conf' >left-out
      python3 -m zipfile -c app.zip app; touch "$(printf 'app/caf\350')" "$(printf 'app/caf\351')"
      tar czf app.tgz app; tar cf empty.tar -C empty .
    exit: 0
  - {run: host1 state.apply unpack, contains: ['app/caf\\xe8', 'app/caf\\xe9']}
  - {run: host1 state.apply unpack test=True, lacks: ['"result": null']}
  - {run: host1 state.apply refused, exit: nonzero, lacks: ['"result": true']}
  - host: cd /srv/t; find . -name '*.conf'; find . -name run | sort
    expect: [./apart/app/bin/run, ./bundle/app/bin/run, ./dashed/app/bin/run, ./named/app/bin/run, ./renamed/bin/run,
      ./stripped/bin/run, ./zip-excludes/app/bin/run, ./zip-flat/run, ./zip/app/bin/run]
  - run: host1 file.find /srv/t/stripped name='caf*' print=name
    expect: {host1: ['caf\xe8', 'caf\xe9']}

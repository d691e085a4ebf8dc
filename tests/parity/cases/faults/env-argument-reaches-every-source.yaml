about: __env__ picks the environment of every kind of source, of what a template includes, and of the cache.
salt: salt-ssh has its cache elsewhere, and keeps none between runs.
files:
  conf/master.d/roots.conf: |
    file_roots: {base: [/run/lab/project/states], prod: [/run/lab/project/prod]}
  states/tree/word: "base\n"
  prod/tree/word: "prod\n"
  prod/page: "{{ saltenv }} {% include 'tree/word' %}\n"
  states/all.sls: |
    /srv/t/tree: {file.recurse: [{source: salt://tree}, {__env__: prod}]}
    /srv/t/page: {file.managed: [{source: salt://page}, {template: jinja}, {__env__: prod}]}
    /srv/t/listed: {file.managed: [{source: [salt://none, salt://tree/word]}, {__env__: prod}]}
    /srv/t/url-wins: {file.managed: [{source: 'salt://tree/word?saltenv=base'}, {__env__: prod}]}
    /srv/t/unpacked: {archive.extracted: [{source: salt://tree.tar}, {__env__: prod}]}
    cached: {file.cached: [{name: salt://tree/word}, {__env__: prod}]}
  states/evict.sls: |
    salt://tree/word: {file.not_cached: [{__env__: prod}]}
steps:
  - {shell: tar cf prod/tree.tar -C prod tree, exit: 0}
  - {run: host1 state.apply all, exit: 0}
  - {run: host1 state.single file.managed /srv/t/single source=salt://tree/word __env__=prod, exit: 0}
  - host: cd /srv/t; cat tree/word page listed url-wins unpacked/tree/word single /var/cache/brine/files/prod/tree/word
    expect: [prod, prod prod, prod, base, prod, prod, prod]
  - {run: host1 state.apply evict, contains: ['"deleted": true']}
  - {run: host1 cp.is_cached salt://tree/word saltenv=prod, expect: {host1: ''}}
  - {run: host1 state.apply evict, contains: [is not cached]}

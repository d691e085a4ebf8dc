about: No empty source, pattern, list or name makes a file state remove or overwrite what is there.
salt: salt-ssh empties most of these folders and files.
anywhere: true
files:
  states/site/page: "page\n"
  states/refused.sls: |
    only folders: {file.recurse: [{name: /srv/t}, {source: salt://hollow}, {clean: true}]}
    nothing selected: {file.recurse: [{name: /srv/t}, {source: salt://site}, {include_pat: '*.none'}, {clean: true}]}
    no folder named: {file.recurse: [{name: /srv/t}, {source: 'salt://'}, {clean: true}]}
    blank pattern: {file.tidied: [{name: /srv/t}, {matches: ''}]}
    no age: {file.pruned: [{name: /srv/t}, {ignore_errors: true}, {older_than: null}]}
    no keys: {file.managed: [{name: /srv/t/a}, {contents_pillar: []}]}
    no target: {file.symlink: [{name: /srv/t/sub}, {target: ''}, {force: true}]}
    target within: {file.symlink: [{name: /srv/t/sub}, {target: sub/b}, {force: true}]}
    backup above: {file.symlink: [{name: /srv/t/sub/b}, {target: c}, {backupname: ..}, {force: true}]}
    backup on itself: {file.directory: [{name: /srv/t/a}, {backupname: /srv/t/a}, {force: true}]}
    climbing: {file.absent: [{name: /srv/t/sub/..}]}
    own template: {file.managed: [{name: /srv/t/a}, {source: 'file:///srv/link'}, {template: jinja}]}
    own template by function: {module.run: [{cp.get_template: [/srv/t/a, /srv/t]}]}
    no name to find: {module.run: [{file.find: [/srv/t, {name: null}, {delete: f}]}]}
    no pattern to find: {module.run: [{file.find: [/srv/t, {regex: ''}, {delete: f}]}]}
  states/spared.sls: |
    not deleting: {module.run: [{file.find: [/srv/t, {delete: false}]}]}
    excluded below: {file.directory: [{name: /srv/clean}, {clean: true}, {exclude_pat: '*.keep'}]}
    excluded from tidying: {file.tidied: [{name: /srv/tidy}, {rmdirs: true}, {exclude: ['.*keep']}]}
    first with files: {file.recurse: [{name: /srv/next}, {source: [salt://hollow, salt://site]}, {clean: true}]}
    link over a folder: {file.recurse: [{name: /srv/www}, {source: salt://linked}, {keep_symlinks: true}, {force_symlinks: true}, {clean: true}]}
steps:
  - shell: mkdir -p states/hollow/sub states/linked/v1; echo v1 >states/linked/v1/page; ln -s v1 states/linked/now
    exit: 0
  - host: |
      cd /srv; mkdir -p t/sub t/empty clean/sub tidy/sub www/now; echo '{{ 1 }}' >t/a; ln -s t/a link
      touch t/sub/b clean/sub/a.keep clean/sub/b tidy/sub/a.keep tidy/sub/b www/now/page
    exit: 0
  - run: host1 state.apply refused
    exit: nonzero
    lacks: ['"result": true']
  - {run: host1 state.apply spared, exit: 0}
  - host: cd /srv; cat t/a; find t/* clean tidy next www ! -type d -o -empty | LC_ALL=C sort
    expect: ['{{ 1 }}', clean/sub/a.keep, next/page, t/a, t/empty, t/sub/b, tidy/sub/a.keep, www/now, www/v1/page]

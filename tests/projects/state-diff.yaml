about: state.diff shows what the working tree does to each host that a revision does not.
files:
  .gitignore: "/pillar/secret.sls\n/var\n/.cache\n/.local\n"
  roster: '{one: {local: true}, two: {local: true}, db: {local: true}}'
  pillar/top.sls: "base: {'*': [site, secret]}"
  pillar/site.sls: '{workers: 2, key: first-key}'
  pillar/secret.sls: 'ignored: same'
  states/top.sls: "base: {'one or two': [app], db: [db]}"
  states/db.sls: 'db: test.nop'
  states/app.conf: "name={{ grains.id }}\nworkers={{ pillar.workers }}\n{{ pillar.ignored }}\n"
  states/tree/kept: "kept\n"
  states/tree/dropped: "dropped\n"
  states/app.sls: |
    /srv/app.conf: {file.managed: [{source: 'salt://app.conf'}, {template: jinja}, {context: {path: '{{ tplpath }}'}}]}
    /srv/key: {file.managed: [{contents_pillar: key}, {show_changes: false}]}
    /srv/tree: {file.recurse: [{source: 'salt://tree'}]}
    app: {user.present: [{password: hash-{{ pillar.key }}}]}
    early: test.nop
    late: test.nop
    gone: test.nop
steps:
  - {run: one state.diff HEAD, exit: 20, contains: [no root is in a git repository]}
  - shell: git init -q .; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm first
  - {run: "--detailed-exitcode '*' state.diff HEAD", expect: {db: [], one: [], two: []}}
  - files:
      pillar/site.sls: '{workers: 8, key: second-key}'
      states/app.sls: |
        added: {cmd.run: [{name: 'echo ```'}, {cwd: /srv}]}
        late: test.nop
        /srv/app.conf: {file.managed: [{source: 'salt://app.conf'}, {template: jinja}, {context: {path: '{{ tplpath }}'}}, {mode: '0600'}]}
        /srv/key: {file.managed: [{contents_pillar: key}, {show_changes: false}]}
        /srv/tree: {file.recurse: [{source: 'salt://tree'}]}
        app: {user.present: [{password: hash-{{ pillar.key }}}]}
        early: test.nop
    shell: rm states/tree/dropped; "$PROGRAM" --offline '*' state.diff HEAD; git status --short | wc -l
    contains:
      - 'one, two (2 hosts):'
      - "db:\n    No difference"
      - 'added: added (cmd.run echo ```)'
      - 'moved: late (test.nop)'
      - 'removed: gone (test.nop)'
      - "+mode: '0600'"
      - "-workers=2\n            +workers=8"
      - "file /srv/key:\n            <hidden>"
      - '+password: <hidden, and changed>'
      - 'file /srv/tree/dropped'
    lacks: [first-key, second-key, brine-revision, early, kept]
  - shell: '"$PROGRAM" --offline --detailed-exitcode --out markdown "*" state.diff HEAD'
    exit: 10
    contains: ['### `one, two (2 hosts)`', "```diff\n@@", '#### ```` added: added']
  - {files: {states/new.sls: 'fresh: test.nop'}, run: db state.diff HEAD new, expect: {db: [{change: added, id: fresh, name: fresh, function: test.nop}]}}
  - {files: {states/app.conf: '{{ typo }}'}, run: one state.diff HEAD, exit: 20, contains: ["'typo' is undefined"]}
  - files: {states/db.sls: "db: {docker_container.running: [{image: db}, {environment: [DB_PASSWORD=hunter2]}]}\nget: {git.latest: [{target: /srv/x}, {https_pass: hunter2}]}"}
    run: db state.diff HEAD
    contains: [DB_PASSWORD, https_pass]
    lacks: [hunter2]

  # The root is a link that the commit has moved, and the tag is no number.
  - files:
      master: "root_dir: .\nfile_roots: {base: [live]}\npillar_roots: {base: [pillar]}"
      v1/tool: ''
      v1/db.sls: "/srv/tool: {file.managed: [{source: 'salt://tool'}, {mode: keep}]}"
    shell: |
      ln -s v1 live; git add -A; git -c user.name=a -c user.email=a@example.com commit -qm second; git tag 1.10
      cp -R v1 v2; chmod +x v2/tool; rm live; ln -s v2 live
  - {run: db state.diff 1.10 db, contains: [+executable]}
  - {run: one state.diff nowhere, exit: 20, contains: ["has no revision 'nowhere'"]}

about: ext_pillar merges commands' output and a tree of files over the pillar files, and a command that fails stops the host.
files:
  master.d/ext.conf: |
    nodegroups: {all: '*'}
    ext_pillar:
      - cmd_yaml: "echo 'app: {from: yaml for %s, port: 2}'"
      - cmd_json: cat data.json
      - file_tree: {root_dir: $HERE/tree, keep_newline: ['*.pem']}
  data.json: '{"app": {"port": 3}}'
  tree/nodegroups/all/app/owner: "everyone\n"
  tree/nodegroups/all/app/motto: "shared\n"
  tree/hosts/here/app/owner: "me\n"
  tree/hosts/here/key.pem: "pem\n"
  pillar/top.sls: "base: {'*': [app]}"
  pillar/app.sls: |
    include:
      - user: {defaults: {name: a}, key: first}
      - user: {defaults: {name: b}, key: second}
    app: {port: 1, kept: true}
  pillar/user.sls: 'name: {{ name }}'
steps:
  - run: here pillar.items
    expect:
      here:
        first: {name: a}
        second: {name: b}
        app: {port: 3, kept: true, from: yaml for here, owner: me, motto: shared}
        key.pem: "pem\n"
  - run: here pillar.obfuscate first
    expect: {here: {first: {name: <str>}}}
  - run: "here pillar.get app default='{port: 0, extra: 1}' merge=True"
    contains: ['"extra": 1', '"port": 3']
  - run: here config.get site
    files: {master.d/opts.conf: '{pillar_opts: true, site: {name: north, password: hunter2}}'}
    expect: {here: {name: north}}
  - shell: rm data.json; "$PROGRAM" here state.single test.nop x
    exit: 20
    contains: [ext_pillar cmd_json, data.json]

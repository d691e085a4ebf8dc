about: An Ansible inventory that is a program runs once, alone or in a folder, and its variables rank as in Ansible.
files:
  Saltfile: 'salt-ssh: {config_dir: ., roster: ansible, roster_file: cloud}'
  cloud: |
    #!/bin/sh
    echo "$*" >>calls
    case $1 in
      --list) cat list.json ;;
      --host) [ "$2" != web1 ] || echo '{"a": "asked"}' ;;
    esac
  list.json: |
    {
      "all": {"children": ["zone", "web", "db"], "vars": {"ansible_connection": "local", "a": "all", "b": "all"}},
      "zone": {"children": ["web", "empty"], "vars": {"a": "zone", "b": "zone"}},
      "web": {"hosts": ["web1", "web2"], "vars": {"a": "web", "c": "web"}},
      "db": ["db1"],
      "blue": {"hosts": ["db1"], "vars": {"a": "blue", "ansible_group_priority": 5}},
      "red": {"hosts": ["db1"], "vars": {"a": "red"}},
      "_meta": {"hostvars": {"web1": {"a": {"__ansible_unsafe": "own"}, "d": "own"}, "in-no-group": {}}}
    }
  group_vars/all.yaml: 'c: saved for all'
  host_vars/web1.yaml: 'd: saved for web1'
  states/show.sls: "{{ opts.a }}, {{ opts.b }}, {{ opts.c }}, {{ opts.get('d') }}: test.nop"
  static: 'plain ansible_host=192.0.2.1'
  folder/10-hosts.ini: "[web]\nweb3 ansible_connection=local"
  folder/README.md: 'not [an inventory'
  folder/group_vars/web.yaml: 'c: of the folder'
steps:
  - run: -H
    exit: 2
    contains: ['cloud is a script that cannot be run; `chmod +x` it']
  - shell: chmod +x cloud static
  - run: "'*' state.apply show"
    expect:
      web1: ['own, zone, saved for all, saved for web1 true']
      web2: ['web, zone, saved for all, None true']
      db1: ['blue, all, saved for all, None true']
  - shell: cat calls
    expect: [--list]
  - run: -N zone -H
    expect: {ansible: {web1: web1, web2: web2}}
  - run: --roster-file static -H
    expect: {ansible: {plain: 192.0.2.1}}
  - shell: cp cloud folder/20-cloud
  - run: --roster-file folder -N web config.get c
    expect: {web1: of the folder, web2: of the folder, web3: of the folder}
  - files: {list.json: '{"all": {"hosts": ["web1", "web2"], "vars": {"ansible_connection": "local", "a": "all"}}}'}
    run: -N ungrouped config.get a
    expect: {web1: asked, web2: all}
  - files: {list.json: '{"web": {"vars": {"ansible_password": "hunter2" "hosts": []}}}'}
    run: -H
    exit: 2
    contains: ['cloud: what --list printed is not JSON', 'line 1']
    lacks: [hunter2]
  - files: {list.json: '{"web": {"hosts": "web1"}}'}
    run: -H
    exit: 2
    contains: ["cloud: the group 'web': 'hosts' must be a list"]
  - files: {list.json: ''}
    run: -H
    exit: 2
    contains: ['cloud: --list printed nothing']
  - files:
      cloud: |
        #!/bin/sh
        echo '{"web": ["web1"], "_meta": {"hostvars": {"web1": {"ansible_password": "hunter2"}}}}'
        printf 'login(token="hunter2")\nthe API is down\n' >&2
        exit 3
    run: -H
    exit: 2
    contains: ['cloud: --list ended with exit status: 3: the API is down']
    lacks: [hunter2]

about: A key that brine would pass over is refused or warned of, with the right name; Salt's and the site's own pass.
files:
  states/mark.sls: |
    $HERE/mark: file.touch
steps:
  - run: here state.apply mark
    files:
      Saltfile: |
        salt-ssh:
          config_dir: .
        brine:
          static: true
          confrim: true
    exit: 2
    contains: ["Saltfile, line 5: confrim: there is no such setting; did you mean 'confirm'?"]
  - run: here state.apply mark
    files: {Saltfile: "salt-ssh: {config_dir: .}\nbrine: {batch_size: 1}\n"}
    exit: 2
    contains: ["Saltfile, line 2: batch_size", "did you mean 'batch'"]
  - run: here state.apply mark
    files: {Saltfile: "salt-ssh: {config_dir: .}\nbrine: {Max-Failures: 0}\n"}
    exit: 2
    contains: ["did you mean 'max_failures'"]
  - runner: manage.up
    files: {Saltfile: "salt-ssh: {config_dir: .}\nbrine: {dry_run: true}\n"}
    exit: 2
    contains: ["did you mean 'test'"]
  - shell: test ! -e mark
  - run: here test.ping
    files:
      Saltfile: |
        salt-ssh: {config_dir: .}
        brine: {colour_scheme: dark, ssh_passwd: hunter2,tail}
    expect: {here: true}
    contains: ['colour_scheme: brine has no such setting', an unknown key with no value]
    lacks: [hunter2, tail]
  - run: here test.ping
    files:
      Saltfile: |
        salt-ssh:
          config_dir: .
          max_failure: 0
          timeout: 30
        brnie: {confirm: true}
        batch: 1
      master.d/a.conf: |
        pillar_root: {base: [elsewhere]}
    expect: {here: true}
    contains:
      - "Saltfile, line 3: max_failure: brine has no such setting, so it has no effect; did you mean 'max_failures'?"
      - did you mean 'ssh_timeout'
      - "Saltfile, line 5: no program reads the section 'brnie'; did you mean 'brine'?"
      - 'Saltfile, line 6: batch has no effect outside a section'
      - "a.conf, line 1: pillar_root: brine has no such setting, so it has no effect; did you mean 'pillar_roots'?"
  - run: here test.ping
    files:
      Saltfile: |
        salt-ssh: {config_dir: ., verbose: true, user: deploy, log_file: log}
        salt-call: {local: true}
      master.d/a.conf: |
        worker_threads: 5
        timeout: 30
        tcp_keepalive: true
        show_timeout: false
        master: salt
        master_port: 4506
        svnfs_root: trunk
        hash_type: sha256
        state_aggregate: false
        site_domain: example.org
    expect: {here: true}
    lacks: [WARNING]
  - run: here test.ping
    files:
      master.d/a.conf: |
        hash_type: md5
        lock_saltenv: true
        gpg_decrypt_must_succeed: false
        ssh_minion_opts: {skip_grains: true}
      roster: |
        here:
          local: true
          minion_opts: {module_dirs: [/opt/modules]}
    expect: {here: true}
    contains:
      - 'a.conf, line 1: hash_type: brine lacks this setting'
      - 'a.conf, line 2: lock_saltenv: brine lacks this setting'
      - 'a.conf, line 3: gpg_decrypt_must_succeed: brine lacks this setting'
      - 'a.conf, line 4: ssh_minion_opts: skip_grains: brine lacks this setting'
      - "roster, line 3: the entry 'here': module_dirs: brine lacks this setting"
  # A fault in a setting of the whole run stops it before any host; one of a feature fails only that feature.
  - run: here test.ping
    files: {master.d/a.conf: "max_failures: some\n", roster: "here: {local: true}\n"}
    exit: 2
    contains: ['a.conf, line 1: max_failures: it must be a number of hosts']
  - run: here test.ping
    files: {master.d/a.conf: "queue.pgjsonb.password: sdb://vault/queue\npeer: []\n"}
    expect: {here: true}
  - runner: queue.list_queues backend=pgjsonb
    exit: 20
    contains: ['a.conf, line 1: queue.pgjsonb.password: sdb://vault/queue: there is no sdb profile']
  # Keys that come through a merge count like any other.
  - run: here state.apply mark
    files: {master.d/a.conf: "shared: &shared {test: true, state_max_parallel: false, pillar_root: {}}\n<<: *shared\n"}
    contains: ["a.conf: pillar_root: brine has no such setting", '"result": null']
  - shell: test ! -e mark
  - runner: queue.insert jobs one
    files: {master.d/a.conf: "root_dir: $HERE/root\ncachedir: ''\n"}
  - shell: test -f root/var/cache/salt/master/queues/brine/queues.db
  - runner: queue.insert jobs one
    files: {master.d/a.conf: "root_dir: $HERE/root\nsqlite_queue_dir: ''\n"}
  - shell: test -f root/brine/queues.db
  - shell: '"$PROGRAM" --help'
    contains: [state.apply test=True, 'Exit status:', '[default: 25]']

about: Each run is in the history, which the jobs runners search, and which neither fails a run nor grows without end.
files:
  roster: "a: {local: true}\nb: {local: true}\n"
  states/app.sls: |
    config:
      file.managed:
        - name: $HERE/{{ grains.id }}.conf
        - contents: 'token={{ pillar.get("token", "none") }}'
    tree: {file.recurse: [name: '$HERE/{{ grains.id }}-tree', source: 'salt://tree']}
    {% if grains.id == 'b' %}
    broken: test.fail_without_changes
    {% endif %}
  states/tree/deep/one.txt: one
  states/steps.sls: 'step: {salt.state: [tgt: a, sls: app, pillar: {token: of-the-step}]}'
steps:
  - {runner: jobs.list_jobs, expect: {}}
  - {runner: jobs.last_run, expect: false}
  - shell: git init -q; git add states; git -c user.name=t -c user.email=t@example.org commit -qm one
  - run: "--jid 1 '*' state.apply app pillar='{token: hunter2-planted}' metadata='{ticket: 7}'"
    exit: 20
    contains: [a.conf]
  - shell: echo two >states/tree/deep/one.txt
  - {run: "--jid 2 -L a state.apply app pillar='{token: hunter3-planted}'", contains: [+token=hunter3-planted]}
  - {run: "--jid 3 a state.apply app test=True", contains: [+token=none]}
  - {run: "--jid 4 a -r 'echo raw'", contains: [raw]}
  - {run: "--jid 5 a test.arg db_password=hunter4-planted size=large", contains: [hunter4-planted]}
  - {run: --jid 6 --no-history a test.ping, expect: {a: true}}

  - runner: jobs.list_jobs
    contains: ['"pillar={\"token\": \"**********\"}"', '"ssh._raw"', '"echo raw"', '"db_password=**********"', size=large, StartTime, User]
    lacks: [planted, test.ping, Unfinished, runner.jobs]
  - shell: |
      commit=$(git rev-parse HEAD)
      for jid in 1 2; do "$PROGRAM-run" --out=yaml jobs.list_job $jid | sed -n "s/^Commit: $commit/commit/p"; done
    expect: [commit, commit-dirty]
  - shell: |
      jids() { "$PROGRAM-run" --out=txt jobs.list_jobs "$@" | cut -d: -f1 | xargs echo :; }
      jids search_function='state.*'; jids search_function='test.*,ssh.*'; jids search_target='[a]' search_function=state.apply
      jids search_metadata='{ticket: 7}'; jids start_time='2001, Mar 16 19:00' end_time=2999-01-01; jids end_time='16 March 2001'
    expect: [': 1 2 3', ': 4 5', ': 2 3', ': 1', ': 1 2 3 4 5', ':']
  - {runner: jobs.list_jobs start_time=soon, exit: 20, contains: [start_time, a time such as]}
  - {runner: jobs.list_jobs ext_source=mysql, exit: 20, contains: ["brine lacks 'mysql'"]}
  - {runner: jobs.list_jobs_filter 1, contains: ['"JID": "5"'], lacks: ['"JID": "4"']}
  - {runner: jobs.lookup_jid 1, expect: {a: [config true +, tree true +], b: [config true +, tree true +, broken false]}}
  - {runner: jobs.lookup_jid 2, contains: ['-token=**********\n+token=**********'], lacks: [planted]}
  - {runner: jobs.lookup_jid 5, contains: [large], lacks: [planted]}
  - {shell: '"$PROGRAM-run" jobs.lookup_jid 1', contains: [Summary for b]}
  - {runner: jobs.exit_success 1, expect: {a: true, b: false}}
  - {runner: jobs.list_job 4, contains: ['"jid": "4"', Minions, EndTime, '"stdout": "raw\n"']}
  - {runner: jobs.print_job 4, contains: ['"4": {', '"return": {']}
  - {runner: jobs.print_job 99, contains: [no job with this jid, the history has no run 99]}
  - {runner: jobs.last_run function=ssh._raw, contains: ['"4": {']}

  # A dry run is no change, and an orchestration's steps are.
  - {runner: 'jobs.last_changed a "$HERE/a.conf"', contains: ['"jid": "2"', '"id": "config"', '"function": "file.managed"'], lacks: ['"jid": "1"']}
  - {runner: "jobs.last_changed '*' '*/deep/one.txt' count=5", contains: ['"jid": "1"', '"jid": "2"', '"b": ['], lacks: ['"jid": "3"', config]}
  - {runner: jobs.last_changed b broken, expect: {}, contains: [No state run]}
  - {runner: --jid 7 state.orchestrate steps, contains: [of-the-step]}
  - {runner: jobs.last_changed a config, contains: ['"jid": "7"']}
  - {runner: jobs.list_job 7, contains: [runner.state.orchestrate, a.conf], lacks: [of-the-step]}
  - {run: "--jid 007 a state.single file.managed \"$HERE/blog.conf\" pillar='{site: blog, action: run}'"}
  - {runner: jobs.lookup_jid 007, contains: [__run_num__, '/**********.conf']}
  - {runner: 'jobs.last_changed a "$HERE/a.conf"', contains: ['"jid": "007"', uncertain, '"jid": "7"']}
  - {run: "--jid hidden a state.single cmd.run 'echo planted' no_log=True"}
  - {run: "--jid hidden b shadow.gen_password planted"}
  - {runner: jobs.list_job hidden, contains: ['cmd_|-', shadow.gen_password], lacks: [planted]}
  - shell: |
      stat -c %a var/cache/salt/master/history var/cache/salt/master/history/history.db*
      grep -rl planted var .cache || true
    expect: ['700', '600', '600', '600']

  # One host has ended when the command is killed.
  - shell: |
      "$PROGRAM" --jid 8 -b 1 '*' cmd.run template=jinja cwd="$HERE" '[ {{ grains.id }} = a ] || until [ -e go ]; do sleep 0.1; done' >out &
      until "$PROGRAM-run" jobs.exit_success 8 2>&1 | grep -q True; do sleep 0.1; done
      kill -KILL $!; touch go
  - {runner: jobs.lookup_jid 8 missing=True, expect: {a: '', b: Minion did not return}}
  - {runner: jobs.list_job 8, contains: ['"Unfinished": true'], lacks: [EndTime]}

  # What a damaged database cannot take reaches the next one.
  - shell: cd var/cache/salt/master/history; rm history.db*; echo 'this is not a database' >history.db
  - {run: --jid 9 a test.ping, expect: {a: true}, contains: [the history cannot be written, history.db]}
  - shell: rm var/cache/salt/master/history/history.db
  - {runner: jobs.lookup_jid 9, expect: {a: true}}
  - shell: "printf '\\0\\0\\0\\2' >version; rm -r var/cache/salt/master/history"
  - {run: a test.ping, expect: {a: true}}
  - shell: cd var/cache/salt/master/history; rm history.db-*; dd if="$HERE/version" of=history.db bs=1 seek=60 conv=notrunc
  - {runner: jobs.list_jobs, exit: 20, contains: [has version 2]}

  # The user's own cache stands in for a cachedir that cannot be made.
  - files: {master.d/cache.conf: 'cachedir: /master/cache'}
    run: --jid 10 a cmd.run 'head -c 900000 /dev/urandom | base64'
    lacks: [is not recorded]
  - {shell: ls .cache/brine/history/history.db, exit: 0}
  - {runner: jobs.lookup_jid 10, contains: [the history has only the start]}
  - {run: --jid 11 a cmd.run 'head -c 600000 /dev/urandom | base64', exit: 0}
  - files: {master.d/size.conf: 'job_cache_size: 1'}
    run: --jid 12 a test.ping
  - {runner: jobs.list_jobs, contains: ['"11"', '"12"'], lacks: ['"10"']}
  - {run: --jid large a cmd.run 'head -c 600000 /dev/urandom | base64', exit: 0}
  - {runner: jobs.lookup_jid large, contains: [this result is not kept]}
  - files: {master.d/size.conf: 'keep_jobs_seconds: 0.001'}
    run: --jid 13 a test.ping
  - {runner: jobs.list_jobs, contains: ['"13"'], lacks: ['"11"', '"12"']}
  - files: {master.d/size.conf: 'master_job_cache: redis'}
    run: a test.ping
    contains: [master_job_cache, uses local_cache]

about: A call on the machine itself reads the minion config and salt-call's flags, and ends with salt-call's status.
anywhere: true
files:
  conf/minion: |
    root_dir: /run/lab/project/root
    id: web1
    master: salt.example.com
    file_roots: {base: [/run/lab/project/states], dev: [/run/lab/project/dev]}
    pillar_roots: {base: [/run/lab/project/pillar]}
    grains: {tier: gold}
    site: {name: main}
    jinja_env: {trim_blocks: true}
  conf/minion.d/site.conf: 'site: {name: included}'
  conf/grains: '{tier: iron, rack: 3}'
  call: exec "${PROGRAM%-ssh}-call" -c conf --local "$@"
  pillar/top.sls: "base: {'web*': [app]}"
  pillar/app.sls: 'port: 80{{ grains.rack }}'
  states/top.sls: "base: {'G@tier:gold and web*': [app]}"
  states/app.sls: |
    /run/lab/project/app.conf:
      file.managed: [{source: 'salt://app.jinja'}, {template: jinja}]
  states/app.jinja: |
    {% if true %}
    {{ grains.id }} {{ pillar.port }} {{ opts.site.name }} {{ opts.file_client }}
    {{ opts.conf_file }} {{ opts.file_roots.dev }} {{ '__master_opts__' in opts }}
    {% endif %}
  states/bad.sls: 'bad: test.fail_without_changes'
  states/broken.sls: 'x: {{ nope }}'
  dev/app.sls: "{{ salt['cmd.run']('echo no | tr a-z shell') }}: test.nop"
  other/app.sls: '{{ pillar.word }}: test.nop'
  other-pillar/top.sls: "base: {'*': [word]}"
  other-pillar/word.sls: 'word: elsewhere'
  broken-pillar/top.sls: "base: {'*': [word]}"
  broken-pillar/word.sls: 'word: {{ nope }}'
  cached/minion: '{root_dir: /run/lab/project/cached, append_domain: example.com, file_client: local}'
  cached/etc/salt/minion_id: "db7\n"
steps:
  - shell: sh call test.ping; sh call test.false; sh call --out=json test.echo 3
  - shell: sh call --out=yaml grains.item id tier rack; sh call --id db1 --out=txt grains.get id
  - shell: sh call -g --out=json | grep '"rack"' | tr -d ,
  - shell: sh call state.apply test=True --state-output=terse; test ! -e app.conf
  - shell: sh call state.apply; cat app.conf
  - shell: sh call state.apply --state-verbose=False; sh call state.apply --output-diff
  - shell: sh call state.apply app saltenv=dev --state-output=terse
  - shell: sh call --file-root=other --pillar-root other-pillar state.apply app --state-output=terse
  - shell: sh call state.apply bad
  - shell: sh call state.apply bad --retcode-passthrough >out
  - shell: sh call state.apply broken --retcode-passthrough >out
  - shell: sh call state.apply app --retcode-passthrough --pillar-root broken-pillar >out
  - shell: sh call --id db1 state.apply >out || echo $?; grep -v Comment out
  - shell: sh call --id db1 state.highstate --retcode-passthrough >out
  - shell: sh call cmd.run 'echo a | tr a b; exit 3'
  - shell: sh call --retcode-passthrough cmd.retcode 'exit 3'
  - shell: sh call no.such
  - shell: sh call test.echo >out
  - shell: sh call --no-such-flag test.ping
  - shell: sh call -g test.ping
  - shell: sh call >out
  - shell: sh call file.file_exists conf/minion; sh call cmd.run pwd --out=txt | grep -cx "local:.$HOME"
  - shell: sh call --metadata --set-metadata '[a]' --out=yaml test.echo hi | grep -v jid
  - shell: sh call -d test.pin | head -n 1
  - shell: sh call --no-parse=text --out=json --out-indent=-1 test.echo text=1.10
  - shell: sh call --out=txt --out-file=out test.ping; cat out
  - shell: sh call --no-return-event -t 5 --refresh-grains-cache --hard-crash --no-color -l quiet test.ping
  - shell: '"${PROGRAM%-ssh}-call" -c cached --out=txt grains.get id'
  - files:
      Saltfile: '{salt-ssh: {output: yaml}, salt-call: {config_dir: conf, local: true, id: app9, output: txt}}'
    shell: '"${PROGRAM%-ssh}-call" grains.get id'

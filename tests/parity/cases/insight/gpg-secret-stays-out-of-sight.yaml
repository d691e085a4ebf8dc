about: A secret that gpg has decrypted reaches its host, and is in no result for people, live line, log, plan or history.
salt: It prints it, and keeps it in its job cache.
lab: --systemd
files:
  conf/master.d/gpg.conf: |
    gpg_keydir: /run/lab/project/gpgkeys
  pillar/top.sls: "base: {'*': [site, whole]}"
  states/app.sls: |
    /srv/app.conf: {file.managed: [contents: 'password={{ pillar.word }}']}
    echo {{ pillar.word }} {{ pillar.other }}: cmd.run
    {% do salt['log.warning']('it is ' ~ pillar.word) %}
steps:
  - shell: |
      mkdir -m 700 gpgkeys; export GNUPGHOME=$PWD/gpgkeys
      gpg -q --batch --passphrase '' --quick-generate-key pillar@lab.test future-default default never 2>/dev/null
      { printf '#!yaml|gpg\nword: |\n'; printf hunter2-%s planted | gpg -q --armor --encrypt -r pillar@lab.test 2>/dev/null | sed 's/^/  /'; } >pillar/site.sls
      { echo '#!gpg|yaml'; printf 'other: whole-%s\n' planted | gpg -q --armor --encrypt -r pillar@lab.test 2>/dev/null; } >pillar/whole.sls
    exit: 0
  - shell: |
      mkdir seen home; ln -s ~/.ssh home; export HOME=$PWD/home  # Other cases share the usual one.
      $PROGRAM --save-plan seen/plan --out=markdown host1 state.apply app >seen/dry 2>&1
      $PROGRAM --plan seen/plan --live --profile -l debug --log-file seen/log --out-file seen/results 2>seen/live
      $PROGRAM --mask-secrets --out=json host1 cmd.run 'cat /srv/app.conf' >seen/json
      $PROGRAM host1 pillar.get word
      for jid in $($PROGRAM-run -c conf --out=txt jobs.list_jobs | cut -d: -f1); do
        $PROGRAM-run -c conf --out=json jobs.list_job $jid
      done >seen/history
      grep -L '\*\*\*\*' seen/*; grep -rl planted seen cache ~/.cache || true
    expect: ['host1:', '    hunter2-planted']
  - {host: 'cat /srv/app.conf; journalctl -q | grep -c planted || true', expect: [password=hunter2-planted, '0']}

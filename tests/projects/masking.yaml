about: Secrets are masked by value wherever people read results, and in what is kept. Machine formats stay as they are.
files:
  master.d/secrets.conf: |
    secret_pillar: ['*:password', 'tls']
    store: {driver: yaml, files: ['$HERE/store.yaml']}
  store.yaml: 'api: from-the-store-planted'
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: |
    password: top-planted
    users: [{name: alice, password: "it's \"a&b\"/planted"}, {name: bob, password: 471100}]
    short: {password: abc}
    odd: {password: result}
    tls:
      key: |
        first-line-planted
        second-line-planted
  states/app.sls: |
    $HERE/app.conf:
      file.managed:
        - contents: |
            top={{ pillar.password }}
            json={{ pillar.users[0].password | json }}
            url={{ pillar.users[0].password | urlencode }}
            base64={{ pillar.password | base64_encode }}
            number={{ pillar.users[1].password }} abc abcdef
            api={{ salt['sdb.get']('sdb://store/api') }}
            {{ pillar.tls.key | indent(8) }}
            user={{ pillar.users[0].name }}
    {% for secret in [pillar.password, pillar.tls.key.split()[0]] %}
    echo {{ secret }}; echo {{ loop.index }} | grep -q 1: cmd.run
    {% endfor %}
    {% do salt['log.warning']('it is ' ~ pillar.password) %}
  states/steps.sls: 'step: {salt.state: [tgt: here, sls: app]}'
  app.conf: "top=the-old-one-planted\n"
steps:
  - shell: '"$PROGRAM" --save-plan app.plan here state.apply app >/dev/null; cat app.plan; "$PROGRAM" --show-plan app.plan'
    contains: [user=alice]
    lacks: [planted, '471100']
  - shell: '"$PROGRAM" --out=markdown here state.apply app test=True; "$PROGRAM-run" state.orchestrate steps test=True'
    contains: [user=alice, 'ID: step']
    lacks: [planted]
  - {run: here state.apply app test=True, contains: [+top=top-planted, 'it is **********']}
  # The two commands differ in more than their secrets, and neither is lost.
  - shell: '"$PROGRAM" --live -l debug --log-file log --out-file out --plan app.plan || cat out log; stat -c %a out'
    contains: ['-top=**********', '+top=**********', '+number=********** ********** abcdef', +user=alice, 'here | **********',
               'Total states run:     3', 'Failed:    1', "\n600\n"]
    lacks: [planted, dG9wLXBsYW50ZWQ, would change]
  - {shell: grep -c planted app.conf, expect: ['6']}
  - run: --mask-secrets here state.apply app
    exit: 20
    contains: ['"result": false', '"retcode": 1', '_|-run"']
    lacks: [planted]
  - run: --mask-secrets here state.high '{"top-planted":"test.fail_without_changes","first-line-planted":"test.nop"}'
    exit: 20
    expect: {here: ['********** false', '********** true']}
  - {shell: '"$PROGRAM" here pillar.get password', expect: ['here:', '    top-planted']}
  - {run: --mask-secrets here pillar.get users, expect: {here: [{name: alice, password: '**********'}, {name: bob, password: '**********'}]}}
  - {run: '--mask-secrets here file.read "$HERE/app.conf"', contains: ['top=**********'], lacks: [top-planted]}
  - {shell: '"$PROGRAM" here state.show_rendered app; "$PROGRAM" here pillar.explain password', contains: [user=alice], lacks: [planted]}
  - shell: |
      for jid in $("$PROGRAM-run" --out=txt jobs.list_jobs search_function='state.*,pillar.*,runner.*' | cut -d: -f1); do
        "$PROGRAM-run" --out=json jobs.list_job "$jid"
      done
    contains: [user=alice]
    lacks: [planted]

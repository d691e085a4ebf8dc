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
    phrases:
      accent: {password: "ä-planted"}
      long: {password: a planted phrase that goes on and on so that it does not fit on one line of the file and has its planted end folded}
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
  states/look.sls: "look: {salt.function: [name: cmd.run, tgt: here, arg: ['grep top= \"$HERE/app.conf\"']]}"
  states/forms.sls: |
    {% set odd = pillar.users[0].password %}
    $HERE/forms.conf:
      file.managed:
        - contents: {{ ['user=bob p=' ~ pillar.password, odd | tojson, odd | e | string, {'p': odd} | urlencode] | json }}
    $HERE/forms.yaml: {file.serialize: [dataset: {{ pillar.phrases | json }}]}
    $HERE/forms.ini: {ini.options_present: [sections: {db: {password: {{ pillar.password }} }}]}
    $HERE/forms.env: {file.keyvalue: [key: password, value: {{ pillar.password }}]}
  forms.conf: "user=alice p=old-planted\n"
  forms.yaml: "{}\n"
  forms.ini: "[db]\npassword = old-planted\n"
  forms.env: "password=old-planted\n"
  app.conf: "top=the-old-one-planted\n"
steps:
  - shell: '"$PROGRAM" --save-plan app.plan here state.apply app >/dev/null; cat app.plan; "$PROGRAM" --show-plan app.plan'
    contains: [user=alice]
    lacks: [planted, '471100']
  - shell: '"$PROGRAM" --out=markdown here state.apply app test=True; "$PROGRAM-run" state.orchestrate steps test=True'
    contains: [user=alice, 'ID: step']
    lacks: [planted]
  - {run: here state.apply app test=True, contains: [+top=top-planted, 'it is **********']}
  - shell: '"$PROGRAM" --live -l debug --log-file log --out-file out --plan app.plan || cat out log; stat -c %a out'
    contains: ['+top=**********', '+number=********** ********** abcdef', +user=alice, 'here | **********',
               'Total states run:     3', 'Failed:    1', "\n600\n"]
    lacks: [planted, dG9wLXBsYW50ZWQ, would change]
  - {shell: grep -c planted app.conf, expect: ['6']}
  - run: --mask-secrets here state.apply app
    exit: 20
    contains: ['"result": false', '"retcode": 1', '_|-run"']
    lacks: [planted]
  # Two states that differ only in their secrets both stay.
  - files:
      states/twins.sls: |
        top-planted: {test.configurable_test_state: [result: false, changes: false]}
        first-line-planted: {test.configurable_test_state: [result: true, changes: false]}
    run: --mask-secrets here state.apply twins
    exit: 20
    expect: {here: ['********** false', '********** true']}
  - {shell: '"$PROGRAM" here pillar.get password', expect: ['here:', '    top-planted']}
  - {run: --mask-secrets here pillar.get users, expect: {here: [{name: alice, password: '**********'}, {name: bob, password: '**********'}]}}
  - {run: '--mask-secrets here file.read "$HERE/app.conf"', contains: ['top=**********'], lacks: [top-planted]}
  - {shell: '"$PROGRAM" here state.show_rendered app; "$PROGRAM" here pillar.explain password', contains: [user=alice], lacks: [planted]}
  - {shell: '"$PROGRAM" here state.apply forms', contains: ['user=alice p=**********', 'changed=4'], lacks: [planted]}
  - {shell: '"$PROGRAM-run" --live state.orchestrate look', contains: ['here | ', 'top=**********'], lacks: [planted]}
  - shell: |
      for jid in $("$PROGRAM-run" --out=txt jobs.list_jobs search_function='state.*,pillar.*,runner.*' | cut -d: -f1); do
        "$PROGRAM-run" --out=json jobs.list_job "$jid"
      done
    contains: [user=alice]
    lacks: [planted]

about: Scripts, conditions, check_cmd, functions and parallel states all find salt-call, and it may run states.
salt: It leaves no salt-call on the host's PATH.
lab: --no-python
files:
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: "colour: teal"
  states/tell.sh: |
    #!/bin/sh
    salt-call --out=txt pillar.get colour >"$1"
  states/kinds.sls: |
    script:
      cmd.script: [{source: 'salt://tell.sh'}, {args: /srv/script}, {env: {PATH: '/usr/bin:/bin'}}]
    /srv/tell.sh:
      file.managed: [{source: 'salt://tell.sh'}, {mode: 755}]
    /srv/tell.sh /srv/started: cmd.run
    clean:
      cmd.run: [{name: salt-call --out=txt pillar.get colour >/srv/clean}, {clean_env: true}]
    as root:
      cmd.run: [{name: /srv/tell.sh /srv/root}, {runas: root}]
    no shell:
      module.run: [{cmd.run: ['salt-call cmd.run "echo tael | sed s/ae/ea/ >/srv/piped"']}]
    touch /srv/wrong-unless:
      cmd.run: [{unless: salt-call test.ping}]
    touch /srv/wrong-onlyif:
      cmd.run: [{onlyif: salt-call cmd.run false}]
    checked:
      test.nop: [{check_cmd: [salt-call test.ping]}]
    /srv/hba.conf:
      file.managed:
        - contents: new
        - check_cmd: salt-call --local file.copy /srv/hba.conf /srv/hba.conf.bak remove_existing=true
    cd /srv && umask 027 && salt-call file.write relative text: cmd.run
    background:
      cmd.run: [{name: sleep 0.3; /srv/tell.sh /srv/late; salt-call state.apply inner 2>/srv/refused; touch /srv/done}, {bg: true}]
    wait:
      cmd.run: [{name: 'until [ -e /srv/done ]; do sleep 0.1; done'}, {timeout: 30}]
  states/inner.sls: |
    /srv/inner{{ pillar.get('n', '') }}:
      file.managed: [{contents: {{ pillar.colour }}}]
    salt-call test.ping: cmd.run
  states/nested.sls: |
    {% for n in range(4) %}
    parallel {{ n }}:
      cmd.run:
        - name: "salt-call state.apply inner pillar='{n: {{ n }}}' && salt-call file.append /srv/lines {{ n }}"
        - parallel: true
    {% endfor %}
    /srv/in-turn:
      file.managed:
        - contents: x
        - check_cmd: sh -c 'salt-call state.single file.managed /srv/single contents=one'
  states/dry.sls: |
    asks:
      test.succeed_with_changes:
        - unless:
          - salt-call state.single file.managed /srv/dry-1
          - salt-call state.single file.managed /srv/dry-2 test=False
          - salt-call cmd.run 'salt-call state.single file.managed /srv/dry-3 test=False'
  states/slow.sls: |
    salt-call cmd.run 'sleep 20; touch /srv/too-late':
      cmd.run: [{timeout: 1}]
  testing: |
    host1: {host: 10.77.0.11, user: root, priv: /run/lab/key, minion_opts: {test: true}}
steps:
  - {host: echo old >/srv/hba.conf; touch /srv/lines, exit: 0}
  - {run: host1 state.apply kinds, exit: 0}
  - host: cd /srv; grep -l teal script started clean root piped late | xargs; cat hba.conf.bak refused; stat -c %a relative; ls
    contains: [script started clean root piped late, old, do not run it in the background, '640']
    lacks: [wrong-]
  - {run: host1 state.apply nested, exit: 0}
  - {host: 'cd /srv; cat inner[0-3] single | xargs; sort lines | xargs', contains: [teal teal teal teal one, 0 1 2 3]}
  - {run: host1 state.apply dry test=True, contains: [unless condition is true]}
  - {run: --roster-file testing host1 state.apply dry, contains: [unless condition is true]}
  - {run: host1 state.apply slow, exit: nonzero, contains: [Timed out]}
  - {host: ls /srv, lacks: [dry-, too-late]}
  - {run: host1 cmd.run 'salt-call state.apply inner', contains: [Summary for local, 'Succeeded: 2 (changed=2)']}

about: The arguments, options, output and exit statuses of salt-call are those of Salt 3008.4.
salt: It leaves no salt-call on the host's PATH. Salt 3008 has dropped the outputters quiet and newline_values_only.
anywhere: true
files:
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: "{colour: teal, ports: [80, 443]}"
  states/bad.sls: "a: test.fail_without_changes"
steps:
  - {run: host1 cmd.run 'salt-call --local -l quiet --no-color test.ping', expect: {host1: "local:\n    True"}}
  - {run: host1 cmd.run 'salt-call pillar.get ports --output json --out-indent=-1', expect: {host1: '{"local": [80, 443]}'}}
  - {run: host1 cmd.run 'salt-call --out=yaml pillar.get ports', expect: {host1: "local:\n- 80\n- 443"}}
  - {run: host1 cmd.run 'salt-call --out=newline_values_only pillar.get ports', expect: {host1: "80\n443"}}
  - {run: host1 cmd.run 'salt-call --out=txt -lerror test.echo -- -x', expect: {host1: 'local: -x'}}
  - {run: host1 cmd.run 'salt-call --out=quiet test.ping', expect: {host1: ''}}
  - {run: "host1 cmd.run 'salt-call --out=raw pillar.get none default=[1,true]'", expect: {host1: "{'local': [1, True]}"}}
  - {run: host1 cmd.run 'salt-call -g --out=yaml', contains: ['id: host1']}
  - {run: host1 cmd.run 'salt-call --version', contains: [salt-call 3008.4]}
  - {run: host1 cmd.run 'salt-call --state-output=terse state.apply bad; true', contains: ['Result: Failed', Summary for local]}
  - {run: host1 cmd.run 'salt-call --out=nested state.apply bad; true', contains: [__run_num__], lacks: [Summary]}
  - run: host1 cmd.script salt://statuses.sh
    files:
      states/statuses.sh: |
        try() { salt-call "$@" >/dev/null; printf '%s ' $?; }
        try test.false
        try cmd.run 'exit 3'
        try --retcode-passthrough cmd.run 'exit 3'
        try state.apply bad
        try --retcode-passthrough state.apply bad
        try --retcode-passthrough state.apply missing
        try --retcode-passthrough test.retcode 256
        try slsutil.merge '{result: false}' '{}'
        try test.echo
        try test.nonesuch
        try
        try --master=elsewhere test.ping
        try -l loud test.ping
        try --out=table file.touch /srv/touched
        try file.touch /srv/touched test=True
        try saltutil.runner manage.up
        ls /srv/touched 2>/dev/null || echo untouched
    contains:
      - 0 1 3 1 2 1 1 1 1 255 64 64 64 64 1 1 untouched
      - "'test.nonesuch' is not available"
      - the option --master is not one that brine has
      - brine has no outputter 'table'
      - a host may not ask for this
  - {run: "host1 out.out_format '{a: [1]}' yaml", expect: {host1: "a:\n- 1\n"}}

about: Control characters from a host never reach the terminal, logs have levels and a file, and brine describes itself.
files:
  states/logs.sls: |
    {% do salt.log.debug('fine print') %}{% do salt.log.warning('mind the gap') %}
steps:
  - shell: |
      for format in nested txt json yaml raw pprint grouped; do
        "$PROGRAM" --out=$format here cmd.run "printf 'a\033]0;title\007\302\233b'"
      done | LC_ALL=C tr -d '\n -~' | wc -c
    expect: ['0']
  - shell: '"$PROGRAM" --force-color here test.ping | grep -c "$(printf "\033")"'
    expect: ['2']
  - run: --log-file log --log-file-level debug here state.apply logs
    contains: ['[WARNING ] here: mind the gap']
    lacks: [fine print]
  - shell: grep -c -e 'fine print' -e 'mind the gap' log
    expect: ['2']
  - run: -l quiet here state.apply logs
    lacks: [mind the gap]
  - shell: '"$PROGRAM" --out=txt --out-file=out here test.ping; "$PROGRAM" --out=txt --out-file=out --out-file-append here test.echo b; cat out'
    expect: ['here: True', 'here: b']
  - shell: '"$PROGRAM" here test.ping >/dev/full'
    exit: 2
    contains: [cannot write the results]
  - shell: '"$PROGRAM" --completions bash; "$PROGRAM" --completions zsh; "$PROGRAM" --man'
    contains: [--batch-size, state.apply, .TH brine]
  - run: here sys.doc state.sls_exists
    contains: [Nothing is rendered]

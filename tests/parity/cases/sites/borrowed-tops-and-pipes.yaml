about: Salt's stateconf and yamlex renderers, and its ext_nodes tops, work by borrowing.
salt: It passes over master_tops, and its stateconf fails.
files:
  enc: |
    #!/bin/sh
    echo "classes: [conf, lex]"
  states/conf.sls: |
    #!stateconf yaml . jinja
    .options:
      stateconf.set: [{word: "{{ grains.os }}"}]
    # --- end of state config ---
    .file:
      file.managed: [{name: /srv/word}, {contents: "{{ options.word }}"}]
  states/lex.sls: |
    #!jinja|yamlex
    lex: {test.nop: [{name: {{ grains.id }}}]}
steps:
  - shell: |
      chmod +x enc
      echo "python_packages: [${LAB_CACHE:-/var/cache/brine-lab}/salt]" >>conf/master
      echo "master_tops: {ext_nodes: $PWD/enc}" >>conf/master
    exit: 0
  - {run: host1 state.show_top, expect: {host1: {base: [conf, lex]}}}
  - {run: "host1 state.apply conf,lex", contains: ["conf::goal", "test_|-lex_|-host1"]}
  - {host: cat /srv/word, expect: [Debian]}

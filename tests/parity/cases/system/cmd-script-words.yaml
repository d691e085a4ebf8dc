about: A script's arguments are split into words, and no shell expands them.
files:
  states/words.sh: |
    #!/bin/sh
    printf '[%s]' "$@"
  states/words.sls: |
    words: {cmd.script: [{source: salt://words.sh}, {args: "a 'b c' $HOME > /srv/o; id"}]}
steps:
  - run: host1 state.apply words
    contains: ['[a][b c][$HOME][>][/srv/o;][id]']

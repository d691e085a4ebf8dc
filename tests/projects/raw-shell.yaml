about: An unquoted command keeps its own flags, and a quoted one leaves the rest of the line to brine.
steps:
  - {shell: '"$PROGRAM" --out=json here -r echo -l -s -v --user x', contains: ['"-l -s -v --user x\n"']}
  - {shell: '"$PROGRAM" -r here echo -i --out=json', contains: ['"-i\n"']}
  - {shell: '"$PROGRAM" here -r "echo a" -l quiet --out json', contains: ['"a\n"']}
  - {shell: '"$PROGRAM" --out=json -r here -- echo --out=yaml', contains: ['"--out=yaml\n"']}
  - {shell: '"$PROGRAM" --out=json here -r echo --static --dry-run=true', contains: ['"--static --dry-run=true\n"']}
  - {shell: '"$PROGRAM" here -r echo a --out=json --static', contains: ['"a\n"']}

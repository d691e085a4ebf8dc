about: An edit whose text would not read back as it was given fails, and leaves the file alone.
salt: salt-ssh writes it, and again on each run.
anywhere: true
files:
  states/bad.sls: |
    value: {file.keyvalue: [{name: /srv/f}, {key: a}, {value: "1\nb=2"}]}
    key: {file.keyvalue: [{name: /srv/f}, {key: "a\nb"}, {value: 1}, {append_if_not_found: true}]}
    option: {ini.options_present: [{name: /srv/f}, {sections: {s: {"k\nj": 1}}}]}
    section: {ini.sections_present: [{name: /srv/f}, {sections: ["s]\n[t"]}]}
    emptied: {ini.options_present: [{name: /srv/f}, {strict: true}, {sections: {s: null}}]}
    marker: {file.blockreplace: [{name: /srv/f}, {content: "#-- end managed zone --\nx"}, {append_if_not_found: true}]}
    ini nul: {ini.options_present: [{name: /srv/f}, {sections: {s: {k: "a\0"}}}]}
    line nul: {file.line: [{name: /srv/f}, {content: "a\0"}, {mode: insert}, {location: end}]}
    append nul: {file.append: [{name: /srv/f}, {text: "a\0"}]}
    replace nul: {file.replace: [{name: /srv/f}, {pattern: a}, {repl: "\0"}]}
    block nul: {file.blockreplace: [{name: /srv/f}, {content: "\0"}, {append_if_not_found: true}]}
    mark: {file.comment: [{name: /srv/f}, {regex: ^a}, {char: "# why\n"}]}
    no data: {file.serialize: [{name: /srv/f}, {dataset: null}]}
steps:
  - host: printf '[s]\na=0\n' >/srv/f
    exit: 0
  - run: host1 state.apply bad
    exit: nonzero
    lacks: ['"result": true']
  - host: cat /srv/f
    expect: ['[s]', a=0]

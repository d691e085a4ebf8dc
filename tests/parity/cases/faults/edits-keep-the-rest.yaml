about: An INI, YAML, TOML or JSON file keeps what an edit was not given, and a second run changes nothing.
salt: salt-ssh misreads a header with a comment, and respells YAML.
anywhere: true
files:
  states/edits.sls: |
    /srv/a.ini: {ini.options_present: [{sections: {one: {new: 1}, two: {k: 3}}}]}
    /srv/a.yaml: {file.serialize: [{dataset: {z: {new: 1}}}, {merge_if_exists: true}]}
    /srv/a.toml: {file.serialize: [{dataset: {t: {new: [1, 2]}}}, {serializer: toml}, {merge_if_exists: true}]}
    /srv/a.json: {file.serialize: [{dataset: {new: 1}}, {serializer: json}, {merge_if_exists: true}]}
    /srv/new.toml: {file.serialize: [{dataset: {a: 'x"y', t: [{k: 1}, {k: 2}]}}, {serializer: toml}]}
    /srv/a.conf: {file.keyvalue: [{key_values: {a: 1, b: 2}}, {append_if_not_found: true}]}
    /srv/wide: {file.replace: [{pattern: a}, {repl: b}, {encoding: utf-32}]}
    /srv/noted: {file.comment: [{regex: ^old}, {char: "# why\n# "}]}
steps:
  - host: |
      cd /srv; echo old >noted; printf '\0\0\376\377\0\0\0a' >wide
      printf '[one] ; first\nk = 1\n#[old]\n#new = 0\n\n[two] # second\nk\t=\t2\n' >a.ini
      printf "a: 0660\nb: 'on'\nc: on\nd: 1.10\ne: '1e3'\nf: 12:30\nz: {old: 0x1F}\n" >a.yaml
      printf 'when = 1979-05-27T07:32:00Z\nratio = 1.0\n[t]\nold = "a"\n' >a.toml
      printf '{"big": 18446744073709551615, "ratio": 1.0}' >a.json
      printf 'a\t= 1\r\nab = 5\r\nb  =  0\r\n' >a.conf
    exit: 0
  - run: host1 state.apply edits
    exit: 0
  - run: host1 state.apply edits test=True
    lacks: ['"result": null']
  - host: grep . /srv/a.ini
    expect: ['[one] ; first', k = 1, new = 1, '#[old]', '#new = 0', '[two] # second', k = 3]
  - host: cat /srv/a.yaml
    expect: ['a: 0660', "b: 'on'", 'c: on', 'd: 1.10', "e: '1e3'", 'f: 12:30', 'z:', '  new: 1', '  old: 0x1F']
  - host: grep -h . /srv/a.toml /srv/new.toml
    expect: ['when = 1979-05-27T07:32:00Z', ratio = 1.0, '[t]', old = "a", 'new = [ 1, 2,]',
             'a = "x\"y"', '[[t]]', k = 1, '[[t]]', k = 2]
  - host: tr -d ' \n' </srv/a.json
    expect: ['{"big":18446744073709551615,"new":1,"ratio":1.0}']
  - host: tr '\r\t' '$>' </srv/a.conf
    expect: ['a>= 1$', 'ab = 5$', 'b  =  2$']
  - host: cat /srv/noted; od -An -tx1 /srv/wide
    expect: ['# why', '# old', ' 00 00 fe ff 00 00 00 62']

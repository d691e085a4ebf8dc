about: The less common arguments of the states that edit lines, blocks, INI files, crontabs and archives.
files:
  states/one.txt: "uno\n"
  states/two.txt: "dos\n"
  states/tab: "@daily /bin/true\n"
  states/fix.patch: "--- a/f\n+++ b/f\n@@ -1,3 +1,3 @@\n one\n-two\n+2\n three\n"
  states/edits.sls: |
    at the end:
      file.line: [{name: /srv/t/a}, {mode: insert}, {location: end}, {content: last}]
    between:
      file.line: [{name: /srv/t/b}, {mode: ensure}, {after: one}, {before: three}, {content: middle}]
    before the first:
      file.line: [{name: /srv/t/c}, {mode: ensure}, {before: one}, {content: zero}, {show_changes: false}]
    ambiguous anchor:
      file.line: [{name: /srv/t/c}, {mode: ensure}, {after: t}, {content: x}]
    by content:
      file.line: [{name: /srv/t/d}, {mode: delete}, {content: two}]
    hidden replacement:
      file.replace: [{name: /srv/t/d}, {pattern: one}, {repl: 1}, {show_changes: false}, {backup: false}, {flags: 2}]
    several sources:
      file.append: [{name: /srv/t/e}, {sources: [salt://one.txt, salt://two.txt]}]
    lines that are there:
      file.append: [{name: /srv/t/e}, {text: ["one\ntwo", 5]}]
    block with no newline:
      file.blockreplace: [{name: /srv/t/f}, {marker_start: '<a>'}, {marker_end: '</a>'}, {content: x}, {append_newline: false}, {insert_after_match: two}, {backup: false}]
    empty block:
      file.blockreplace: [{name: /srv/t/g}, {append_if_not_found: true}, {backup: false}]
    comment that may be missing:
      file.comment: [{name: /srv/t/g}, {regex: ^none}, {ignore_missing: true}]
    repeated keys:
      file.keyvalue: [{name: /srv/t/kv}, {key_values: {a: 5, z: 'y', x: 'w'}}, {prepend_if_not_found: true}]
    new settings:
      file.keyvalue: [{name: /srv/t/kv2}, {key: a}, {value: b}, {create_if_missing: true}]
    patched:
      file.patch: [{name: /srv/t/tree}, {source: salt://fix.patch}, {strip: 1}]
    ini:
      ini.options_present: [{name: /srv/t/a.ini}, {sections: {top: 2, s: {shown: 1, long: short, flag: true}}}]
    ini top removed:
      ini.options_absent: [{name: /srv/t/a.ini}, {sections: {s: [other]}}]
    ini with spaces:
      ini.options_present: [{name: /srv/t/b.ini}, {separator: ' '}, {sections: {Port: 22}}]
    whole crontab:
      cron.file: [{name: salt://tab}, {user: operator1}]
    job with no identifier:
      cron.present: [{name: /bin/true}, {identifier: null}, {comment: "two\nlines"}, {month: JAN}, {user: deploy}]
    empty variable:
      cron.env_present: [{name: MAILTO}, {user: deploy}]
    trimmed:
      archive.extracted: [{name: /srv/t/x}, {source: /srv/dot.tgz}, {trim_output: 2}, {group: deploy}]
    letters:
      archive.extracted: [{name: /srv/t/y}, {source: /srv/dot.tgz}, {options: z}, {clean_parent: true}]
    wrong type forced:
      archive.extracted: [{name: /srv/t/z}, {source: /srv/tree.zip}, {force: true}]
steps:
  - host: |
      mkdir -p /srv/t/tree /srv/t/y /srv/t/z/tree/f && cd /srv/t && printf 'one\ntwo\nthree\n' | tee a b c d e f g tree/f y/old >/dev/null
      printf 'a=1\na=2\nb=3\n' >kv; printf 'Port 2\n#c\n\nUser x\n' >b.ini
      printf 'top=1\n\n[s]\n#shown = 0\n\nlong = a\n  b\nother: x\nother=y\n\n\n[t]\n' >a.ini
      tar -C tree -czf ../dot.tgz .; python3 -m zipfile -c ../tree.zip tree
  - run: host1 state.apply edits
  - host: cd /srv/t && grep -r '' . | sort -st ':' -k1,1; stat -c '%n %G' x x/f; crontab -lu deploy; crontab -lu operator1

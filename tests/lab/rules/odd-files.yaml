# Files as people save them (CRLF, a byte order mark, no final newline), links, and a tree at the root.
files: {states/plain: "x\n"}
setup: mkdir /srv/t
rows:
  - {state: file.managed, args: {name: /srv/t/b, source: salt://plain, follow_symlinks: false}, setup: ln -s nowhere /srv/t/b, drift: rm /srv/t/b; ln -s c /srv/t/b, verify: test ! -L /srv/t/b}
  - {state: file.line, args: {name: /srv/t/c, mode: ensure, before: two, content: x}, setup: "printf '  one\\r\\n  two\\r\\n' >/srv/t/c", drift: "echo two >/srv/t/c"}
  - {state: file.line, args: {name: /srv/t/c2, mode: ensure, after: one, before: two, content: x}, setup: "printf '  one\\n  two' >/srv/t/c2", drift: "sed -i s/x/y/ /srv/t/c2"}
  - {state: file.line, args: {name: /srv/t/c3, mode: insert, after: one, content: x}, setup: "printf one >/srv/t/c3", drift: "printf one >/srv/t/c3"}
  - {state: file.line, args: {name: /srv/t/c4, mode: replace, match: one, content: one two}, setup: "printf 'one\\r\\n' >/srv/t/c4", drift: "printf one >/srv/t/c4"}
  - {state: file.recurse, args: {name: /srv/t/r, source: 'salt://', keep_symlinks: true, include_empty: true, exclude_pat: '*.sls'}, drift: rm /srv/t/r/plain}
  - {state: file.recurse, args: {name: /srv/t/r2, source: 'salt://', template: jinja, exclude_pat: '*.sls'}, drift: rm /srv/t/r2/plain}
  - {state: file.blockreplace, args: {name: /srv/t/d, content: "a\nb", append_if_not_found: true}, setup: "printf 'one\\r\\n' >/srv/t/d", drift: "echo >/srv/t/d"}
  - {state: ini.options_present, args: {name: /srv/t/e, sections: {s: {k: 'v ', m: "a\n  b", e: ''}}}, setup: "printf '\\xef\\xbb\\xbf[s]\\r\\nk=1\\r\\n' >/srv/t/e", drift: "echo >/srv/t/e"}
  - {state: host.present, args: {name: a b, ip: 192.0.2.1}, drift: "sed -i 's/ b//' /etc/hosts"}
  - {state: file.keyvalue, args: {name: /srv/t/k, key: a, value: b, separator: ' = ', uncomment: '#'}, setup: "printf '#a = 1\\r\\n#a = 2\\r\\n' >/srv/t/k", drift: "echo 'a = 3' >/srv/t/k"}
  - {state: file.directory, args: {name: /srv/t/via-link, user: deploy, mode: 700, follow_symlinks: true}, setup: "mkdir /srv/t/real; ln -s real /srv/t/via-link", drift: "chmod 755 /srv/t/real"}
  - {state: file.pruned, args: {name: /srv/t/pruned, ignore_errors: true}, setup: mkdir -p /srv/t/pruned/a/b; touch /srv/t/pruned/kept, drift: mkdir /srv/t/pruned/c, verify: test "$(ls /srv/t/pruned)" = kept}

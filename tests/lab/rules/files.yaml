files:
  states/plain: "plain\n"
  states/template: "{{ word }} on {{ grains['id'] }}\n"
  states/gathered: "{{ accumulator['parts'] | join(' ') }}\n"
  states/tree/top: "top\n"
  states/tree/sub/deep: "deep\n"
  states/fix.patch: "--- a\n+++ b\n@@ -1,2 +1,2 @@\n one\n-two\n+2\n"
  pillar/top.sls: "base: {'*': [app]}"
  pillar/app.sls: "app: {token: hush}"
setup: |
  apt-get install -qy acl
  mkdir -p /srv/t /srv/www/app/bin && cd /srv/www && echo run >app/bin/run && ln -s bin/run app/start && echo tool >tool
  tar czf app.tgz app && python3 -m zipfile -c app.zip app && sha256sum tool app.tgz >SUMS
  setsid python3 -m http.server --bind 127.0.0.1 8099 </dev/null >/dev/null 2>&1 &
  curl -fs --retry 30 --retry-delay 1 --retry-connrefused http://127.0.0.1:8099/tool
rows:
  - state: file.managed
    args: {name: /srv/t/a/b/new, source: salt://plain, makedirs: true, user: deploy, mode: '0640'}
    drift: chmod 666 /srv/t/a/b/new
    verify: test "$(stat -c '%a %U' /srv/t/a/b/new)" = '640 deploy'
  - state: file.managed
    args: {name: /srv/t/rendered, source: salt://template, template: jinja, word: hello, backup: minion, check_cmd: grep -q hello}
    setup: echo old >/srv/t/rendered; setfacl -m u:deploy:r /srv/t/rendered
    drift: echo more >>/srv/t/rendered
    verify: test "$(cat /srv/t/rendered)" = 'hello on host1'; getfacl -p /srv/t/rendered | grep -q user:deploy:r
  - state: file.managed
    args: {name: /srv/t/mounted, contents_pillar: 'app:token'}
    setup: echo a longer text >/srv/t/behind; touch /srv/t/mounted; mount --bind /srv/t/behind /srv/t/mounted
    drift: echo other >/srv/t/behind
    verify: test "$(cat /srv/t/behind)" = hush
  - state: file.managed
    args: {name: /srv/t/download, source: 'http://127.0.0.1:8099/tool', source_hash: 'http://127.0.0.1:8099/SUMS'}
    drift: echo other >/srv/t/download
    verify: cmp /srv/t/download /srv/www/tool
  - state: file.managed
    args: {name: /srv/t/latin, contents: café, encoding: latin-1}
    drift: echo café >/srv/t/latin
    verify: test "$(wc -c </srv/t/latin)" = 5
  - state: file.accumulated
    args: {name: parts, filename: /srv/t/gathered, text: [a, b], require_in: [{file: /srv/t/gathered}]}
    acts: never
  - state: file.managed
    args: {name: /srv/t/gathered, source: salt://gathered, template: jinja}
    drift: rm /srv/t/gathered
    verify: grep -qx 'a b' /srv/t/gathered
  - state: file.directory
    args: {name: /srv/t/owned, user: deploy, dir_mode: '0750', file_mode: '0640', recurse: [user, mode]}
    setup: mkdir -p /srv/t/owned/sub; touch /srv/t/owned/sub/f; ln -s /etc/passwd /srv/t/owned/link
    drift: chown root /srv/t/owned/sub/f
    verify: test "$(stat -c '%a %U' /srv/t/owned/sub/f /etc/passwd | xargs)" = '640 deploy 644 root'
  - state: file.directory
    args: {name: /srv/t/top, user: deploy, mode: '0755', recurse: [mode], clean: true}
    setup: mkdir /srv/t/top
    drift: mkdir -p /srv/t/top/stray/below
    verify: test -z "$(ls /srv/t/top)"; test "$(stat -c %U /srv/t/top)" = deploy
  - state: file.recurse
    args: {name: /srv/t/mirror, source: salt://tree, clean: true}
    drift: cd /srv/t/mirror; rm -r top sub; mkdir -p top/inner; touch sub stray
    verify: test "$(cd /srv/t/mirror; grep -r '' . | sort | xargs)" = './sub/deep:deep ./top:top'; test ! -e /srv/t/mirror/stray
  - {state: file.absent, args: {name: /srv/t/gone}, setup: mkdir -p /srv/t/gone/sub, drift: ln -s nowhere /srv/t/gone}
  - {state: file.exists, args: {name: /srv/t}, acts: never}
  - {state: file.missing, args: {name: /srv/t/never}, acts: never}
  - {state: file.touch, args: {name: /srv/t/flag}, acts: always, verify: test -f /srv/t/flag}
  - {state: file.mknod, args: {name: /srv/t/pipe, ntype: p}, drift: chmod 666 /srv/t/pipe, verify: test -p /srv/t/pipe}
  - state: file.symlink
    args: {name: /srv/t/link, target: ../www, force: true, user: deploy}
    setup: mkdir /srv/t/link
    drift: chown -h root /srv/t/link
    verify: test -f /srv/t/link/tool
  - state: file.hardlink
    args: {name: /srv/t/hard, target: /srv/t/soft, force: true}
    setup: touch /srv/t/soft
    drift: rm /srv/t/hard; touch /srv/t/hard
    verify: test /srv/t/hard -ef /srv/t/soft
  - {state: file.copy, args: {name: /srv/t/copy, source: /srv/www/app, user: deploy}, drift: rm -r /srv/t/copy, verify: test -L /srv/t/copy/start}
  - {state: file.copy, args: {name: /srv/t/forced, source: /srv/www/tool, force: true}, acts: always}
  - {state: file.rename, args: {name: /srv/t/to, source: /srv/t/from}, setup: touch /srv/t/from, drift: mv /srv/t/to /srv/t/from}
  - state: file.append
    args: {name: /srv/t/appended, text: ['a (b)', c], ignore_whitespace: false}
    setup: printf 'one\r\ntwo' >/srv/t/appended
    drift: sed -i /^c/d /srv/t/appended
    verify: test "$(grep -c $'\r$' /srv/t/appended)" = 4
  - state: file.prepend
    args: {name: /srv/t/prepended, text: '# head', header: true}
    setup: printf '\xef\xbb\xbfbody\n' >/srv/t/prepended
    drift: echo body >/srv/t/prepended
  - state: file.line
    args: {name: /srv/t/line, mode: ensure, after: listen, content: root /srv;}
    setup: printf 'server {\n  listen 80;\n}\n' >/srv/t/line
    drift: sed -i /root/d /srv/t/line
    verify: test "$(grep -cx '  root /srv;' /srv/t/line)" = 1
  - state: file.replace
    args: {name: /srv/t/replaced, pattern: '^Port \d+', repl: Port 22, append_if_not_found: true}
    setup: printf '# caf\xe9 au lait, in Latin-1\n' >/srv/t/replaced
    drift: sed -i s/22/23/ /srv/t/replaced
    verify: grep -qx 'Port 22' /srv/t/replaced; LC_ALL=C grep -q $'caf\xe9 ' /srv/t/replaced
  - state: file.blockreplace
    args: {name: /srv/t/block, content: inside, insert_after_match: ^one}
    setup: printf one >/srv/t/block
    drift: sed -i s/inside/edited/ /srv/t/block
    verify: test "$(sed -n '1p;3p' /srv/t/block | xargs)" = 'one inside'
  - {state: file.comment, args: {name: /srv/t/off, regex: ^swap$}, setup: printf 'swap\r\n' >/srv/t/off, drift: echo swap >>/srv/t/off}
  - {state: file.uncomment, args: {name: /srv/t/on, regex: ^net}, setup: 'echo "# net" >/srv/t/on', drift: 'echo "#net" >/srv/t/on'}
  - state: file.keyvalue
    args: {name: /srv/t/settings, key_values: {a: 1, b: two}, append_if_not_found: true}
    setup: printf a=0 >/srv/t/settings
    drift: echo a=5 >>/srv/t/settings
    verify: test "$(xargs </srv/t/settings)" = 'a=1 b=two'
  - state: file.serialize
    args: {name: /srv/t/data.json, dataset: {a: {b: 1}}, serializer: json, merge_if_exists: true, mode: '0600'}
    setup: echo '{"kept":1}' >/srv/t/data.json
    drift: chmod 644 /srv/t/data.json
    verify: grep -q kept /srv/t/data.json
  - {state: file.decode, args: {name: /srv/t/decoded, encoded_data: AP8K}, drift: echo >/srv/t/decoded}
  - state: file.patch
    args: {name: /srv/t/patched, source: salt://fix.patch}
    setup: printf 'one\ntwo\n' >/srv/t/patched
    drift: printf 'one\ntwo\n' >/srv/t/patched
    verify: grep -qx 2 /srv/t/patched
  - state: file.tidied
    args: {name: /srv/t/spool, age: 7, age_size_only: age, time_comparison: mtime}
    setup: mkdir /srv/t/spool; touch /srv/t/spool/new; touch -d '9 days ago' /srv/t/spool/old
    drift: touch -d '8 days ago' /srv/t/spool/older
    verify: test "$(ls /srv/t/spool)" = new
  - {state: file.cached, args: {name: 'salt://plain'}, drift: echo >/var/cache/brine/files/base/plain}
  - state: file.not_cached
    args: {name: 'salt://template'}
    setup: mkdir -p /var/cache/brine/files/base; touch /var/cache/brine/files/base/template
    drift: touch /var/cache/brine/files/base/template
  - state: archive.extracted
    args: {name: /srv/t/tar, source: 'http://127.0.0.1:8099/app.tgz', source_hash: 'http://127.0.0.1:8099/SUMS', source_hash_update: true}
    drift: cd /srv/www; echo newer >app/bin/run; tar czf app.tgz app; sha256sum tool app.tgz >SUMS
    verify: cmp /srv/t/tar/app/start /srv/www/app/start
  - state: archive.extracted
    args: {name: /srv/t/zip, source: /srv/www/app.zip, user: deploy}
    drift: chown root /srv/t/zip/app/bin
    verify: test "$(stat -c %U /srv/t/zip/app/bin)" = deploy; grep -qx run /srv/t/zip/app/bin/run
  - {state: ini.options_present, args: {name: /srv/t/a.ini, sections: {top: 1, s: {k: v}}, strict: true}, drift: echo x = y >>/srv/t/a.ini}
  - {state: ini.options_absent, args: {name: /srv/t/b.ini, sections: {s: [k]}}, setup: &ini 'printf "[s]\nk =\n" | tee /srv/t/b.ini >/srv/t/d.ini', drift: *ini}
  - {state: ini.sections_present, args: {name: /srv/t/c.ini, sections: [s]}, drift: echo >/srv/t/c.ini}
  - {state: ini.sections_absent, args: {name: /srv/t/d.ini, sections: [s]}, drift: *ini}
  - state: acl.present
    args: {name: /srv/t/shared, acl_type: user, acl_name: deploy, perms: rwX, recurse: true}
    setup: mkdir /srv/t/shared; touch '/srv/t/shared/a é'
    drift: touch /srv/t/shared/new
  - state: acl.absent
    args: {name: /srv/t/private, acl_type: 'default:group', acl_name: deploy}
    setup: mkdir /srv/t/private; setfacl -m d:g:deploy:r /srv/t/private
    drift: setfacl -m d:g:deploy:r /srv/t/private
    silent: true
    verify: test -z "$(getfacl -p /srv/t/private | grep deploy)"

about: A custom state builds its own file.managed from file.get_managed, file.manage_file and the checks beside them.
files:
  states/plain.txt: "plain\n"
  states/greeting.j2: "{{ word }} {{ other }} {{ name }} {{ user }} {{ extra }}\n"
  states/_states/own.py: |
    def _told(name, **changes):
        return {"name": name, "result": True, "comment": "", "changes": changes}

    def managed(name, source=None, template=None, source_hash="", user=None, mode=None, contents=None, **more):
        ret = {"name": name, "result": True, "comment": "", "changes": {}}
        context, defaults = {"word": "hello"}, {"word": "no", "other": "there"}
        if __opts__["test"]:
            changes = __salt__["file.check_managed_changes"](
                name, source, source_hash, None, user, None, mode, None, template, context, defaults, __env__, contents, extra=1
            )
            if isinstance(changes, tuple):
                return dict(ret, result=changes[0], comment=changes[1])
            return dict(ret, changes=changes, result=None if changes else True)
        source, source_hash = __salt__["file.source_list"](source, source_hash, __env__) if source else (None, "")
        sfn, source_sum, comment = __salt__["file.get_managed"](
            name, template, source, source_hash, None, user, None, mode, None, __env__, context, defaults, False, extra=1
        )
        if comment:
            return dict(ret, result=False, comment=comment)
        # What it returns is dropped, as `ret` changes in place.
        __salt__["file.manage_file"](name, sfn, ret, source, source_sum, user, None, mode, None, __env__, "", contents=contents, **more)
        return ret

    def looked_at(name, source, template=None, mode=None):
        context = {"word": "a", "other": "b", "extra": "c"}
        got = __salt__["file.get_managed"](name, template, source, "", None, None, None, mode, None, __env__, context, None)
        sfn, source_sum, comment = got
        text = open(sfn).read() if sfn else None
        told = {"kind": type(got).__name__, "text": text, "sum": source_sum, "comment": comment}
        if not comment:
            told["meta"] = __salt__["file.check_file_meta"](name, sfn, source, source_sum, "deploy", None, mode, None, __env__)
        told["check"] = __salt__["file.check_managed"](name, source, "", None, None, None, mode, None, template, context, None, __env__)
        return _told(name, **told)

    def perms(name, user=None, group=None, mode=None, follow=False):
        ret = {"name": name, "result": True, "comment": "Before", "changes": {}}
        ret, values = __salt__["file.check_perms"](name, ret, user, group, mode, None, follow)
        ret["changes"] = dict(ret["changes"], values=values)
        return ret
  states/files.sls: |
    /srv/plain: {own.managed: [{source: ['salt://none', 'salt://plain.txt']}, {user: deploy}, {mode: '0640'}]}
    /srv/rendered: {own.managed: [{source: 'salt://greeting.j2'}, {template: jinja}, {user: root}]}
    /srv/old: {own.managed: [{source: /srv/local}, {mode: '0600'}]}
    /srv/hidden: {own.managed: [{source: 'salt://plain.txt'}, {show_changes: false}]}
    /srv/deep/inline: {own.managed: [{contents: "a\r\nb"}, {makedirs: true}, {mode: '0640'}]}
    /srv/kept: {own.managed: [{source: /srv/local}, {keep_mode: true}]}
    /srv/empty: {own.managed: []}
    /srv/missing: {own.managed: [{source: 'salt://none'}]}
    /srv/no/folder: {own.managed: [{source: 'salt://plain.txt'}]}
    /srv/web: {own.managed: [{source: 'http://127.0.0.1:8123/local'}, {source_hash: sha256=efb83f2a277e9f49b38efd505f5cbb93885e721b6bd16b788937c9396174c006}]}
    /srv/forged: {own.managed: [{source: 'http://127.0.0.1:8123/local'}, {source_hash: md5=00000000000000000000000000000000}]}
  states/looks.sls: |
    same: {own.looked_at: [{name: /srv/plain}, {source: 'salt://plain.txt'}]}
    other: {own.looked_at: [{name: /srv/plain}, {source: 'salt://greeting.j2'}, {template: jinja}, {mode: '0600'}]}
    new: {own.looked_at: [{name: /srv/new}, {source: /srv/local}]}
    none: {own.looked_at: [{name: /srv/new}, {source: /srv/none}]}
  states/perms.sls: |
    /srv/old: {own.perms: [{user: deploy}, {group: deploy}, {mode: '0644'}]}
    /srv/deep: {own.perms: [{user: 0}, {mode: 700}]}
    /srv/link: {own.perms: [{mode: '0600'}]}
    through: {own.perms: [{name: /srv/link}, {mode: '0600'}, {follow: true}]}
steps:
  - host: |
      cd /srv; echo local >local; chmod 751 local; echo old >old; echo old >hidden; ln -s hidden link
      setsid python3 -m http.server 8123 --bind 127.0.0.1 >/dev/null 2>&1 </dev/null &
      until python3 -c 'import socket; socket.create_connection(("127.0.0.1", 8123))' 2>/dev/null; do sleep 0.1; done
  - run: "host1 state.apply files test=True exclude='[{id: /srv/forged}]'"
  - run: host1 state.apply files
  - run: host1 state.apply files
  - host: cd /srv; stat -c '%n %U %a' plain rendered old deep deep/inline kept empty web; cat rendered web; od -c deep/inline; ls
  - run: host1 state.apply looks
  - run: host1 state.apply perms test=True
  - run: host1 state.apply perms
  - run: host1 state.apply perms
  - host: cd /srv; stat -c '%n %U %G %a' old deep hidden

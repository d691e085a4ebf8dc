about: The execution side of file, archive, ini, hosts, aliases, cron, ssh, git, random, hashutil and http.
files:
  states/calls.sls: |
    {% set key = 'AAAAC3NzaC1lZDI1NTE5AAAAIGjQoD+9QESJuYfn4XrlF7KwJQvuDnGdBDjX5BEp92YJ' %}
    {% for call in [
      {'file.find': ['/srv/t/tree', {'print': 'name,type,mode,user'}, {'mindepth': 1}]},
      {'file.find': ['/srv/t/tr*', {'size': '+3b'}, {'type': 'f'}, {'mtime': '-1d'}]},
      {'file.find': ['/srv/t/tree', {'maxdepth': 1}, {'iname': '[A-Z]*'}]},
      {'file.dirname': ['/a/b/']},
      {'file.normpath': ['a/./b/../c//']},
      {'file.diskusage': ['/srv/t/tree']},
      {'file.check_hash': ['/srv/t/tree/a', 'md5:2094b601daac3d68f5aed51d3c20f7cd']},
      {'file.contains_regex': ['/srv/t/tree/a', '^wo', {'lchar': 't'}]},
      {'file.makedirs': ['/srv/t/made/below/file']},
      {'file.rmdir': ['/srv/t/made', {'recurse': true}, {'verbose': true}]},
      {'file.prepend': ['/srv/t/notes', 'b', 'a']},
      {'file.comment': ['/srv/t/notes', '^a']},
      {'file.line': ['/srv/t/notes', {'content': 'c'}, {'match': 'b'}, {'mode': 'replace'}]},
      {'file.sed': ['/srv/t/notes', 'c', 'd/e']},
      {'file.blockreplace': ['/srv/t/notes', {'content': 'x'}, {'append_if_not_found': true}]},
      {'file.copy': ['/srv/t/tree', '/srv/t/copy', {'recurse': true}]},
      {'archive.tar': ['czvf', '/srv/t/a.tgz', {'sources': 'tree/a,tree/sub'}, {'cwd': '/srv/t'}]},
      {'archive.list': ['/srv/t/a.tgz', {'verbose': true}]},
      {'archive.zip': ['/srv/t/a.zip', 'sub', {'cwd': '/srv/t/tree'}]},
      {'archive.unzip': ['/srv/t/a.zip', '/srv/t/unzipped']},
      {'ini.set_option': ['/srv/t/a.ini', {'sections': {'s': {'k': 1}}}]},
      {'ini.get_ini': ['/srv/t/a.ini']},
      {'ini.remove_option': ['/srv/t/a.ini', 's', 'k']},
      {'hosts.set_host': ['192.0.2.1', 'a b', {'comment': 'why'}]},
      {'hosts.list_hosts': []},
      {'aliases.set_target': ['a', 'b']},
      {'aliases.list_aliases': []},
      {'cron.set_job': ['deploy', 1, 2, '*', '*', '*', '/bin/true', {'identifier': 'id'}]},
      {'cron.set_special': ['deploy', '@daily', '/bin/false']},
      {'cron.list_tab': ['deploy']},
      {'cron.rm_job': ['deploy', '/bin/true', {'identifier': 'id'}]},
      {'ssh.set_auth_key': ['deploy', key, {'enc': 'ed25519'}, {'options': ['no-pty', 'no-user-rc']}]},
      {'ssh.auth_keys': [{'user': 'deploy'}]},
      {'git.clone': ['/srv/t/clone', {'url': '/srv/origin'}]},
      {'git.remotes': ['/srv/t/clone']},
      {'git.list_branches': ['/srv/t/clone']},
      {'git.describe': ['/srv/t/clone']},
      {'git.remote_refs': ['/srv/origin']},
      {'git.config_set': ['a.b', {'value': 'c'}, {'cwd': '/srv/t/clone'}]},
      {'git.config_get': ['a.b', {'cwd': '/srv/t/clone'}]},
      {'git.status': ['/srv/origin']},
      {'git.fetch': ['/srv/t/clone', {'remote': '/srv/origin'}, {'refspecs': 'main:copy'}]},
      {'random.seed': [{'range': 1000}]},
      {'random.seed': [{'range': 60}, {'hash': 'text'}]},
      {'random.rand_int': [{'start': 5}, {'end': 5000}, {'seed': 42}]},
      {'random.shuffle': [[1, 2, 3, 4, 5], {'seed': 'x'}]},
      {'hashutil.hmac_compute': ['text', 'secret']},
      {'http.query': ['http://127.0.0.1:8099/data.json', {'decode': true}, {'status': true}]},
      {'http.query': ['http://127.0.0.1:8099/tree/a', {'params': {'a b': 'é'}}, {'text': true}]},
    ] %}
    {{ loop.index }} {{ call | first }}:
      module.run: [{{ call | json }}]
    {% endfor %}
  states/dir/a: "a\n"
  states/dir/sub/b: "{{ word }}\n"
steps:
  - host: |
      mkdir -p /srv/t/tree/sub && cd /srv/t && printf 'one\ntwo\n' >tree/a && echo b >tree/sub/b && echo '{"a": [1]}' >data.json
      git config --system user.name lab; git config --system user.email lab@lab.test
      export GIT_AUTHOR_DATE='2020-01-01T00:00Z' GIT_COMMITTER_DATE='2020-01-01T00:00Z'
      (git init -qb main /srv/origin; cd /srv/origin; echo 1 >v; git add .; git commit -qm one; git tag -am one v1; echo 2 | tee v >new)
      setsid python3 -m http.server --bind 127.0.0.1 8099 </dev/null >/dev/null 2>&1 &
      curl -fs --retry 30 --retry-delay 1 --retry-connrefused http://127.0.0.1:8099/data.json
  - run: host1 state.apply calls
  - run: host1 cp.get_dir salt://dir /srv/t/got
  - run: host1 cp.get_template salt://dir/sub/b /srv/t/rendered word=hello
  - run: host1 cp.get_file salt://none /srv/t/none
  - host: cd /srv/t && grep -r '' got rendered notes copy unzipped | sort -st ':' -k1,1

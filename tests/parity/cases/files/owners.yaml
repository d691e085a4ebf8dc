about: Every file state gives what it makes to its user and group, and an edit keeps the owner.
files:
  states/site/css/main.css: |
    body {}
  states/owners.sls: |
    nested:
      file.directory: [{name: /srv/t/a/b/c/}, {makedirs: true}, {user: deploy}, {group: deploy}, {mode: '2770'}]
    top only:
      file.directory: [{name: /srv/t/top}, {user: deploy}, {dir_mode: 700}]
    everything below:
      file.directory:
        [{name: /srv/t/all}, {user: deploy}, {group: operator1}, {dir_mode: '0750'}, {file_mode: '0640'}, {recurse: [user, group, mode]}]
    one level:
      file.directory: [{name: /srv/t/shallow}, {user: deploy}, {recurse: [user]}, {max_depth: 0}]
    children only:
      file.directory: [{name: /srv/t/children}, {group: deploy}, {recurse: [group]}, {children_only: true}]
    tree:
      file.recurse: [{name: /srv/t/tree}, {source: salt://site/css}, {user: deploy}, {group: deploy}, {file_mode: '0640'}]
    archive:
      archive.extracted: [{name: /srv/t/unpacked}, {source: /srv/top.tgz}, {user: deploy}, {group: deploy}]
    empty:
      file.managed: [{name: /srv/t/empty}, {user: deploy}, {mode: 600}]
    deep:
      file.managed:
        [{name: /srv/t/d/e/deep}, {contents: x}, {makedirs: true}, {dir_mode: '0750'}, {user: deploy}, {group: deploy}, {mode: '4755'}]
    only the owner:
      file.managed: [{name: /srv/t/owner}, {contents: same}, {user: deploy}, {group: operator1}, {mode: '0600'}]
    numeric owner:
      file.managed: [{name: /srv/t/numeric}, {contents: same}, {user: 1500}, {group: 1501}]
    owner kept:
      file.managed: [{name: /srv/t/kept}, {contents: new}]
    owner kept by an edit:
      file.replace: [{name: /srv/t/edited}, {pattern: same}, {repl: other}, {backup: false}]
    backed up:
      file.managed: [{name: /srv/t/saved}, {contents: second}, {backup: minion}]
    link:
      file.symlink: [{name: /srv/t/sub/link}, {target: ../owner}, {makedirs: true}, {user: deploy}, {group: deploy}]
    copy:
      file.copy: [{name: /srv/t/copies/a}, {source: /srv/t/edited}, {makedirs: true}, {user: deploy}, {mode: '0600'}]
    data:
      file.serialize: [{name: /srv/t/a.json}, {dataset: {a: 1}}, {serializer: json}, {mode: '0600'}, {user: deploy}]
    a condition runs as its state's user:
      cmd.run: [{name: echo ran}, {cwd: /usr}, {runas: deploy}, {onlyif: 'test "$(id -un)" = deploy'}]
steps:
  - host: |
      mkdir /srv/t && cd /srv/t
      for d in top all shallow children; do mkdir -p $d/sub && touch $d/f $d/sub/g; done
      echo same | tee owner numeric kept edited saved; chown operator1:operator1 kept edited saved; tar --sort=name -czf ../top.tgz top
  - run: host1 state.apply owners test=True
  - run: host1 state.apply owners
  - host: cd /srv/t && find . -mindepth 1 -printf '%p %y %m %u:%g\n' | sort
  - run: host1 state.apply owners

about: No state or function of root's acts through a user's link to what is not theirs, or leaves a set-id file with a new owner.
salt: salt-ssh follows every link, and puts the set-id bits back after a change of owner.
files:
  states/tree/new: "new\n"
  states/refused.sls: |
    {% set home = '/home/deploy' %}
    {% for function, arguments in [
      ('file.managed', {'name': home ~ '/file', 'contents': 'new'}),
      ('file.managed', {'name': home ~ '/chain', 'user': 'deploy'}),
      ('file.managed', {'name': home ~ '/dangling', 'contents': 'new'}),
      ('file.managed', {'name': home ~ '/folder/a/new', 'contents': 'new', 'makedirs': true}),
      ('file.managed', {'name': home ~ '/leak', 'source': home ~ '/file', 'user': 'deploy'}),
      ('file.append', {'name': home ~ '/file', 'text': 'new'}),
      ('file.directory', {'name': home ~ '/folder', 'user': 'root', 'mode': 777, 'recurse': ['user', 'mode']}),
      ('file.directory', {'name': home ~ '/folder', 'clean': true}),
      ('file.directory', {'name': home ~ '/folder/new'}),
      ('file.recurse', {'name': home ~ '/folder', 'source': 'salt://tree'}),
      ('file.absent', {'name': home ~ '/folder/file'}),
      ('file.tidied', {'name': home ~ '/folder'}),
      ('file.pruned', {'name': home ~ '/folder/empty'}),
      ('file.touch', {'name': home ~ '/dangling'}),
      ('file.mknod', {'name': home ~ '/folder/new', 'ntype': 'p'}),
      ('file.symlink', {'name': home ~ '/folder/new', 'target': 'x'}),
      ('file.hardlink', {'name': home ~ '/leak', 'target': home ~ '/file'}),
      ('file.copy', {'name': home ~ '/leak', 'source': home ~ '/file'}),
      ('file.rename', {'name': home ~ '/leak', 'source': home ~ '/folder/file'}),
      ('acl.present', {'name': home ~ '/file', 'acl_type': 'user', 'acl_name': 'deploy', 'perms': 'rw'}),
      ('archive.extracted', {'name': home ~ '/folder', 'source': '/srv/a.tar'}),
      ('archive.extracted', {'name': home, 'source': '/srv/a.tar'}),
      ('module.run', {'file.chown': [home ~ '/file', 'deploy', 'deploy']}),
      ('module.run', {'file.set_mode': [home ~ '/folder/file', '0666']}),
      ('module.run', {'file.write': [home ~ '/file', 'new']}),
      ('module.run', {'file.truncate': [home ~ '/file', 0]}),
      ('module.run', {'file.remove': [home ~ '/folder/file']}),
      ('module.run', {'cp.get_file': ['salt://tree/new', home ~ '/folder']}),
      ('module.run', {'archive.tar': ['xf', '/srv/a.tar', {'dest': home}]}),
    ] %}
    {{ loop.index }} {{ function }}:
      {{ function }}: [{% for key, value in arguments.items() %}{{ {key: value} | json }}, {% endfor %}]
    {% endfor %}
  states/allowed.sls: |
    /home/deploy/mine/a: {file.managed: [{contents: new}]}
    /home/deploy/roots/b: {file.managed: [{contents: new}]}
    /srv/www: {file.recurse: [{source: salt://tree}, {user: deploy}]}
    /home/deploy/folder: file.absent
    /home/deploy/tool: {file.managed: [{contents: new}, {follow_symlinks: false}]}
  states/owners.sls: |
    /srv/id/owned: {file.managed: [{user: root}]}
    /srv/id/rewritten: {file.managed: [{user: root}, {contents: new}]}
    /srv/id/same: {file.managed: [{contents: new}]}
    /srv/id/asked: {file.managed: [{user: root}, {mode: 4755}]}
    /srv/id/copy: {file.copy: [{source: /srv/id/same}]}
    /srv/id/kept: {file.managed: [{source: /srv/id/same}, {mode: keep}]}
    /srv/id/tree-copy: {file.copy: [{source: /srv/id/tree}]}
    /srv/id/tree: {file.directory: [{user: root}, {recurse: [user]}]}
steps:
  - host: |
      set -e; apt-get install -qy acl >/dev/null
      mkdir -p /etc/site/empty /srv/folder /srv/real /srv/id/tree; echo original >/etc/site/file
      cd /srv; touch folder/new; tar cf a.tar folder/new; ln -s real www; ln -s /srv/real /home/deploy/roots
      su deploy -c 'cd; mkdir own; ln -s own mine; ln -s /etc/site folder; ln -s /etc/site/file file; ln -s file chain
        ln -s /etc/site/new dangling; ln -s /usr/bin/passwd tool'
      cd id; for name in owned rewritten same asked tree/tool; do install -o deploy -m 6755 /dev/null $name; done
    exit: 0
  - shell: $PROGRAM host1 state.apply refused --out=json | grep -c "is a user's link"
    expect: ['29']
  - {run: host1 state.apply allowed, exit: 0}
  - host: cd /etc/site; cat file; find . -printf '%p %u %m\n' | sort; cd /home/deploy; cat own/a /srv/real/*; stat -c %a tool
    expect: [original, . root 755, ./empty root 755, ./file root 644, new, new, new, '644']
  - {run: host1 state.apply owners, exit: 0}
  - host: cd /srv/id; find . -type f -perm /6000 -printf '%p %u %m\n' | sort
    expect: [./asked root 4755, ./same deploy 6755]

about: Accounts that a directory answers under another spelling exist, as members, owners and users of a command.
salt: It compares the names of members as text.
files:
  states/use.sls: |
    'CORP\Deploy': {user.present: [{createhome: false}]}
    ADM@corp.test: group.present
    crew: {group.present: [{members: [DEPLOY, operator1@corp.test]}]}
    users: {group.present: [{addusers: ['CORP\Operator1']}, {delusers: [Deploy]}]}
    operator1: {user.present: [{groups: [Adm]}, {remove_groups: false}]}
    /srv/owned: {file.managed: [{user: Deploy@corp.test}, {group: 'CORP\ADM'}, {contents: x}]}
    id -un >/srv/drop/who: {cmd.run: [{runas: DEPLOY}, {creates: /srv/drop/who}]}
steps:
  # Like Alpine's, this getent knows no options.
  - host: |
      set -e; gpasswd -a deploy users >/dev/null; mkdir -m 777 /srv/drop
      cat >/usr/local/bin/getent <<'SCRIPT'
      #!/bin/bash
      case $1 in -*) exit 1;; esac
      name=${2##*\\}; name=${name%@*}
      exec /usr/bin/getent $1 ${name,,}
      SCRIPT
      chmod +x /usr/local/bin/getent
    exit: 0
  - {run: host1 state.apply use, exit: 0}
  - {run: host1 state.apply use test=True, lacks: ['"result": null']}
  - host: grep -E '^(adm|users|crew):' /etc/group | cut -d':' -f1,4; stat -c %U:%G /srv/owned; cat /srv/drop/who
    expect: ['adm:operator1', 'users:operator1', 'crew:deploy,operator1', 'deploy:adm', deploy]
  - {run: host1 user.info 1500, expect: {host1: {}}}

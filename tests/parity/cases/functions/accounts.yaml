about: The user, group and shadow functions.
files:
  states/calls.sls: |
    results:
      test.nop:
        - group.add: {{ salt['group.add']('crew', gid=3000) | json }}
        - group.add: {{ salt['group.add']('spare', gid=3001) | json }}
        - group.chgid: {{ salt['group.chgid']('spare', 3002) | json }}
        - user.add: {{ salt['user.add']('guest', uid=3100, gid=3000, groups=['adm'], fullname='A Guest') | json }}
        - user.chuid: {{ salt['user.chuid']('guest', 3101) | json }}
        - user.chgid: {{ salt['user.chgid']('guest', 3002) | json }}
        - user.chshell: {{ salt['user.chshell']('guest', '/bin/dash') | json }}
        - user.chhome: {{ salt['user.chhome']('guest', '/srv/guest', persist=true) | json }}
        - user.chgroups: {{ salt['user.chgroups']('guest', 'users', append=true) | json }}
        - user.chfullname: {{ salt['user.chfullname']('guest', 'A Visitor') | json }}
        - user.chroomnumber: {{ salt['user.chroomnumber']('guest', '12') | json }}
        - user.chworkphone: {{ salt['user.chworkphone']('guest', '555-1') | json }}
        - user.chhomephone: {{ salt['user.chhomephone']('guest', '555-2') | json }}
        - user.chother: {{ salt['user.chother']('guest', 'late') | json }}
        - user.rename: {{ (salt['user.rename']('guest', 'visitor') is boolean) | json }}
        - user.info: {{ salt['user.info']('visitor') | json }}
        - user.primary_group: {{ salt['user.primary_group']('visitor') | json }}
        - user.list_groups: {{ salt['user.list_groups']('visitor') | sort | json }}
        - user.list_users: {{ salt['user.list_users']() | select('in', ['guest', 'visitor', 'root']) | list | json }}
        - user.getent: {{ salt['user.getent']() | selectattr('uid', 'eq', 1500) | list | json }}
        - group.members: {{ salt['group.members']('crew', 'deploy,operator1') | json }}
        - group.adduser: {{ salt['group.adduser']('crew', 'visitor') | json }}
        - group.deluser: {{ salt['group.deluser']('crew', 'deploy') | json }}
        - group.info: {{ salt['group.info']('crew') | json }}
        - group.getent: {{ salt['group.getent']() | selectattr('gid', 'eq', 3002) | list | json }}
        - shadow.default_hash: {{ salt['shadow.default_hash']() | json }}
        - shadow.set_password: {{ salt['shadow.set_password']('visitor', '$6$labsalt$hash') | json }}
        - shadow.set_date: {{ salt['shadow.set_date']('visitor', 20000) | json }}
        - shadow.set_expire: {{ salt['shadow.set_expire']('visitor', 30000) | json }}
        - shadow.set_maxdays: {{ salt['shadow.set_maxdays']('visitor', 30) | json }}
        - shadow.set_warndays: {{ salt['shadow.set_warndays']('visitor', 4) | json }}
        - shadow.set_inactdays: {{ salt['shadow.set_inactdays']('visitor', 5) | json }}
        - shadow.lock_password: {{ salt['shadow.lock_password']('visitor') | json }}
        - shadow.info: {{ salt['shadow.info']('visitor').passwd | json }}
        - shadow.unlock_password: {{ salt['shadow.unlock_password']('visitor') | json }}
        - shadow.set_mindays: {{ salt['shadow.set_mindays']('visitor', 2) | json }}
        - shadow.info: {{ salt['shadow.info']('visitor') | json }}
        - shadow.del_password: {{ salt['shadow.del_password']('operator1') | json }}
        - shadow.list_users: {{ salt['shadow.list_users']() | select('in', ['guest', 'visitor', 'root']) | list | json }}
        - user.delete: {{ salt['user.delete']('deploy', remove=true) | json }}
        - group.delete: {{ salt['group.delete']('crew') | json }}
steps:
  - run: host1 state.show_sls calls
  - host: ls /home; ls -A /srv/guest; grep -c ^crew /etc/group; grep ^operator1 /etc/shadow | cut -d':' -f1,2

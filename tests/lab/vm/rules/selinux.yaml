lab: --vm
files: {states/one.cil: (type one_t), states/two.cil: (type two_t)}
setup: |
  mkdir -p /srv/tree/below; touch /srv/page; cd /tmp; echo '(type old_t)' >old.cil; semodule -i old.cil
  printf '%s\n' 'fcontext -a -t etc_t /srv/old' 'port -a -t http_port_t -p tcp 8998' | semanage import
observe: getenforce; getsebool -a
observe_undo: |
  getenforce; sort /etc/selinux/default/contexts/files/file_contexts.local | grep ^/
  semanage boolean --list; semanage port --extract | sort
rows:
  - {state: selinux.mode, args: {name: permissive}, drift: setenforce 1, verify: getenforce | grep Permissive}
  - state: selinux.boolean
    args: {name: httpd_enable_cgi, value: true, persist: true}
    drift: setsebool httpd_enable_cgi off
    verify: getsebool httpd_enable_cgi | grep 'on$'
  - state: selinux.fcontext_policy_present
    args: {name: '/srv/www(/.*)?', sel_type: httpd_sys_content_t}
    drift: semanage fcontext -m -t etc_t '/srv/www(/.*)?'
    verify: matchpathcon /srv/www/a | grep httpd_sys_content_t
  - state: selinux.fcontext_policy_absent
    args: {name: /srv/old}
    drift: semanage fcontext -a -t etc_t /srv/old
    verify: matchpathcon /srv/old | grep var_t
  - state: selinux.fcontext_policy_applied
    args: {name: /srv/tree, recursive: true}
    setup: &mislabel chcon -t etc_t /srv/tree/below
    drift: *mislabel
    verify: ls -dZ /srv/tree/below | grep var_t
  - state: selinux.port_policy_present
    args: {name: tcp/8999, sel_type: http_port_t}
    drift: semanage port -m -t ssh_port_t -p tcp 8999
    verify: grep '8999.*http_port_t' /var/lib/selinux/default/active/ports.local
  - state: selinux.port_policy_absent
    args: {name: tcp/8998}
    drift: semanage port -a -t ssh_port_t -p tcp 8998
    verify: '! grep 8998 /var/lib/selinux/default/active/ports.local'
  - state: file.managed
    args: {name: /srv/page, selinux: {setype: httpd_sys_content_t}}
    drift: chcon -t etc_t /srv/page
    verify: ls -Z /srv/page | grep httpd_sys_content_t
  - state: selinux.module
    args: {name: one, install: true, source: salt://one.cil}
    drift: semodule -d one
    verify: semodule -l | grep -x one
  - state: selinux.module_install
    args: {name: salt://two.cil}
    drift: cd /tmp; echo '(type other_t)' >two.cil; semodule -i two.cil
    verify: semodule -l | grep -x two
  - {state: selinux.module_remove, args: {name: old}, drift: semodule -i /tmp/old.cil, verify: '! semodule -l | grep -x old'}

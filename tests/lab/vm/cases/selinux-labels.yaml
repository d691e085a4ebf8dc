about: What brine writes on an enforcing host keeps or gets the right label; overrides, modules and the mode converge.
salt: Salt installs a module on every run, also in test mode, and reports a change on every run for `disabled`.
lab: --vm
files:
  states/tree/a b+é.html: page
  states/edits.sls: |
    /etc/hosts: {host.present: [{name: other}, {ip: 10.0.0.9}]}
    /etc/fstab: {file.append: [{text: '# note'}]}
    /etc/ssh/sshd_config: {file.replace: [{pattern: '^X11Forwarding.*'}, {repl: X11Forwarding no}]}
    /srv/by-hand: {file.append: [{text: more}]}
    /etc/resolv.conf: {file.managed: [{contents: nameserver 127.0.0.1}]}
    /etc/ld.so.preload: {file.managed: [{contents: ''}]}
    /etc/hosts.allow: {file.append: [{text: '# none'}]}
    /etc/hosts.deny: {file.copy: [{source: /srv/by-hand}]}
    /var/www/html/index.html: {file.managed: [{contents: hello}]}
    /etc/apache2/app.json: {file.serialize: [{dataset: {a: 1}}, {serializer: json}]}
    vm.swappiness: {sysctl.present: [{value: 11}]}
    deploy: {user.present: [{password: '$6$salt$hash'}]}
    key:
      ssh_auth.present: [{name: AAAAC3NzaC1lZDI1NTE5AAAAIOMqqnkVzrm0SdG6UOoqKLsabgH5C9okWi0dh2l9GKJl}, {enc: ed25519}, {user: deploy}]
  states/labelled.sls: |
    /srv/page:
      file.managed: [{contents: {{ pillar.get('text', 'one') }}}, {selinux: {setype: httpd_sys_content_t, serange: 's0:c1,c2'}}]
    /srv/tree:
      file.recurse: [{source: 'salt://tree'}, {selinux: {setype: httpd_sys_content_t}}]
  states/policy.sls: |
    /tmp/renamed.pp: selinux.module_install
    tcp/8080: {selinux.port_policy_present: [{sel_type: ssh_port_t}]}
    /etc/shadow.*: {selinux.fcontext_policy_present: [{sel_type: shadow_t}, {filetype: f}, {sel_user: root}]}
    disabled: selinux.mode
  states/refused.sls: |
    tcp/8080: {selinux.port_policy_present: [{sel_type: no_such_t}]}
    tcp/22: selinux.port_policy_absent
    /usr/.*: selinux.fcontext_policy_absent
    /srv/none(/.*)?: selinux.fcontext_policy_applied
    apache: selinux.module_remove
    no_such_boolean: {selinux.boolean: [{value: on}]}
    /srv/page: {file.managed: [{selinux: {type: etc_t}}]}
steps:
  - host: |
      set -e; cd /tmp; rm -f /etc/hosts.{allow,deny}; touch /srv/by-hand; chcon -t httpd_log_t /srv/by-hand
      echo 'module lab 1.0; require { class file read; } type lab_t; allow lab_t self:file read;' >lab.te
      checkmodule -M -m -o lab.mod lab.te; semodule_package -o renamed.pp -m lab.mod
      mkdir -p /etc/apache2 /var/www/html; restorecon -R /etc/apache2 /var/www
      restorecon -Rnv /etc /home /var/lib >/tmp/wrong-before
    exit: 0
  - {run: host1 state.apply edits, contains: [File /etc/resolv.conf updated]}
  - host: restorecon -Rnv /etc /home /var/lib /var/www | grep -v /var/lib/brine | diff /tmp/wrong-before -; stat -c %C /srv/by-hand /etc/hosts
    expect: ['unconfined_u:object_r:httpd_log_t:s0', 'system_u:object_r:net_conf_t:s0']
  - {run: host1 state.undo, contains: [put back]}
  - host: restorecon -Rnv /etc | diff <(grep ' /etc' /tmp/wrong-before) -; stat -c %C /srv/by-hand
    expect: ['unconfined_u:object_r:httpd_log_t:s0']
  - {run: host1 state.apply labelled, contains: ['"New": "Type: httpd_sys_content_t Range: s0:c1,c2"']}
  - {run: host1 state.apply labelled test=True, contains: [is in the correct state], lacks: ['"result": null']}
  - run: "host1 state.apply labelled 'pillar={text: two}'"
    contains: [+two]
  - host: restorecon -RF /srv/page /srv/tree; stat -c %C /srv/page /srv/tree/*
    expect: ['system_u:object_r:httpd_sys_content_t:s0:c1,c2', 'system_u:object_r:httpd_sys_content_t:s0']
  - run: host1 file.check_perms /srv/by-hand setype=etc_t
    contains: ['"Old": "Type: httpd_log_t"']
  - {run: host1 state.apply policy, contains: [has been installed, Permissive until the next boot]}
  - {run: host1 state.apply policy, contains: [is already installed, already in Disabled mode], lacks: ['"new"']}
  - run: host1 state.apply refused
    exit: nonzero
    lacks: ['"result": true']
    contains: [no_such_t is invalid, tcp/22 is the policy's own, /usr/.* is the policy's own, 'a path, not an expression',
      disable it instead, Boolean no_such_boolean is not available, any of seuser]
  - {run: host1 system.reboot wait=True timeout=380, exit: 0}
  - {run: host1 selinux.getenforce, expect: {host1: Disabled}}
  - {run: host1 state.single selinux.mode enforcing, exit: nonzero, contains: [Enforcing only after a reboot]}
  - {run: host1 state.apply labelled, exit: nonzero, contains: ['SELinux is disabled, so /srv/page cannot get a label']}

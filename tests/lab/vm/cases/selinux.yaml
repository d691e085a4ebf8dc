about: SELinux's mode, booleans, modules, file contexts and ports, on a host that enforces.
lab: --vm
files:
  states/lab.cil: (type lab_t)
  states/first.sls: |
    permissive: selinux.mode
    httpd_enable_cgi:
      selinux.boolean: [{value: true}]
    several:
      selinux.boolean: [{booleans: [httpd_can_sendmail, {httpd_enable_homedirs: off}]}, {value: on}, {persist: true}]
    /srv/www(/.*)?:
      selinux.fcontext_policy_present: [{sel_type: httpd_sys_content_t}]
    /srv/www/logs:
      selinux.fcontext_policy_present: [{sel_type: httpd_log_t}, {filetype: d}]
    /srv/www:
      selinux.fcontext_policy_applied: [{recursive: true}]
    tcp/8999:
      selinux.port_policy_present: [{sel_type: http_port_t}]
    enforcing: selinux.mode
  states/second.sls: |
    /srv/www/logs:
      selinux.fcontext_policy_absent: [{filetype: d}]
    /srv/never: selinux.fcontext_policy_absent
    by its parts:
      selinux.port_policy_present: [{sel_type: ssh_port_t}, {protocol: tcp}, {port: 8999}]
    tcp/8999: selinux.port_policy_absent
    udp/8999: selinux.port_policy_absent
    /srv/page:
      file.managed: [{selinux: {seuser: system_u, setype: httpd_sys_content_t}}]
  states/modules.sls: |
    lab:
      selinux.module: [{install: true}, {source: 'salt://lab.cil'}, {module_state: Disabled}]
    apache: selinux.module
    remove it: {selinux.module_remove: [{name: lab}]}
  states/calls.sls: |
    {% for function, arguments in [
      ('selinux.selinux_fs_path', []), ('selinux.setenforce', ['Enforcing']), ('selinux.getenforce', []),
      ('selinux.getconfig', []), ('selinux.setsebool', ['httpd_enable_cgi', 'off']),
      ('selinux.setsebools', [{'pairs': {'httpd_can_sendmail': 0}}]), ('selinux.getsebool', ['httpd_can_sendmail']),
      ('selinux.install_semod', ['/tmp/lab.cil']), ('selinux.setsemod', ['lab', 'Disabled']),
      ('selinux.getsemod', ['lab']), ('selinux.remove_semod', ['lab']), ('selinux.list_semod', []),
      ('selinux.filetype_id_to_string', [{'filetype': 'l'}]), ('selinux.fcontext_get_policy', ['/etc/shadow.*']),
      ('selinux.fcontext_add_policy', [{'name': '/srv/www/logs', 'sel_type': 'var_log_t'}]),
      ('selinux.fcontext_policy_is_applied', ['/srv/www/logs']), ('selinux.fcontext_apply_policy', ['/srv/www/logs']),
      ('selinux.fcontext_delete_policy', ['/srv/www/logs']),
      ('selinux.port_add_policy', [{'name': 'udp/7990-7999', 'sel_type': 'http_port_t'}]),
      ('selinux.port_modify_policy', [{'name': 'udp/7990-7999', 'sel_type': 'ssh_port_t'}]),
      ('selinux.port_get_policy', ['udp/7990-7999']), ('selinux.port_delete_policy', ['udp/7990-7999']),
      ('file.set_selinux_context', [{'path': '/srv/www', 'type': 'etc_t', 'range': 's0:c1'}]),
      ('file.get_selinux_context', ['/srv/page']), ('grains.get', ['selinux']),
    ] %}
    call {{ loop.index }}:
      module.run:
        - {{ function }}: [
          {%- for one in arguments %}
            {%- if one is mapping %}{% for key, value in one.items() %}{{ {key: value} | json }}, {% endfor %}
            {%- else %}{{ one | json }}, {% endif %}
          {%- endfor %}]
    {% endfor %}
steps:
  - host: mkdir -p /srv/www/logs; touch '/srv/www/a page' /srv/page; echo '(type lab_t)' >/tmp/lab.cil
  - run: host1 state.apply first test=True
  - run: host1 state.apply first
  - run: host1 state.apply first
  - run: host1 state.apply second
  # Salt reports no changes for modules.
  - {run: host1 state.apply modules, ignore: [changes]}
  - run: host1 state.apply calls
  - host: semanage export; ls -1Z /srv/page /srv/www; grep ^SELINUX= /etc/selinux/config
  - run: host1 selinux.list_sebool
    contains: ['"httpd_can_sendmail": {', '"Default": "on"']

about: An undo brings back a service that a bad file took down, an edited unit and attributes, and removes a new service.
salt: It has no undo.
lab: --systemd
files:
  states/bad.sls: |
    /etc/app.conf: {file.managed: [{contents: bad}]}
    app: {service.running: [{watch: [{file: /etc/app.conf}]}]}
  states/units.sls: |
    /etc/systemd/system/app.service: {file.replace: [{pattern: sleep 1000}, {repl: sleep 2000}, {backup: false}]}
    app: {service.running: [{watch: [{file: /etc/systemd/system/app.service}]}]}
    /etc/systemd/system/new.service:
      file.managed: [{contents: "[Service]\nExecStart=/bin/sleep 3000\n[Install]\nWantedBy=multi-user.target"}]
    new: {service.running: [{enable: true}, {watch: [{file: /etc/systemd/system/new.service}]}]}
    /srv/tool: {file.managed: [{contents: new}, {user: deploy}]}
  states/overwritten.sls: |
    /srv/db: {file.managed: [{replace: false}]}
    fill: {cmd.run: [{name: echo rows >/srv/db}]}
    check: test.fail_without_changes
    reboot: system.rebooted
steps:
  - host: |
      printf '[Service]\nExecStartPre=grep -q good /etc/app.conf\nExecStart=/bin/sleep 1000\nRestart=always\nRestartSec=0\n' >/etc/systemd/system/app.service
      echo good >/etc/app.conf; systemctl start app
      apt-get install -qy acl >/dev/null; install -m 4750 /bin/true /srv/tool; setfacl -m u:operator1:rx /srv/tool
      python3 -c 'import os; os.setxattr("/srv/tool", "security.capability", bytes.fromhex("0100000200040000" + "00" * 12))'
    exit: 0
  - {run: --undo-on-failure host1 state.apply bad, exit: 20, contains: [was undone]}
  - {host: systemctl is-active app; ls /var/lib/brine/owed, expect: [active]}
  - {run: host1 state.apply units, exit: 0}
  - {host: &sleeps pgrep -a sleep | cut -d' ' -f3 | sort, expect: ['2000', '3000']}
  - {run: host1 state.undo, exit: 0}
  - {host: *sleeps, expect: ['1000']}
  - host: |
      find /etc/systemd -name new.service; cmp /srv/tool /bin/true; stat -c '%a %U' /srv/tool
      python3 -c 'import os; print(sorted(os.listxattr("/srv/tool")))'
    expect: [4750 root, "['security.capability', 'system.posix_acl_access']"]
  # What a command wrote into a managed file is kept as a backup, and a failed run does not boot into its changes.
  - {run: --undo-on-failure host1 state.apply overwritten, exit: 20, contains: [Something else wrote to /srv/db, was not rebooted]}
  - {host: test ! -e /srv/db && cat /var/cache/brine/file_backup/srv/db_*, expect: [rows]}

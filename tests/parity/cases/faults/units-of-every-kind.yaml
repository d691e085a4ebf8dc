about: Alias, indirect, template and oneshot units, and drop-ins for a template or a family of units.
salt: It calls an indirect unit enabled, and restarts the old definition.
lab: --systemd
files:
  states/units.sls: |
    printer: service.enabled
    nickname: {service.running: [{enable: true}]}
    spare@: service.disabled
    local-name: service.enabled
    lab-daemon: {service.running: [{enable: ''}]}
    /etc/systemd/system/worker@.service.d/more.conf:
      file.managed: [{makedirs: true}, {contents: ['[Service]', 'ExecStart=', 'ExecStart=/bin/sleep 222']}]
    worker at boot: {service.enabled: [{name: worker@a}]}
    worker@a: {service.running: [{watch: [{file: /etc/systemd/system/worker@.service.d/more.conf}]}]}
    /etc/systemd/system/vendor-app.service:
      file.managed: [{contents: ['[Service]', 'ExecStart=/bin/sleep 333']}]
    vendor-app: {service.running: [{watch: [{file: /etc/systemd/system/vendor-app.service}]}]}
steps:
  - host: |
      set -e; cd /lib/systemd/system
      unit() { printf "[Service]\nExecStart=/bin/sleep 111\n[Install]\n$2\n" >$1.service; }
      unit printer Also=printer.socket; unit real WantedBy=multi-user.target; ln -s real.service nickname.service
      for name in worker@ spare@ vendor-app linked; do unit $name WantedBy=multi-user.target; done
      ln -s /lib/systemd/system/linked.service /etc/systemd/system/local-name.service
      printf '[Socket]\nListenStream=/run/printer.sock\n[Install]\nWantedBy=sockets.target\n' >printer.socket
      printf '[Service]\nType=oneshot\nExecStart=/bin/touch /srv/ran\n' >once.service
      printf '[Unit]\nConditionPathExists=/srv/never\n[Service]\nType=oneshot\nExecStart=/bin/true\n' >guarded.service
      systemctl daemon-reload; systemctl enable -q spare@a lab-daemon; systemctl start worker@a vendor-app
    exit: 0
  - {run: host1 state.apply units, exit: 0}
  - {run: host1 state.apply units test=True, lacks: ['"result": null']}
  - {run: host1 state.single service.running once, exit: 0}
  - {run: host1 state.single service.running guarded, exit: nonzero, contains: [start condition]}
  - host: systemctl is-enabled printer.socket real spare@a worker@a lab-daemon linked | xargs; ps -C sleep -o args= | sort | xargs; ls /srv/ran
    expect: [enabled enabled disabled enabled enabled enabled, /bin/sleep 111 /bin/sleep 222 /bin/sleep 333 /bin/sleep infinity, /srv/ran]

about: check_cmd judges a woken state after its watch action.
lab: --systemd
files:
  states/a.sls: |
    /etc/app.conf: {file.managed: [{contents: v2}]}
    app:
      service.running:
        - watch: [{file: /etc/app.conf}]
        - check_cmd: [grep -q v2 /run/app.loaded]
    build:
      cmd.wait:
        - name: cp /etc/app.conf /etc/app.built
        - watch: [{file: /etc/app.conf}]
        - check_cmd: [test -s /etc/app.built]
steps:
  - host: |
      echo v1 > /etc/app.conf
      printf '[Service]\nExecStartPre=/bin/cp /etc/app.conf /run/app.loaded\nExecStart=/bin/sleep 999\n' > /etc/systemd/system/app.service; systemctl start app
  - run: host1 state.apply a
  - host: cat /run/app.loaded /etc/app.built 2>&1
  - run: host1 state.apply a

about: A reload that failed is owed until it succeeds, also to a run without the file; so is a restart that enabling displaced.
salt: Its next run is green, and reloads nothing.
lab: --systemd
files:
  states/app.sls: |
    /etc/app.conf: {file.managed: [{contents: "{{ pillar.get('v', 1) }}"}]}
    app: {service.running: [{reload: true}, {enable: {{ pillar.get('enable') | json }}}, {watch: [{file: /etc/app.conf}]}]}
steps:
  - host: |
      printf '[Service]\nExecStart=/bin/sleep infinity\nExecReload=/bin/sh -c "test -e /srv/mended && echo >>/srv/reloads"\n[Install]\nWantedBy=multi-user.target\n' >/etc/systemd/system/app.service
      systemctl start app
    exit: 0
  - {run: host1 state.apply app, exit: 20}
  - {run: host1 state.apply app test=True, contains: ['"result": null', "in which '/etc/app.conf' changed"]}
  - {run: host1 state.apply app, exit: 20, contains: [was owed since]}
  - {host: touch /srv/mended, exit: 0}
  - {run: host1 state.single service.running name=app reload=True, contains: [Service reloaded, was owed since]}
  - {run: host1 state.apply app, lacks: [reloaded, owed]}
  - {run: "host1 state.apply app pillar='{v: 2, enable: true}'", contains: [which the next run carries out], lacks: [reloaded]}
  - {run: "host1 state.apply app pillar='{v: 2, enable: true}'", contains: [Service reloaded]}
  - {host: wc -l </srv/reloads; ls /var/lib/brine/owed, expect: ['2']}

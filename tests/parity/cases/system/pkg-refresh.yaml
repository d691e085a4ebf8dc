about: A run reads the installed packages once and refreshes once, and does each again only after a change.
salt: salt-ssh refreshes for each state that asks, and in test mode.
files:
  states/packages.sls: |
    lab-hello: {pkg.installed: [{refresh: true}]}
    lab-extra: {pkg.latest: [{refresh: true}]}
    /etc/apt/sources.list.d/more.list: {file.managed: [{contents: '# another source'}]}
    tree: pkg.installed
  states/present.sls: |
    sudo: pkg.installed
    a command: {cmd.run: [{name: 'true'}]}
    cron: pkg.installed
    nginx: pkg.removed
steps:
  - host: |
      echo 'APT::Update::Pre-Invoke {"echo >>/tmp/refreshes";};' >/etc/apt/apt.conf.d/count; touch /tmp/refreshes
      printf '#!/bin/sh\necho >>/tmp/queries; exec /usr/bin/dpkg-query "$@"\n' >/usr/local/bin/dpkg-query; chmod +x /usr/local/bin/dpkg-query
    exit: 0
  - {run: host1 state.apply present, exit: 0}
  - {run: host1 state.single pkg.installed name=tree test=True, exit: 0}
  - {host: wc -l </tmp/queries; wc -l </tmp/refreshes, expect: ['2', '0']}
  - {run: host1 state.apply packages, exit: 0}
  - {host: wc -l </tmp/refreshes, expect: ['2']}

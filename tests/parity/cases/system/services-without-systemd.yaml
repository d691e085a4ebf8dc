about: The service states drive SysV scripts on host1 and the real OpenRC on host2.
salt: salt-ssh takes a host where systemd is installed but not running for an offline image, and does nothing there.
lab: --hosts 2
files:
  states/up.sls: |
    /etc/demo.conf:
      file.managed: [{contents: rev {{ pillar.get('rev', 1) }} }]
    demo:
      service.running: [{enable: true}, {reload: true}, {watch: [{file: /etc/demo.conf}]}]
  states/down.sls: |
    demo:
      service.dead: [{enable: false}]
steps:
  - host: |
      cat >/etc/init.d/demo <<'SCRIPT'
      #!/bin/sh
      ### BEGIN INIT INFO
      # Provides: demo
      # Default-Start: 2 3 4 5
      # Default-Stop: 0 1 6
      ### END INIT INFO
      case $1 in start) touch /run/demo;; stop) rm /run/demo;; status) test -e /run/demo; exit;; esac
      echo $1 >>/var/log/demo
      SCRIPT
      chmod +x /etc/init.d/demo
    exit: 0
  - number: 2
    host: |
      set -e; echo 'deb [trusted=yes] file:/var/cache/lab-systems ./' >>/etc/apt/sources.list; apt-get update -qq 2>/dev/null
      apt-get install -yqq --no-install-recommends --allow-remove-essential openrc systemd-sysv- >/dev/null 2>&1
      cat >/etc/init.d/demo <<'SCRIPT'
      #!/sbin/openrc-run
      extra_started_commands=reload
      start() { echo start >>/var/log/demo; }
      stop() { echo stop >>/var/log/demo; }
      reload() { echo reload >>/var/log/demo; }
      SCRIPT
      chmod +x /etc/init.d/demo; mkdir -p /run/openrc; echo default >/run/openrc/softlevel
    exit: 0
  - {run: "'*' state.apply up test=True", text: true, contains: [Service demo is set to start]}
  - {run: "'*' state.apply up", text: true, contains: ['has been enabled, and is running']}
  - {run: "'*' state.apply up", text: true, lacks: [changed=]}
  - {run: "'*' state.apply up pillar='{rev: 2}'", text: true, contains: [Service reloaded]}
  - {run: "'*' service.enabled demo", expect: {host1: true, host2: true}}
  - {host: 'ls /etc/rc2.d | grep demo', expect: [S01demo]}
  - {number: 2, host: 'ls /etc/runlevels/default | grep demo', expect: [demo]}
  - {run: "'*' state.apply down", text: true, contains: ['has been disabled, and is dead']}
  - {run: "'*' state.apply down test=True", text: true, lacks: [unchanged=]}
  - {run: "'*' cmd.run 'xargs -a /var/log/demo'", expect: {host1: start reload stop, host2: start reload stop}}

about: Only the run's own user is answered, a host's own salt-call wins, and nothing outlasts the run.
salt: It leaves no salt-call on the host's PATH.
lab: --no-python
files:
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: "secret: hunter2"
  states/install.sls: |
    {% for check in ['which salt-call', 'command -v salt-call >/dev/null', 'salt-call --version | grep 3008'] %}
    install {{ loop.index }}:
      cmd.run: [{name: touch /srv/installed-{{ loop.index }}}, {unless: '{{ check }}'}]
    {% endfor %}
    which salt-call || touch /srv/installed-4: cmd.run
  states/removed.sls: |
    rm -r "$(dirname "$(which salt-call)")": cmd.run
    salt-call test.ping: cmd.run
  deploy: |
    host1: {host: 10.77.0.11, user: deploy, priv: /run/lab/key}
steps:
  - {run: host1 cmd.run 'salt-call pillar.items' runas=deploy, exit: nonzero, contains: [answers only the user that it runs as], lacks: [hunter2]}
  # This one inherits the ticket.
  - run: host1 cmd.run 'setpriv --reuid deploy salt-call pillar.items'
    exit: nonzero
    contains: [answers only the user that it runs as]
    lacks: [hunter2]
  # So does this, and it passes over the script's own check.
  - run: host1 cmd.script salt://direct.sh
    files:
      states/direct.sh: |
        set -- $(tail -1 "$(which salt-call)")
        install -m 755 "$2" /srv/client
        setpriv --reuid deploy /srv/client "$3" "$4" pillar.items
    exit: nonzero
    lacks: [hunter2]
    contains: ['salt-call: ']
  - {run: host1 cmd.run 'env -u BRINE_SALT_CALL salt-call pillar.items', exit: nonzero, contains: [only the commands of its own run]}
  - {run: --roster-file deploy host1 cmd.run 'salt-call --out=txt cmd.run whoami', expect: {host1: 'local: deploy'}}
  - {run: host1 cmd.has_exec salt-call, expect: {host1: false}}
  - {run: "host1 cmd.run 'echo $PATH' env='{PATH: /bin}'", expect: {host1: /bin}}
  - {run: host1 state.apply install, exit: 0}
  - {host: ls /srv, contains: [installed-1, installed-2, installed-3, installed-4]}
  # Where /run lets no program run, a folder that a crash left in the next place is taken over.
  - {host: 'mount -t tmpfs -o noexec none /run && mkdir /run/sshd /var/cache/brine-bin-0', exit: 0}
  - {run: host1 cmd.run 'which salt-call', expect: {host1: /var/cache/brine-bin-0/salt-call}}
  - {run: host1 state.apply removed, exit: 0}
  - {run: host1 cmd.run 'salt-call test.ping && kill -9 $PPID', exit: nonzero}
  - {run: --wipe host1 cmd.run 'salt-call test.ping', contains: ['True']}
  - host: sleep 1; find /run /var/cache /var/tmp /tmp /root /home -name 'brine-bin-*' -o -name salt-call; ls /root/.cache; grep brine-salt /proc/net/unix; true
    lacks: [brine, salt-call]
  - {host: "printf '#!/bin/sh\\necho its own\\n' >/usr/bin/salt-call; chmod +x /usr/bin/salt-call", exit: 0}
  - {run: host1 cmd.run 'salt-call test.ping', expect: {host1: its own}}

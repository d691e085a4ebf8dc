about: No value adds a line of its own to a table, and no empty or unreadable input empties one.
salt: salt-ssh writes the lines, and empties the tables.
files:
  states/empty: ''
  states/bad.sls: |
    {% set key = 'AAAAC3NzaC1lZDI1NTE5AAAAIGjQoD+9QESJuYfn4XrlF7KwJQvuDnGdBDjX5BEp92YJ' %}
    job: {cron.present: [{name: "/bin/a\n* * * * * /bin/b"}]}
    identifier: {cron.present: [{identifier: "a\n* * * * * /bin/b"}]}
    variable: {cron.env_present: [{value: "a\n* * * * * /bin/b"}]}
    salt://empty: cron.file
    host: {host.present: [{name: "a\n192.0.2.9 b"}, {ip: 192.0.2.1}]}
    127.0.0.1: {host.only: [{hostnames: null}]}
    alias: {alias.present: [{target: "a\nb: c"}]}
    option: {ssh_auth.present: [{name: {{ key }}}, {user: deploy}, {options: ["no-pty\nx"]}]}
    empty text: {ssh_auth.manage: [{user: deploy}, {ssh_keys: ''}]}
    empty item: {ssh_auth.manage: [{user: deploy}, {ssh_keys: [null]}]}
    empty source: {ssh_auth.manage: [{user: deploy}, {ssh_keys: []}, {source: 'salt://empty'}]}
    known: {ssh_known_hosts.present: [{name: "a\nb"}, {user: deploy}, {key: {{ key }}}, {enc: ssh-ed25519}]}
steps:
  - host: |
      echo '1 1 * * * /bin/kept' | crontab -; echo 'a: b' >/etc/aliases
      su deploy -c 'mkdir -p ~/.ssh; echo ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHeBLnDJxtegt9vYIz88viE/cawO7NHmGErlgWCV2rmi >~/.ssh/authorized_keys'
      { /usr/bin/crontab -l; cat /etc/hosts /etc/aliases ~deploy/.ssh/*; } >/srv/before
    exit: 0
  - run: host1 state.apply bad
    exit: nonzero
    lacks: ['"result": true']
  - host: |
      cat >/usr/local/bin/crontab <<'END'
      #!/bin/sh
      [ "$1" != -l ] || { echo 'libpam.so: No such file or directory' >&2; exit 1; }
      exec /usr/bin/crontab "$@"
      END
      chmod +x /usr/local/bin/crontab
    exit: 0
  - run: host1 state.single cron.present /bin/new
    exit: nonzero
    contains: [libpam]
  - host: '{ /usr/bin/crontab -l; cat /etc/hosts /etc/aliases ~deploy/.ssh/*; } | diff /srv/before -'
    expect: []

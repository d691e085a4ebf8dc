about: known_hosts is read as OpenSSH reads it, and a changed or revoked key stops the host unless checking is off.
files:
  roster: |
    host1: {host: 10.77.0.11, user: root, priv: /run/lab/key}
    lax: {host: 10.77.0.11, user: root, priv: /run/lab/key, ssh_options: [StrictHostKeyChecking=no]}
    lax-password: {host: 10.77.0.11, user: operator1, passwd: lab-password, ssh_options: [StrictHostKeyChecking=no]}
    aliased: {host: 10.77.0.11, user: root, priv: /run/lab/key, ssh_options: [HostKeyAlias=web, UserKnownHostsFile=/run/lab/project/own]}
  known: |
    # Writes known_hosts from its arguments, with REAL and OTHER standing for two keys.
    printf '%s\r\n' "$@" | sed "s|REAL|$(cat /run/lab/host_key.pub)|; s|OTHER|$(cat other.pub)|" >~/.ssh/known_hosts
steps:
  - shell: ssh-keygen -q -t ed25519 -N '' -f other; ssh-keygen -H; $PROGRAM host1 test.ping
    exit: 0
  - shell: sh known '10.77.0.11 OTHER' '10.77.*,!10.77.0.12 REAL'; $PROGRAM host1 test.ping
    exit: 0
  - shell: sh known '10.77.*,!10.77.0.11 REAL'; $PROGRAM host1 test.ping
    exit: 20
    contains: [not in known_hosts, 'SHA256:', -i]
  - shell: sh known '10.77.0.11 REAL' '@revoked * REAL'; $PROGRAM -i host1 test.ping
    exit: 20
    contains: [revoked, line 2]
  - shell: sh known '# old' '10.77.0.11 OTHER'; $PROGRAM -i host1 test.ping
    exit: 20
    contains: [has changed, known_hosts line 2, ssh-keygen]
  - run: --no-host-keys host1 test.ping
    expect: {host1: true}
  - run: lax test.ping
    contains: [has changed]
  - run: lax-password test.ping
    exit: 20
    contains: [no password is sent]
  - shell: echo "web $(cat /run/lab/host_key.pub)" >own; $PROGRAM aliased test.ping
    exit: 0
  - shell: printf '# no line break' >~/.ssh/known_hosts; $PROGRAM -i host1 test.ping; ssh -o BatchMode=yes -i /run/lab/key root@10.77.0.11 true
    exit: 0
  # The host has several keys, and known_hosts only the one that brine likes least.
  - host: ssh-keygen -q -t rsa -b 2048 -N '' -f /etc/ssh/ssh_host_rsa_key; kill -HUP 1; sleep 0.5
    exit: 0
  - shell: ssh-keyscan -t rsa 10.77.0.11 >~/.ssh/known_hosts; $PROGRAM host1 test.ping
    exit: 0

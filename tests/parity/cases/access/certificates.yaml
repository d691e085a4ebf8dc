about: A user certificate logs in, and a host certificate counts only from a known authority, for this name and while it is valid.
files:
  roster: |
    host1: {host: 10.77.0.11, user: deploy, priv: /run/lab/project/user}
  certify: |
    # Gives the host a certificate made with these ssh-keygen options.
    etc=/run/lab/hosts/host1/root/etc/ssh
    cp /run/lab/host_key.pub host.pub; ssh-keygen -q -I host "$@" host.pub; cp host-cert.pub ca.pub $etc
    printf 'HostCertificate /etc/ssh/host-cert.pub\nTrustedUserCAKeys /etc/ssh/ca.pub\n' >$etc/sshd_config.d/ca.conf
    ssh -o UserKnownHostsFile=plain -i /run/lab/key root@10.77.0.11 'kill -HUP 1; sleep 0.5'
steps:
  - shell: |
      for name in ca rogue user; do ssh-keygen -q -t ed25519 -N '' -f $name; done
      mv ~/.ssh/known_hosts plain; echo "@cert-authority 10.77.* $(cat ca.pub)" >~/.ssh/known_hosts
      sh certify -s ca -h -n 10.77.0.11
    exit: 0
  - run: host1 test.ping
    exit: 20
    contains: [permission denied]
  - shell: ssh-keygen -q -s ca -I user -n deploy user.pub; $PROGRAM host1 test.ping
    exit: 0
  - shell: sh certify -s ca -h -n elsewhere; $PROGRAM host1 test.ping
    exit: 20
    contains: [another name]
  - shell: sh certify -s ca -h -n 10.77.0.11 -V -2d:-1d; $PROGRAM host1 test.ping
    exit: 20
    contains: [expired]
  - shell: sh certify -s rogue -h -n 10.77.0.11; $PROGRAM host1 test.ping
    exit: 20
    contains: [not from a known authority]
  - shell: sh certify -s ca -h -n 10.77.0.11; echo "@revoked * $(cat ca.pub)" >>~/.ssh/known_hosts; $PROGRAM host1 test.ping
    exit: 20
    contains: [revoked]

about: With a ticket from a real Kerberos server, a host that takes nothing else is reached, and the ticket is passed on where the config asks.
files:
  roster: |
    host1: {host: 10.77.0.11, user: deploy, sudo: true}
    delegating: {host: 10.77.0.11, user: deploy, ssh_options: [GSSAPIDelegateCredentials=yes]}
    stranger: {host: 10.77.0.11, user: operator1}
    built-in: {host: 10.77.0.11, user: deploy, transport: builtin}
  krb5.conf: |
    [libdefaults]
      default_realm = LAB.TEST
      forwardable = true
      rdns = false
      dns_canonicalize_hostname = false
      ignore_acceptor_hostname = true
    [realms]
      LAB.TEST = {
        kdc = 10.77.0.11
      }
  # The controller gets the tools from the host's packages, and installs nothing.
  env: |
    export KRB5_CONFIG=$PWD/krb5.conf KRB5CCNAME=$PWD/ticket PATH=$PWD/tools/usr/bin:$PATH
    export LD_LIBRARY_PATH=$(echo $PWD/tools/usr/lib/*-linux-gnu)
steps:
  - shell: |
      root=/run/lab/hosts/host1/root
      for deb in $root/var/cache/lab-logins/{krb5-user,libk,libgssrpc}*.deb; do dpkg-deb -x "$deb" tools; done
      cp krb5.conf $root/etc; echo 'GSSAPIAuthentication yes' >~/.ssh/config
    exit: 0
  - host: |
      set -e
      for deb in /var/cache/lab-logins/{krb5,lib}*.deb; do dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C /; done
      mkdir -p /var/lib/krb5kdc /etc/krb5kdc; kdb5_util create -s -P master
      kadmin.local addprinc -pw ticket-password deploy
      kadmin.local addprinc -randkey host/10.77.0.11; kadmin.local ktadd host/10.77.0.11
      krb5kdc </dev/null >/dev/null 2>&1
      printf 'GSSAPIAuthentication yes\nGSSAPIStrictAcceptorCheck no\nPasswordAuthentication no\n' >/etc/ssh/sshd_config.d/0-krb.conf
      kill -HUP 1; sleep 1
    exit: 0
  - shell: . ./env; $PROGRAM -l info host1 test.ping
    exit: 20
    contains: [permission denied, gssapi-with-mic]
    lacks: [system's ssh]
  - shell: . ./env; echo ticket-password | kinit deploy >/dev/null; $PROGRAM --out=txt host1 cmd.run whoami
    expect: ['host1: root']
  - shell: . ./env; $PROGRAM delegating cmd.run klist
    contains: [krbtgt/LAB.TEST]
  - shell: . ./env; $PROGRAM host1 -r klist
    exit: 20
    lacks: [krbtgt]
  - shell: . ./env; $PROGRAM stranger test.ping
    exit: 20
    contains: [permission denied for Kerberos]
  - shell: . ./env; $PROGRAM built-in test.ping
    exit: 20
    contains: [lacks Kerberos, 'transport: auto']

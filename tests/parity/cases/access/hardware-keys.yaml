about: A security key and a PKCS#11 card log in through the system's ssh, and the card's PIN is asked for on the terminal.
files:
  roster: |
    token: {host: 10.77.0.11, user: root, priv: /run/lab/project/token}
    locked-token: {host: 10.77.0.11, user: root, priv: /run/lab/project/locked, priv_passwd: open sesame}
    password: {host: 10.77.0.11, user: operator1, passwd: lab-password, priv: /run/lab/project/token}
    card: {host: 10.77.0.11, user: root, ssh_options: [PKCS11Provider=/run/lab/project/tools/usr/lib/softhsm/libsofthsm2.so]}
  softhsm.conf: |
    directories.tokendir = /run/lab/project/cards
  env: |
    export SOFTHSM2_CONF=$PWD/softhsm.conf SSH_SK_PROVIDER=$(find $PWD/tools -name sk-dummy.so)
  typist.py: |
    """Runs a command on a terminal, and types the PIN."""
    import os, pty, sys, time
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(sys.argv[1], sys.argv[1:])
    try:
        while chunk := os.read(terminal, 4096):
            if b"Enter PIN" in chunk:
                time.sleep(0.3)
                os.write(terminal, b"4711\n")
    except OSError:
        pass
    print("status", os.waitpid(pid, 0)[1])
steps:
  - shell: |
      root=/run/lab/hosts/host1/root
      for deb in $root/var/cache/lab-logins/{openssh-tests,*softhsm}*.deb; do dpkg-deb -x "$deb" tools; done
      . ./env; mkdir cards; module=$PWD/tools/usr/lib/softhsm/libsofthsm2.so
      ssh-keygen -q -t ed25519-sk -N '' -f token; ssh-keygen -q -t ecdsa-sk -a 1 -N 'open sesame' -f locked
      ssh-keygen -q -t rsa -b 2048 -m PKCS8 -N '' -f card
      tools/usr/bin/softhsm2-util --module $module --init-token --free --label lab --pin 4711 --so-pin 0815
      tools/usr/bin/softhsm2-util --module $module --import card --token lab --label key --id 01 --pin 4711
      echo "SecurityKeyProvider $SSH_SK_PROVIDER" >~/.ssh/config
      cat *.pub >>$root/etc/ssh/lab_keys; rm card card.pub
    exit: 0
  - shell: . ./env; $PROGRAM --out=txt '*token' test.ping | sort
    expect: ['locked-token: True', 'token: True']
  - shell: . ./env; python3 typist.py $PROGRAM card test.ping
    expect: [status 0]
  - shell: . ./env; $PROGRAM card test.ping
    exit: 20
    contains: [no answer, Enter PIN]
  - shell: rm ~/.ssh/config; $PROGRAM password test.ping    # A key that is not plugged in does not stand in the password's way.
    exit: 0

about: brine hands a host to the system's ssh only where it must, says why in the log, and stays as strict about host keys.
transport: builtin
files:
  roster: |
    {% set login = 'host: 10.77.0.11, user: root, priv: /run/lab/key' %}
    usual: { {{ login }} }
    forced: { {{ login }}, transport: openssh }
    rare-kex: { {{ login }}, ssh_options: [KexAlgorithms=sntrup761x25519-sha512@openssh.com] }
    revoking: { {{ login }}, ssh_options: [RevokedHostKeys=/run/lab/host_key.pub] }
    asking: { {{ login }}, ssh_options: [UserKnownHostsFile=/dev/null, 'KnownHostsCommand=/bin/cat /run/lab/project/known'] }
    lax: { {{ login }}, transport: openssh, ssh_options: [StrictHostKeyChecking=no] }
    compressing: { {{ login }}, ssh_options: [Compression=yes] }
    spaced: { {{ login }}, transport: openssh, ssh_options: ['UserKnownHostsFile="/run/lab/project/my hosts"'] }
    odd: { {{ login }}, transport: zeromq }
    secretive: {host: 10.77.0.11, user: operator1, passwd: lab-password, sudo: true, transport: openssh}
  conf/master: |
    root_dir: /run/lab/project
    transport: zeromq    # Salt's own setting of that name
steps:
  - run: -l info usual test.ping
    lacks: [system's ssh]
  - run: -l info rare-kex test.ping
    contains: [using the system's ssh, algorithms]
  - shell: cp ~/.ssh/known_hosts known; $PROGRAM -l info asking test.ping
    contains: [using the system's ssh, knownhostscommand]
  - run: revoking test.ping
    exit: 20
    contains: [cannot trust, revoked]
  - run: --transport builtin revoking test.ping
    exit: 20
    contains: [RevokedHostKeys]
  - run: --no-host-keys revoking test.ping
    expect: {revoking: true}
  - run: -l info compressing test.ping
    contains: [cannot honour the ssh option compression]
    lacks: [using the system's ssh]
  - shell: cp known 'my hosts'; long=$PWD/$(printf 'x%.0s' {1..80}); mkdir $long; TMPDIR=$long $PROGRAM spaced test.ping
    exit: 0
  - run: odd test.ping
    exit: 20
    contains: ['auto, builtin or openssh']
  # No process and no file has the password during a run, and nothing is left after one, even if brine is killed.
  - shell: |
      mkdir 'tmp 100%'; export TMPDIR="$PWD/tmp 100%"
      $PROGRAM secretive cmd.run 'touch /tmp/running; sleep 2' >/dev/null &
      until [ -e /run/lab/hosts/host1/root/tmp/running ]; do sleep 0.1; done
      cat /proc/[0-9]*/{cmdline,environ} 2>/dev/null | grep -ac 'lab-passwor[d]' || true
      grep -rl 'lab-passwor[d]' "$TMPDIR" || true
      wait $!; sleep 0.5; ls "$TMPDIR"; ss -Htn state established dport = 22 | wc -l
      $PROGRAM forced cmd.run 'touch /tmp/again; sleep 2' >/dev/null &
      until [ -e /run/lab/hosts/host1/root/tmp/again ]; do sleep 0.1; done
      kill -9 $!; timeout 30 sh -c 'while ss -Htn state established dport = 22 | grep -q .; do sleep 0.5; done'
    expect: ['0', '0']
  - run: forced -r 'echo out; echo err >&2; exit 255'
    exit: 20
    expect: {forced: {retcode: 255, stdout: "out\n", stderr: err}}
  - run: --tty forced -r 'cat; tty | cut -c 1-8'
    expect: {forced: {retcode: 0, stdout: "/dev/pts\n", stderr: ''}}
  - host: echo 'MACs umac-128-etm@openssh.com' >/etc/ssh/sshd_config.d/0-rare.conf; echo 'Ciphers aes128-ctr' >>/etc/ssh/sshd_config.d/0-rare.conf; kill -HUP 1; sleep 1
    exit: 0
  - run: -l info usual test.ping
    contains: [using the system's ssh, the host's algorithms]
  - shell: mkdir empty; PATH=$PWD/empty $PROGRAM usual test.ping
    exit: 20
    contains: [umac-128, install the OpenSSH client]
  - shell: echo "@revoked * $(cat /run/lab/host_key.pub)" >>~/.ssh/known_hosts; $PROGRAM lax -r 'touch /tmp/reached'
    exit: 20
    contains: [revoked, line 2]
  - shell: ": >~/.ssh/known_hosts; $PROGRAM usual -r 'touch /tmp/reached'"
    exit: 20
    contains: [not in known_hosts]
  - shell: test ! -e /run/lab/hosts/host1/root/tmp/reached
    exit: 0

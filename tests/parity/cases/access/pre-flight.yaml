about: The pre-flight script runs as the login user before the first upload, and again only with --pre-flight. Its failure stops the host.
files:
  roster: |
    host1:
      host: 10.77.0.11
      user: deploy
      priv: /run/lab/key
      sudo: true
      ssh_pre_flight: /run/lab/project/prepare.sh
      ssh_pre_flight_args: first second
  prepare.sh: "cat\r\necho \"$(id -un) $2 $1\" >>/tmp/flights\r\n"
steps:
  - run: host1 test.ping
    expect: {host1: true}
  - run: host1 test.ping
    expect: {host1: true}
  - host: cat /tmp/flights
    expect: [deploy second first]
  - run: --pre-flight host1 test.ping
    expect: {host1: true}
  - host: wc -l </tmp/flights
    expect: ['2']
  - files: {prepare.sh: echo not today >&2; exit 3}
    run: --pre-flight host1 cmd.run 'touch /tmp/reached'
    exit: 20
    contains: [prepare.sh, status 3, not today]
  - host: test ! -e /tmp/reached
    exit: 0

about: Commands that never end, leave a daemon on their output, print 100 MB or print no UTF-8, and a host that stops answering.
lab: --hosts 2
files:
  states/odd.sls: |
    endless: {cmd.run: [{name: sleep 1000 | cat}, {timeout: 1}]}
    daemon: {cmd.run: [{name: sleep 999 & echo started}]}
    binary: {cmd.run: [{name: printf 'a\377b'}]}
  states/freeze.sls: |
    before: test.nop
    {% if grains.id == 'host2' %}
    freeze: {cmd.run: [{name: 'pkill -STOP -f "^sshd: root"; sleep 60'}]}
    {% endif %}
steps:
  - run: host1 state.apply odd
    exit: 20
    contains: [Timed out after 1 seconds, '"stdout": "started"', "a\ufffdb"]
    timeout: 60
  - host: pgrep -fc '^sleep 1000'; pgrep -fc '^sleep 999'
    expect: ['0', '1']
  - shell: $PROGRAM --out=json --out-indent=-1 host1 cmd.run 'head -c 100000000 /dev/zero | tr "\0" x' | wc -c
    expect: ['100000014']
  - run: host1 cmd.run 'yes y'
    exit: 20
    contains: [more than 200 MB of output]
  - run: --keepalive-interval 1 --keepalive-count-max 2 --reconnect-timeout 0 '*' state.apply freeze
    exit: 20
    contains: [stopped answering, "The state 'freeze' had started", '"host1": {']
    timeout: 40

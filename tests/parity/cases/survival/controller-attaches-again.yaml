about: The controller gets every result after a lost connection, whether the run is still going or over, and else names what is unknown.
salt: salt-ssh reports a lost connection, and no results.
files:
  roster: |
    host1: {host: 10.77.0.11, user: root, priv: /run/lab/key}
    sudoer: {host: 10.77.0.11, user: operator1, passwd: lab-password, sudo: true, tty: true}
  states/asks: "{{ salt['cmd.run']('echo from the host') }}\n"
  states/cut.sls: |
    cut: {cmd.run: [{name: "echo >>/srv/runs; pkill -KILL -f '^sshd: [ro]'; sleep {{ pillar.pause }}"}]}
    {% if pillar.pause %}
    /srv/asked: {file.managed: [{source: salt://asks}, {template: jinja}]}
    {% endif %}
    last: {cmd.run: [{name: echo the last ran}]}
  states/large.sls: |
    /srv/large: {file.managed: [{source: salt://large}]}
  states/away.sls: |
    away: {cmd.run: [{name: ip link set eth0 down; sleep 5; ip link set eth0 up}]}
    last: {cmd.run: [{name: echo the last ran}]}
  states/gone.sls: |
    first: test.nop
    gone: {cmd.run: [{name: ip link set eth0 down}]}
    unseen: {file.managed: [{name: /srv/unseen}, {contents: written}]}
steps:
  - {run: "host1 state.apply cut pillar='{pause: 1}'", contains: [attached to it again, the last ran]}
  - {host: cat /srv/asked, expect: [from the host]}
  - {run: "host1 state.apply cut pillar='{pause: 0}'", contains: [the last ran]}
  - {run: "sudoer state.apply cut pillar='{pause: 3}'", contains: [attached to it again, the last ran]}
  - {run: "--no-journal host1 state.apply cut pillar='{pause: 0}'", contains: [the last ran]}
  - {run: "--wipe host1 state.apply cut pillar='{pause: 0}'", contains: [the last ran]}
  # No run was carried out twice.
  - {host: wc -l </srv/runs, expect: ['5']}
  - {host: "sleep 1; ! pgrep shim- && ! ls -d /var/lib/brine /root/.cache/brine*", exit: 0}
  # In the middle of a transfer, several times.
  - shell: |
      head -c 60000000 /dev/urandom >states/large; srv=/run/lab/hosts/host1/root/srv
      $PROGRAM host1 state.apply large >result 2>&1 & run=$!
      for size in 5 20 40; do
        timeout 60 sh -c "until [ -e $srv/large ] || find $srv -name '.brine-*' -size +${size}M | grep -q .; do sleep 0.01; done"
        pkill -KILL -f '^sshd: root' || true
      done
      wait $run; cmp states/large $srv/large; grep -q 'attached to it again' result
    exit: 0
  - {run: --keepalive-interval 1 --keepalive-count-max 1 host1 state.apply away, contains: [attached to it again, the last ran]}
  - {host: "sleep 1; ! pgrep shim- && ! ls /var/lib/brine/results/*", exit: 0}
  - run: --keepalive-interval 1 --keepalive-count-max 1 --reconnect-timeout 2 host1 state.apply gone
    exit: 20
    contains: [could not get in again within 2s, "The state 'gone' had started", 'The results of these states are unknown: unseen']
  - {shell: cat /run/lab/hosts/host1/root/srv/unseen, expect: [written]}

about: IPv6 and remote port forwards work, and a host that is silent or stops answering fails in bounded time.
files:
  roster: |
    six: {host: 'fd00::11', user: root, priv: /run/lab/key}
    host1: {host: 10.77.0.11, user: root, priv: /run/lab/key}
    silent: {host: 10.77.0.1, port: 2201, user: root, priv: /run/lab/key, timeout: 1}
    watched:
      host: 10.77.0.11
      user: root
      priv: /run/lab/key
      keepalive_interval: 1
      keepalive_count_max: 1
  page: |
    from the controller
steps:
  - shell: |
      ip addr add fd00::1/64 dev lab0 nodad; ip -n host1 addr add fd00::11/64 dev eth0 nodad
      python3 -m http.server -b 127.0.0.1 8000 >/dev/null 2>&1 &
      python3 -c 'import socket, time; held = socket.create_server(("10.77.0.1", 2201)); time.sleep(300)' >/dev/null 2>&1 &
      until curl -so /dev/null 127.0.0.1:8000 && ss -ltn | grep -q :2201; do sleep 0.1; done
    exit: 0
  - run: -i six test.ping
    expect: {six: true}
  - run: --remote-port-forwards 9000:127.0.0.1:8000 host1 cmd.run 'curl -s localhost:9000/page'
    expect: {host1: from the controller}
  - run: silent test.ping
    exit: 20
    contains: [timed out after 1s, port 2201]
  - run: watched cmd.run 'sleep 4; echo patient'
    expect: {watched: patient}
  - run: watched cmd.run 'ip link set eth0 down'
    exit: 20
    contains: [stopped answering]
    timeout: 60

balancer folder:
  file.directory:
    - name: {{ pillar['out'] | json }}

# With HAProxy, this would write `set server web/NAME state drain` to its socket.
tell the balancer:
  cmd.run:
    - name: echo "$ACTION $SERVER" >>balancer.log
    - env: {ACTION: {{ pillar['action'] }}, SERVER: {{ pillar['server'] }}}
    - cwd: {{ pillar['out'] | json }}

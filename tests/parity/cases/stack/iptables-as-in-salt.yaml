about: The iptables states and functions build, find and save the same rules as Salt, for IPv4 and IPv6.
salt: It has no state.lint.
files:
  states/wall.sls: |
    web: iptables.chain_present
    replies:
      iptables.append: [{chain: INPUT}, {match: conntrack}, {ctstate: 'RELATED,ESTABLISHED'}, {jump: ACCEPT}]
    http:
      iptables.append:
        - chain: web
        - jump: ACCEPT
        - match: [state, comment]
        - comment: Let the web in, née www
        - connstate: NEW
        - dports: [80, 443]
        - protocol: tcp
        - source: '! 192.0.2.9/24'
    logged:
      iptables.append: [{chain: web}, {jump: LOG}, {log-prefix: 'web: '}, {match: limit}, {limit: 10/minute}]
    seen: {iptables.append: [{chain: web}, {match: recent}, {name_: visitors}, {set: ''}]}
    first: {iptables.insert: [{chain: INPUT}, {position: 1}, {if: lo}, {jump: ACCEPT}]}
    before the last: {iptables.insert: [{chain: INPUT}, {position: -1}, {proto: tcp}, {dport: http}, {jump: web}]}
    several:
      iptables.append:
        - rules:
          - {name: nat, table: nat, chain: POSTROUTING, o: eth9, jump: SNAT, to-source: 192.0.2.1}
          - {name: six, family: ipv6, chain: INPUT, source: '2001:db8:0::1', jump: DROP}
    gone: {iptables.delete: [{chain: OUTPUT}, {destination: 192.0.2.7}, {jump: DROP}]}
    old: iptables.chain_absent
    forward: {iptables.set_policy: [{chain: FORWARD}, {policy: DROP}]}
  states/built.sls: |
    {% for options in [
      {'match': 'state', 'connstate': '!RELATED,ESTABLISHED', 'jump': 'ACCEPT'},
      {'if': 'not eth0', 'of': '!eth1', 'proto': 'udp', 'sport': '! 53', 'dport': '1:1024', 'target': 'DROP'},
      {'protocol': 'tcp', 'sports': ['!80', 443], 'dports': 'not 1,2', 'syn': '', 'j': 'REJECT', 'reject-with': 'tcp-reset'},
      {'match': 'policy', 'proto': 'esp', 'dir': 'in', 'protocol': 'tcp'},
      {'match': 'recent,comment', 'name_': 'ssh', 'set': None, 'comment': 'a "b"', 'state': 'x', 'order': 1, 'save': True},
      {'match-set': ['a src', '! b dst'], 'set': 'c src', 'jump': 'LOG', 'log-uid': '', 'log-level': 4, 'log-prefix': 'a b'},
      {'table': 'nat', 'chain': 'OUTPUT', 'command': 'I', 'position': 3, 'full': True, 'family': 'ipv6', 'to-port': 8, 'jump': 'REDIRECT'},
    ] %}
    rule {{ loop.index }}:
      module.run: [{iptables.build_rule: [{% for key, value in options.items() %}{{ {key: value} | json }}, {% endfor %}]}]
    {% endfor %}
  states/functions.sls: |
    {% load_yaml as calls %}
    - iptables.version: []
    - iptables.new_chain: [table: filter, chain: own]
    - iptables.check_chain: [table: filter, chain: own]
    - iptables.append: [table: filter, chain: own, rule: -s 192.0.2.1 -j DROP]
    - iptables.insert: [table: filter, chain: own, position: 1, rule: -s 192.0.2.2 -j DROP]
    - iptables.check: [table: filter, chain: own, rule: --source 192.0.2.2/32 --jump DROP]
    - iptables.delete: [table: filter, chain: own, position: 2]
    - iptables.set_policy: [table: filter, chain: FORWARD, policy: DROP, family: ipv6]
    - iptables.get_policy: [table: filter, chain: FORWARD, family: ipv6]
    - iptables.save: []
    - iptables.get_saved_policy: [table: filter, chain: FORWARD]
    - iptables.flush: [table: filter, chain: own]
    - iptables.delete_chain: [table: filter, chain: own]
    {% endload %}
    {% for call in calls %}
    call {{ loop.index }}: {module.run: [{{ call | json }}]}
    {% endfor %}
  states/last.sls: |
    all: iptables.flush
    six: {iptables.append: [{chain: OUTPUT}, {family: ipv6}, {jump: ACCEPT}, {save: true}]}
steps:
  - host: |
      apt-get install -qy iptables >/dev/null 2>&1
      iptables -N old; iptables -A old -j DROP; iptables -A OUTPUT -d 192.0.2.7 -j DROP
  - run: host1 state.apply built
  - {run: host1 state.lint wall, expect: {host1: []}}
  - run: host1 state.apply wall test=True
  - run: host1 state.apply wall
  - run: host1 state.apply wall
  - host: iptables -S; iptables -t nat -S; ip6tables -S
  - run: host1 state.apply functions
  - {run: host1 iptables.get_rules, ignore: [packet count, byte count]}
  - {run: host1 iptables.get_saved_rules, ignore: [packet count, byte count]}
  - run: host1 state.apply last
  - host: iptables -S; grep -h '^-' /etc/iptables/rules.v6

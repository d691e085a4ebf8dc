about: The nftables and ipset states and functions make the same rules and sets as Salt, and answer as it does.
files:
  states/wall.sls: |
    filter: nftables.table_present
    input: {nftables.chain_present: [{table_type: filter}, {hook: input}, {priority: 0}]}
    web: nftables.chain_present
    replies: {nftables.append: [{table: filter}, {chain: input}, {connstate: 'established, related'}, {jump: accept}]}
    http: {nftables.append: [{table: filter}, {chain: web}, {match: state}, {proto: tcp}, {dport: 80}, {jump: accept}]}
    first: {nftables.insert: [{table: filter}, {chain: input}, {position: 0}, {source: 192.0.2.1}, {jump: drop}]}
  states/sets.sls: |
    blocked: {ipset.set_present: [{set_type: 'hash:net'}, {comment: true}]}
    six: {ipset.set_present: [{set_type: 'hash:ip'}, {family: ipv6}]}
    nets: {ipset.present: [{set_name: blocked}, {entry: [192.0.2.0/24, 198.51.100.1]}]}
    one: {ipset.present: [{set_name: six}, {entry: '2001:db8::1'}, {family: ipv6}]}
    gone: {ipset.absent: [{set_name: kept}, {entry: 192.0.2.1}]}
    old: ipset.set_absent
  states/functions.sls: |
    {% load_yaml as calls %}
    - nftables.version: []
    - nftables.build_rule: [if: lo, proto: udp, dports: '53,123', sport: '1:9', counter: true, jump: drop]
    - nftables.build_rule: [table: nat, chain: out, command: insert, position: 3, full: 'true', family: ipv6, daddr: '::1', icmpv6-type: echo-request, to-port: 8]
    - nftables.new_table: [table: own, family: ipv6]
    - nftables.check_table: [table: own, family: ipv6]
    - nftables.new_chain: [table: own, chain: out, table_type: filter, hook: output, priority: 5, family: ipv6]
    - nftables.check_chain: [table: own, chain: out, family: ipv6]
    - nftables.append: [table: own, chain: out, rule: tcp dport 25 drop, family: ipv6]
    - nftables.insert: [table: own, chain: out, position: 2, rule: udp dport 25 drop, family: ipv6]
    - nftables.check: [table: own, chain: out, rule: udp dport 25 drop, family: ipv6]
    - nftables.get_rule_handle: [table: own, chain: out, rule: udp dport 25 drop, family: ipv6]
    - nftables.set_policy: [table: own, chain: out, policy: drop, family: ipv6]
    - nftables.list_tables: [family: ipv6]
    - nftables.get_rules: [family: ipv6]
    - nftables.get_rules_json: [family: ipv6]
    - nftables.save: []
    - nftables.get_saved_rules: []
    - nftables.flush: [table: own, chain: out, family: ipv6]
    - nftables.delete_chain: [table: own, chain: out, family: ipv6]
    - nftables.delete_table: [table: own, family: ipv6]
    - ipset.version: []
    - ipset.new_set: [name: ports, set_type: 'bitmap:port', range: 1-99]
    - ipset.rename_set: [name: ports, new_set: low]
    - ipset.check_set: [name: low]
    - ipset.add: [name: low, entry: '80']
    - ipset.add: [name: low, entry: '80']
    - ipset.test: [name: low, entry: '80']
    - ipset.check: [name: blocked, entry: 192.0.2.7]
    - ipset.delete: [name: low, entry: '80']
    - ipset.flush: [name: low]
    - ipset.delete_set: [name: low]
    {% endload %}
    {% for call in calls %}
    call {{ loop.index }}: {module.run: [{{ call | json }}]}
    {% endfor %}
  states/last.sls: |
    web: {nftables.flush: [{chain: web}]}
    blocked: ipset.flush
    old: {nftables.table_absent: [{family: inet}]}
steps:
  - host: |
      echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list
      (apt-get update && apt-get install -qy nftables ipset) >/dev/null 2>&1
      nft add table inet old; ipset create old hash:ip; ipset create kept hash:ip; ipset add kept 192.0.2.1
  - run: host1 state.apply wall test=True
  - run: host1 state.apply wall
  - run: host1 state.apply wall
  - run: host1 state.apply sets
  - run: host1 state.apply sets
  - host: nft list ruleset; ipset save | sed 's/ initval.*//' | sort
  - run: host1 state.apply functions
  - {run: host1 ipset.list_sets, ignore: [Header, Size in memory]}
  - run: host1 nftables.check filter none accept
  - run: host1 state.apply last

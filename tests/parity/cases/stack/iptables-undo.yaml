about: On both back ends, an undo puts back the order of the rules and keeps those added since, and the guard ends a lockout.
salt: It has no undo, deletes by position whatever rule is there, and empties a chain that it cannot remove.
files:
  states/edit.sls: |
    middle: {iptables.delete: [{chain: own}, {source: 192.0.2.2}, {jump: DROP}, {position: 1}]}
    both: {iptables.insert: [{chain: own}, {position: 1}, {source: '192.0.2.3,192.0.2.4'}, {jump: DROP}]}
    quoted: {iptables.flush: [{chain: OUTPUT}]}
    again: {iptables.append: [{chain: OUTPUT}, {jump: ACCEPT}, {save: true}]}
    new: iptables.chain_present
  states/lock.sls: |
    cut: {iptables.insert: [{chain: INPUT}, {position: 1}, {proto: tcp}, {dport: 22}, {jump: REJECT}, {reject-with: tcp-reset}]}
    closed: {iptables.set_policy: [{chain: INPUT}, {policy: DROP}, {save: true}]}
  states/early.sls: |
    later: iptables.chain_present
    jump: {iptables.append: [{chain: INPUT}, {jump: later}]}
  prepare: |
    iptables -N own
    for n in 2 1 2 3; do iptables -A own -s 192.0.2.$n -j DROP; done
    iptables -A OUTPUT -m comment --comment "it's \"née\" #1 $(printf '\351')"
    iptables -A OUTPUT -j ACCEPT
    iptables -A FORWARD -j own
    iptables -S >/srv/before
steps:
  - {run: host1 state.apply early test=True, contains: ["the program 'iptables' does not exist"]}
  - {host: apt-get install -qy iptables, exit: 0}
  - {run: host1 state.apply early test=True, contains: [needs to be set], lacks: ['"result": false']}
  - &prepare {shell: ssh -i /run/lab/key root@10.77.0.11 sh -e <prepare, exit: 0}
  - &edit {run: host1 state.apply edit, contains: [Saved the rules to /etc/iptables/rules.v4]}
  - &meddle
    host: iptables -S own; iptables -I own -s 192.0.2.8; iptables -A own -s 192.0.2.9; iptables -A new -j DROP
    expect: [-N own, -A own -s 192.0.2.4/32 -j DROP, -A own -s 192.0.2.1/32 -j DROP, -A own -s 192.0.2.3/32 -j DROP]
  - &undo {run: host1 state.undo, contains: ['"iptables chain new of filter": "kept, as something else uses it"']}
  - &compare
    host: iptables -S | diff -a /srv/before - | grep '^[<>]'; iptables -S own 1; ! ls /etc/iptables
    expect: ['> -N new', '> -A new -j DROP', '> -A own -s 192.0.2.8/32', '> -A own -s 192.0.2.9/32', -A own -s 192.0.2.8/32]
  - &used {run: host1 state.single iptables.chain_absent own, exit: 20, contains: [the chain stays as it was]}
  - &whole {host: iptables -S own | wc -l, expect: ['7']}
  - &lock {run: --guard 2 --keepalive-interval 1 host1 state.apply lock, exit: 20, contains: [The host undid the run by itself]}
  - &open {host: 'iptables -S INPUT; ! ls /etc/iptables', expect: [-P INPUT ACCEPT]}

  - {host: update-alternatives --set iptables /usr/sbin/iptables-legacy >/dev/null; iptables -V, contains: [legacy]}
  - *prepare
  - *edit
  - *meddle
  - *undo
  - *compare
  - *used
  - *whole
  - *lock
  - *open

  - {run: host1 state.single iptables.delete x chain=own dprot=1, exit: 20, contains: [unknown option, --dprot]}
  - {run: host1 state.single iptables.append x chain=own jump=DROP family=ip6, exit: nonzero, contains: [ipv4 or ipv6]}
  - {run: host1 state.single iptables.append x chain=own, exit: 20, contains: [the rule is empty]}
  - {run: host1 iptables.new_chain filter own, exit: nonzero, contains: [already exists]}
  # A rule that is set is still saved, without what the filters match, and only once.
  - {shell: 'echo "ssh_minion_opts: {iptables.save_filters: [''-A own'']}" >>conf/master', exit: 0}
  - {run: host1 state.single iptables.append x chain=FORWARD jump=own save=/srv/my.rules, contains: ['"saved": "/srv/my.rules"']}
  - {run: host1 state.single iptables.append x chain=FORWARD jump=own save=/srv/my.rules, contains: ['"changes": {}']}
  - {host: grep -a own /srv/my.rules, expect: [':own - [0:0]', -A FORWARD -j own]}

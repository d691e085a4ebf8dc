about: nftables and ipset find what they list in other words, an undo keeps order and later additions, and the guard ends a lockout.
salt: It has no undo, adds such rules on every run, and cannot delete a rule.
files:
  states/reworded.sls: |
    ssh:
      nftables.append:
        - {table: own}
        - {family: inet}
        - {chain: input}
        - {if: eth0}
        - {connstate: 'new,established'}
        - {counter: true}
        - {source: 10.77.0.1/16}
        - {proto: tcp}
        - {dports: 'ssh,1000:2000,80'}
        - {jump: accept}
    six: {nftables.append: [{table: own}, {family: inet}, {chain: input}, {source: '2001:db8:0::1'}, {jump: jump web}]}
    listed: {nftables.append: [{table: own}, {family: inet}, {chain: web}, {source: '@bad'}, {proto: udp}, {jump: drop}]}
    middle: {nftables.delete: [{table: own}, {family: inet}, {chain: input}, {proto: tcp}, {dport: smtp}, {jump: drop}]}
    spare: {nftables.table_absent: []}
    ranges: {ipset.present: [{set_name: nets}, {entry: [10.0.0.1/8, 192.0.2.0-192.0.2.5]}, {comment: two words}]}
    host: {ipset.absent: [{set_name: nets}, {entry: 198.51.100.1/32}]}
  states/lock.sls: |
    closed: {nftables.set_policy: [{table: own}, {family: inet}, {chain: input}, {policy: drop}, {save: true}]}
  rules.nft: |
    table inet own {
      set bad { type ipv4_addr; }
      chain web { }
      chain input { type filter hook input priority 0; tcp dport 24 drop; tcp dport 25 drop; tcp dport 26 drop; }
    }
    table ip spare {
      comment "née spare"
      counter seen { }
      chain b { counter name seen comment "a # handle 1"; }
      map ways { type inet_service : verdict; elements = { 1 : jump b, 2 : drop, 3 : drop, 4 : drop } }
      chain a { type filter hook output priority -5; tcp dport vmap @ways; udp dport 9 jump { counter; drop; }; }
    }
steps:
  - host: |
      echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list
      apt-get update && apt-get install -qy nftables ipset iptables
      ipset create nets hash:net comment; ipset add nets 198.51.100.1 comment 'an old one'; ipset add nets 10.0.0.0/8
    exit: 0
  - {shell: "ssh -i /run/lab/key root@10.77.0.11 'nft -f - && nft -s list ruleset >/srv/before' <rules.nft", exit: 0}
  - {run: host1 state.apply reworded, contains: ['"locale": "ssh"', '"locale": "middle"', '"locale": "ranges"']}
  - {run: host1 state.apply reworded, lacks: [locale]}
  - host: nft -s list ruleset | grep -E 'accept$|drop|jump|spare' | tr -d '\t'; ipset save | grep ^add | sort
    expect:
      - meta l4proto udp ip saddr @bad drop
      - tcp dport 24 drop
      - tcp dport 26 drop
      - iifname "eth0" ct state { established, new } counter ip saddr 10.77.0.0/16 tcp dport { 22, 80, 1000-2000 } accept
      - ip6 saddr 2001:db8::1 jump web
      - add nets 10.0.0.0/8 comment "two words"
      - add nets 192.0.2.0/30 comment "two words"
      - add nets 192.0.2.4/31 comment "two words"
  # A reload gives every rule a new handle.
  - host: |
      nft insert rule inet own input tcp dport 23 drop; ipset add nets 203.0.113.0/24
      (echo flush ruleset; nft list ruleset) | nft -f -
    exit: 0
  - {run: host1 state.undo, contains: ['"nftables table ip spare": "restored"']}
  - host: nft -s list ruleset | diff /srv/before - | tr -d '\t'; ipset save | grep ^add | sort
    expect:
      - 10a11
      - '> tcp dport 23 drop'
      - add nets 10.0.0.0/8
      - add nets 198.51.100.1 comment "an old one"
      - add nets 203.0.113.0/24
  - {run: --guard 2 --keepalive-interval 1 host1 state.apply lock, exit: 20, contains: [The host undid the run by itself]}
  - {run: host1 nftables.get_policy own input inet, expect: {host1: accept}}
  - {host: '! ls /etc/nftables', exit: 0}

  - {run: host1 nftables.delete own input rule='tcp dport telnet drop' family=inet, contains: [Deleted rule]}
  - {run: host1 nftables.append own input 'iif eth0 tcp dport 7 drop' inet, exit: nonzero, contains: ['as nft lists it: iif \"eth0\"']}
  - {run: host1 nftables.append own input 'drop; flush ruleset' inet, exit: nonzero, contains: [semicolon]}
  - {run: host1 state.single nftables.append x table=spare chain=b sorce=192.0.2.1 jump=accept, exit: 20, contains: ["no argument 'sorce'"]}
  - {run: host1 state.single nftables.append x table=spare chain=b jump=ACCEPT test=True, exit: 20, contains: [syntax error]}
  - {run: host1 state.single nftables.chain_present b table=spare table_type=filter hook=input priority=0, exit: 20, contains: [cannot change]}
  - {run: host1 state.single nftables.chain_absent b table=spare, exit: 20, contains: [busy]}
  - {host: nft -s list ruleset | diff /srv/before -, expect: []}
  # What nft cannot read back is not removed under the guard, and a set that a rule uses keeps its members.
  - {host: iptables -A FORWARD -m set --match-set nets src -j DROP, exit: 0}
  - {run: --guard 2 host1 state.single nftables.flush filter, exit: 20, contains: [cannot read its own listing]}
  - {run: host1 state.single ipset.set_absent nets, exit: 20, contains: [in use]}
  - {run: host1 state.single ipset.present x set_name=nets entry=192.0.2.0/33, exit: 20, contains: [does not suit the set]}
  - {host: ipset save | grep -c ^add; iptables -S FORWARD | wc -l, expect: ['3', '2']}
  # A rule with a comment is found, a range takes the networks within it, and no file is saved that nft cannot load.
  - host: |
      for comment in telnet other; do nft add rule ip spare b tcp dport 23 accept comment $comment; done
      ipset add nets 192.0.2.0/25; ipset add nets 192.0.2.128/25; iptables -A FORWARD -m recent --set --name x
    exit: 0
  - {run: host1 state.single nftables.delete x table=spare chain=b proto=tcp dport=23 jump=accept comment=telnet, contains: [locale]}
  - {run: host1 state.single ipset.absent x set_name=nets entry=192.0.2.0-192.0.2.255, contains: [removed from set]}
  - {host: nft list chain ip spare b; ipset save, contains: ['comment "other"'], lacks: [telnet, 192.0.2.]}
  - {run: host1 state.single nftables.flush x table=spare chain=b save=/etc/saved.nft, exit: 20, contains: [were not saved]}
  - {host: '! ls /etc/saved.nft', exit: 0}
  - run: host1 state.apply wide
    files:
      states/wide.sls: |
        nft: {nftables.append: [{table: spare}, {chain: b}, {state: established}, {jump: accept}]}
        ip: {iptables.append: [{chain: INPUT}, {state: 'RELATED,ESTABLISHED'}, {jump: ACCEPT}]}
    exit: 20
    contains: [write connstate]
    lacks: ['"result": true']
  # A host that may have a firewall and no namespace.
  - {host: setpriv --bounding-set -sys_admin /usr/sbin/sshd -p 2222 -o PidFile=none, exit: 0}
  - {shell: "echo 'bound: {host: 10.77.0.11, port: 2222, priv: /run/lab/key}' >>roster", exit: 0}
  - {run: -i bound state.single nftables.append x table=spare chain=b proto=tcp dport=26 jump=accept, contains: [locale]}
  - {run: -i bound state.single nftables.delete x table=spare chain=b proto=tcp dport=smtp jump=accept, exit: 20, contains: [cannot tell]}
  - {run: -i bound state.single nftables.delete x table=spare chain=b proto=tcp dport=26 jump=accept, contains: [locale]}
  - {run: -i bound state.single ipset.absent x set_name=nets entry=198.51.100.1/32, exit: 20, contains: [cannot tell]}

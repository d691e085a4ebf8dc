setup: |
  echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list
  apt-get update && apt-get install -qy iptables nftables ipset
  update-alternatives --set ip6tables /usr/sbin/ip6tables-legacy
  for chain in more put del emptied; do
    iptables -N $chain; ip6tables -N $chain
    nft "add table inet t; add chain inet t $chain"
    for port in 1 2; do
      iptables -A $chain -p tcp --dport $port; ip6tables -A $chain -p tcp --dport $port
      nft add rule inet t $chain tcp dport $port drop
    done
    ipset create $chain hash:net; ipset add $chain 192.0.2.0/24
  done
  nft 'add chain inet t forward { type filter hook forward priority 0; }'
# nft lists a chain or a table that has come back in another place.
observe: &observe |
  iptables -S; ip6tables -S; ipset save | sed 's/ initval.*//' | sort
  nft list tables | grep -v filter | sort
  for chain in more put del emptied forward new old; do nft list chain inet t $chain; done
  nft list table ip old
observe_undo: *observe
rows:
  - state: iptables.append
    args: {name: a, chain: more, proto: tcp, dport: ssh, jump: ACCEPT}
    drift: iptables -D more 3
    verify: iptables -S more 3 | grep 'dport 22'
  - state: iptables.insert
    args: {name: b, family: ipv6, chain: put, position: 2, source: '::2', jump: DROP}
    drift: ip6tables -D put 2
    verify: ip6tables -S put 2 | grep ::2/128
  - state: iptables.delete
    args: {name: c, chain: del, proto: tcp, dport: 1}
    drift: iptables -I del -p tcp --dport 1; iptables -A del -p tcp --dport 1
    verify: test "$(iptables -S del | wc -l)" = 2
  - {state: iptables.flush, args: {name: d, family: ipv6, chain: emptied}, drift: ip6tables -A emptied -j DROP}
  - {state: iptables.chain_present, args: {name: new}, drift: iptables -X new}
  - {state: iptables.chain_absent, args: {name: old}, setup: &chain iptables -N old; iptables -A old -j more, drift: *chain}
  - {state: iptables.set_policy, args: {name: e, chain: FORWARD, policy: DROP}, drift: iptables -P FORWARD ACCEPT}

  - state: nftables.append
    args: {name: f, family: inet, table: t, chain: more, proto: tcp, dports: 'ssh,80', counter: true, jump: accept}
    drift: nft flush chain inet t more
    verify: nft list chain inet t more | grep '{ 22, 80 }'
  - state: nftables.insert
    args: {name: g, family: inet, table: t, chain: put, source: 192.0.2.1/24, jump: drop}
    drift: nft flush chain inet t put
    verify: nft list chain inet t put | sed -n 3p | grep 192.0.2.0/24
  - state: nftables.delete
    args: {name: h, family: inet, table: t, chain: del, proto: tcp, dport: 1, jump: drop}
    drift: nft 'insert rule inet t del tcp dport 1 drop; add rule inet t del tcp dport 1 drop'
    verify: test "$(nft list chain inet t del | grep -c drop)" = 1
  - {state: nftables.flush, args: {name: i, family: inet, table: t, chain: emptied}, drift: nft add rule inet t emptied drop}
  - {state: nftables.table_present, args: {name: new}, drift: nft delete table new}
  - state: nftables.table_absent
    args: {name: old}
    setup: &table nft 'add table old; add chain old c; add rule old c drop'
    drift: *table
  - state: nftables.chain_present
    args: {name: new, family: inet, table: t, table_type: filter, hook: input, priority: -10}
    drift: nft delete chain inet t new
  - state: nftables.chain_absent
    args: {name: old, family: inet, table: t}
    setup: &hooked nft 'add chain inet t old { type filter hook output priority 1; }; add rule inet t old accept'
    drift: *hooked
  - state: nftables.set_policy
    args: {name: j, family: inet, table: t, chain: forward, policy: DROP}
    drift: nft 'add chain inet t forward { policy accept; }'

  - {state: ipset.set_present, args: {name: new, set_type: 'hash:ip', timeout: 60}, drift: ipset destroy new}
  - {state: ipset.set_absent, args: {name: old}, setup: &set 'ipset create old hash:ip; ipset add old 192.0.2.1', drift: *set}
  - state: ipset.present
    args: {name: k, set_name: more, entry: [192.0.2.0/25 nomatch, 10.1.1.1/8]}
    drift: ipset -exist add more 192.0.2.0/25
    verify: ipset test more 10.9.9.9 && ! ipset test more 192.0.2.1
  - {state: ipset.absent, args: {name: l, set_name: del, entry: 192.0.2.1/24}, drift: ipset add del 192.0.2.0/24}
  - {state: ipset.flush, args: {name: emptied}, drift: ipset add emptied 192.0.2.9}

  # The files hold the other rows' rules too, so these come last.
  - state: iptables.set_policy
    args: {name: m, chain: OUTPUT, policy: ACCEPT, save: true}
    drift: sed -i /dport/d /etc/iptables/rules.v4
    verify: iptables-restore --test /etc/iptables/rules.v4 && grep 'dport 22' /etc/iptables/rules.v4
    alone: true
  - state: nftables.append
    args: {name: n, family: inet, table: t, chain: forward, connstate: established, jump: accept, save: true}
    drift: rm /etc/nftables
    verify: nft --check -f /etc/nftables && grep 'ct state' /etc/nftables
    alone: true

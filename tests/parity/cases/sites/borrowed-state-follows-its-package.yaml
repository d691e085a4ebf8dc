about: A borrowed state loads once an earlier state has installed its program. Until then a dry run calls it pending.
salt: Its dry run fails the state.
files:
  states/wall.sls: |
    iptables: pkg.installed
    web:
      iptables.append: [{table: filter}, {chain: INPUT}, {jump: ACCEPT}, {dport: 80}, {protocol: tcp}, {require: [iptables]}]
steps:
  - {shell: 'echo "python_packages: [${LAB_CACHE:-/var/cache/brine-lab}/salt]" >>conf/master', exit: 0}
  - {run: host1 state.single iptables.flush x test=True, exit: nonzero, contains: [iptables not installed]}
  - {run: host1 state.apply wall test=True, exit: 0}
  - {run: host1 state.apply wall, exit: 0}
  - {run: host1 state.apply wall, contains: [already set]}
  - {host: iptables -S INPUT, contains: [--dport 80]}
  - {run: host1 state.undo, contains: ["Not undone: web"]}

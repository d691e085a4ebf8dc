about: Ansible inventories in INI and YAML, known_hosts and ssh configs list their hosts, and --update-roster adds one.
files:
  inventory.ini: |
    lonely:2222
    [web]
    web[08:10] ansible_connection=local tier="front end"
    [site:children]
    web
    [site:vars]
    tier=site
    region=north
  inventory.yaml: |
    all:
      vars: {ansible_connection: local}
      children:
        db:
          hosts:
            db-[a:b]:
            db-c: {ansible_host: 192.0.2.3}
  group_vars/db.yaml: 'tier: back'
  known: |
    alpha,192.0.2.1 ssh-ed25519 AAAA
    [beta]:2200 ssh-ed25519 AAAA
    |1|c2FsdA==|aGFzaA== ssh-ed25519 AAAA
    @cert-authority *.example ssh-ed25519 AAAA
  .ssh/config: |
    Include more/*
    Host one two *.example !three
  .ssh/more/a: Host=four
  master.d/known.conf: 'ssh_known_hosts_file: known'
steps:
  - run: --roster ansible --roster-file inventory.ini -H
    expect: {ansible: {lonely: lonely, web08: web08, web09: web09, web10: web10}}
  - run: --roster ansible --roster-file inventory.ini -N site config.get tier
    expect: {web08: front end, web09: front end, web10: front end}
  - run: --roster ansible --roster-file inventory.yaml -H
    expect: {ansible: {db-a: db-a, db-b: db-b, db-c: 192.0.2.3}}
  - run: --roster ansible --roster-file inventory.yaml db-a config.get tier
    expect: {db-a: back}
  - run: --roster sshknownhosts -H
    expect: {sshknownhosts: {alpha: alpha, 192.0.2.1: 192.0.2.1, '[beta]:2200': beta}}
  - run: --roster sshconfig -H
    expect: {sshconfig: {four: four, one: one, two: two}}

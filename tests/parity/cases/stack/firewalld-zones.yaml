about: firewalld makes the same zones and services as Salt. It also mends the running zone, can be undone, and the guard ends a lockout.
salt: It looks only at the permanent configuration, and has no undo.
lab: --systemd
files:
  states/wall.sls: |
    app: {firewalld.service: [{ports: [8000/tcp]}, {protocols: [gre]}]}
    office:
      firewalld.present:
        - services: [app]
        - ports: [80/tcp]
        - port_fwd: ['2222:22:tcp:192.0.2.1']
        - block_icmp: [echo-request]
        - masquerade: true
        - interfaces: [eth9]
        - sources: [192.0.2.0/24]
        - rich_rules: [rule family=ipv4 source address=192.0.2.7 drop]
    public: {firewalld.present: [{services: [ssh]}, {prune_services: true}, {default: true}]}
  states/functions.sls: |
    {% load_yaml as calls %}
    - firewalld.version: []
    - firewalld.new_zone: [zone: own, restart: false]
    - firewalld.new_service: [name: mine, restart: false]
    - firewalld.add_service_port: [service: mine, port: 1/udp]
    - firewalld.get_service_ports: [service: mine]
    - firewalld.remove_service_port: [service: mine, port: 1/udp]
    - firewalld.add_service_protocol: [service: mine, protocol: esp]
    - firewalld.get_service_protocols: [service: mine]
    - firewalld.remove_service_protocol: [service: mine, protocol: esp]
    - firewalld.add_service: [service: http, zone: own]
    - firewalld.add_port: [zone: own, port: 81/tcp]
    - firewalld.add_masquerade: [zone: own]
    - firewalld.add_port_fwd: [zone: own, src: 81, dest: 82]
    - firewalld.block_icmp: [zone: own, icmp: echo-reply]
    - firewalld.add_interface: [zone: own, interface: eth8]
    - firewalld.add_source: [zone: own, source: 198.51.100.0/24]
    - firewalld.add_rich_rule: [zone: own, rule: rule service name=ftp accept]
    - firewalld.list_all: [zone: own]
    - firewalld.list_services: [zone: own]
    - firewalld.list_ports: [zone: own]
    - firewalld.get_masquerade: [zone: own]
    - firewalld.list_port_fwd: [zone: own]
    - firewalld.list_icmp_block: [zone: own]
    - firewalld.get_interfaces: [zone: own]
    - firewalld.get_sources: [zone: own]
    - firewalld.get_rich_rules: [zone: own]
    - firewalld.remove_service: [service: http, zone: own]
    - firewalld.remove_port: [zone: own, port: 81/tcp]
    - firewalld.remove_masquerade: [zone: own]
    - firewalld.remove_port_fwd: [zone: own, src: 81, dest: 82]
    - firewalld.allow_icmp: [zone: own, icmp: echo-reply]
    - firewalld.remove_interface: [zone: own, interface: eth8]
    - firewalld.remove_source: [zone: own, source: 198.51.100.0/24]
    - firewalld.remove_rich_rule: [zone: own, rule: rule service name=ftp accept]
    - firewalld.list_zones: []
    - firewalld.delete_service: [name: mine, restart: false]
    - firewalld.delete_zone: [zone: own, restart: false]
    - firewalld.reload_rules: []
    - firewalld.get_zones: [permanent: false]
    - firewalld.get_icmp_types: []
    - firewalld.set_default_zone: [zone: work]
    - firewalld.default_zone: []
    {% endload %}
    {% for call in calls %}
    call {{ loop.index }}: {module.run: [{{ call | json }}]}
    {% endfor %}
  states/edit.sls: |
    office:
      firewalld.present:
        - ports: [79-81/tcp, https/tcp]
        - sources: ['aa:bb:cc:dd:ee:ff']
        - interfaces: [eth7]
        - rich_rules: ["rule accept log prefix='a b' limit value=1/minute source address=192.0.2.8 family=ipv4"]
        - prune_rich_rules: true
    fresh: {firewalld.present: [{services: [ssh]}]}
  states/lock.sls: |
    work: {firewalld.present: [{prune_services: true}]}
steps:
  - host: |
      echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list
      (apt-get update && apt-get install -qy --no-install-recommends firewalld netbase) >/dev/null 2>&1
      systemctl start firewalld
  - run: host1 state.apply wall
  - run: host1 state.apply wall
  - host: firewall-cmd --info-zone=office; firewall-cmd --info-service=app
  - run: host1 state.apply functions
  - {run: host1 firewalld.get_services, contains: ['"app"'], lacks: ['"mine"']}

  # The rest is brine's own. The running zone counts too, and what only it has outlasts both the run and its undo.
  - host: |
      firewall-cmd --zone=office --remove-port=80/tcp; firewall-cmd --zone=home --add-interface=eth7
      firewall-cmd --zone=work --add-port=7/udp
      firewall-cmd --list-all-zones >/srv/running; firewall-cmd --permanent --list-all-zones >/srv/permanent
    exit: 0
  - {run: host1 state.apply edit, contains: ["'office' was configured"]}
  - {run: host1 state.apply edit, lacks: [was configured]}
  - host: firewall-cmd --info-zone=office | grep -E ' ports|sources|interfaces|rule '; firewall-cmd --zone=office --add-port=9/udp
    contains: [79/tcp, 'AA:BB:CC:DD:EE:FF', eth7, 192.0.2.8]
    lacks: [192.0.2.7]
  - {run: host1 state.undo, contains: ['"firewalld zone fresh": "removed"']}
  - host: firewall-cmd --permanent --list-all-zones | diff /srv/permanent -; firewall-cmd --list-all-zones | diff /srv/running - | grep '^>'
    expect: ['>   ports: 9/udp']
  - {run: "host1 state.single firewalld.present office services='[nosuch, ftp]'", exit: 20, contains: [INVALID_SERVICE]}
  - {run: --guard 2 host1 state.apply lock, exit: 20, contains: [The host undid the run by itself]}
  - {run: host1 firewalld.make_permanent, expect: {host1: success}}
  - {run: host1 firewalld.list_services, expect: {host1: [dhcpv6-client, ssh]}}
  - {host: systemctl stop firewalld, exit: 0}
  - {run: host1 state.apply wall test=True, contains: [firewalld is not running], lacks: ['"result": false']}

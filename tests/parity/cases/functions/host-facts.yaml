about: The status, ps, disk, network and clock functions, each compared with what the host shows.
salt: salt-ssh has no ps module on a host without psutil, needs arp, and cannot rename a host or set its clock without systemd.
files:
  states/calls.sls: |
    {% set cpus = salt['cmd.run']('getconf _NPROCESSORS_ONLN') | int %}
    results:
      test.nop:
        - status.nproc: {{ (salt['status.nproc']() == cpus) | json }}
        - status.version: {{ (salt['status.version']() == salt['cmd.run']('cat /proc/version')) | json }}
        - status.cpuinfo: {{ (salt['status.cpuinfo']().processor | int == cpus - 1) | json }}
        - status.cpustats: {{ salt['status.cpustats']().cpu | sort | json }}
        - status.diskstats: {{ (salt['status.diskstats']() | length == salt['cmd.run']('grep -c . /proc/diskstats') | int) | json }}
        - status.loadavg: {{ salt['status.loadavg']() | sort | json }}
        - status.netdev: {{ salt['status.netdev']().lo.iface | json }}
        - status.netstats: {{ salt['status.netstats']().TcpExt.SyncookiesSent | json }}
        - status.vmstats: {{ (salt['status.vmstats']().pgfault > 0) | json }}
        - status.procs: {{ salt['status.procs']()['1'].user | json }}
        - status.time: {{ salt['status.time']('%Y-%m') | regex_replace('[0-9]', '0') | json }}
        - status.w: {{ salt['status.w']() | json }}
        - disk.blkid: {{ salt['disk.blkid']('/srv/swap') | json }}
        - network.get_hostname: {{ salt['network.get_hostname']() | json }}
        - network.get_fqdn: {{ salt['network.get_fqdn']() | json }}
        - network.hw_addr: {{ (salt['network.hw_addr']('eth0') == salt['cmd.run']('cat /sys/class/net/eth0/address')) | json }}
        - network.interface: {{ salt['network.interface']('lo') | json }}
        - network.interface_ip: {{ salt['network.interface_ip']('eth0') | json }}
        - network.ip_addrs: {{ salt['network.ip_addrs']() | json }}
        - network.ip_addrs6: {{ salt['network.ip_addrs6']('lo', include_loopback=true) | json }}
        - network.ip_networks: {{ salt['network.ip_networks']() | json }}
        - network.ip_networks6: {{ salt['network.ip_networks6']('lo', include_loopback=true) | json }}
        - network.subnets: {{ salt['network.subnets']() | json }}
        - network.subnets6: {{ salt['network.subnets6']() | reject('eq', 'fe80::/64') | list | json }}
        - network.in_subnet: {{ salt['network.in_subnet']('10.77.0.0/24') | json }}
        - network.routes: {{ salt['network.routes']('inet') | map(attribute='destination') | sort | json }}
        - network.default_route: {{ salt['network.default_route']('inet') | map(attribute='gateway') | list | json }}
        - network.get_route: {{ salt['network.get_route']('10.77.0.1') | json }}
        - network.netstat: {{ ('0.0.0.0:22' in salt['network.netstat']() | map(attribute='local-address')) | json }}
        - network.connect: {{ salt['network.connect']('host1', 22) | json }}
        - network.ping: {{ salt['network.ping']('host1') | json }}
        - system.get_system_date: {{ salt['system.get_system_date']() | regex_replace('[0-9]', '0') | regex_replace('^[A-Z][a-z]+', 'Day') | json }}
        - system.get_system_time: {{ salt['system.get_system_time']() | regex_replace('[0-9]', '0') | regex_replace('[AP]M', 'XM') | json }}
        - system.get_system_date_time: {{ salt['system.get_system_date_time']() | regex_replace('[0-9]', '0') | json }}
  states/own.sls: |
    {% set number = salt['cmd.shell'] %}
    results:
      test.nop:
        - ps.get_pid_list: {{ (1 in salt['ps.get_pid_list']()) | json }}
        - ps.num_cpus: {{ (salt['ps.num_cpus']() == number('getconf _NPROCESSORS_ONLN') | int) | json }}
        - ps.boot_time: {{ (salt['ps.boot_time']() == number('sed -n s/^btime.//p /proc/stat') | int) | json }}
        - ps.total_physical_memory: {{ (salt['ps.total_physical_memory']() == number('free -b').split()[7] | int) | json }}
        - ps.virtual_memory: {{ (salt['ps.virtual_memory']().total == number('free -b').split()[7] | int) | json }}
        - ps.swap_memory: {{ (salt['ps.swap_memory']().total == number('free -b').split()[14] | int) | json }}
        - ps.disk_usage: {{ (salt['ps.disk_usage']('/srv/small').total == 1048576) | json }}
        - ps.disk_partitions: {{ ('/srv/small' in salt['ps.disk_partitions'](all=true) | map(attribute='mountpoint')) | json }}
        - ps.psaux: {{ (salt['ps.psaux']('sleep 4321')[2] == '1 occurrence(s).') | json }}
        - ps.pkill: {{ (salt['ps.pkill']('sleep 4321', full=true).killed == [number('cat /srv/pid') | int]) | json }}
        - disk.fstype: {{ (salt['disk.fstype']('/srv/swap') == 'swap') | json }}
        - disk.get_fstype_from_path: {{ (salt['disk.get_fstype_from_path']('/srv/small') == 'tmpfs') | json }}
        - network.arp: {{ ('10.77.0.1' in salt['network.arp']().values()) | json }}
steps:
  - host: |
      set -e; ip route add default via 10.77.0.1
      mkdir /srv/small; mount -t tmpfs -o size=1m tmpfs /srv/small
      head -c 1M /dev/zero >/srv/swap; mkswap -q -U 11111111-2222-3333-4444-555555555555 /srv/swap
      printf '#!/bin/sh\necho "$@" | sed "s/ --//"\n' >/usr/local/bin/ping; chmod +x /usr/local/bin/ping
      sleep 4321 >/dev/null 2>&1 & echo $! >/srv/pid
    exit: 0
  - run: host1 state.show_sls calls
  - {run: host1 state.show_sls own, contains: ['"disk.fstype": true'], lacks: ['false']}
  - {run: host1 network.mod_hostname first, expect: {host1: true}}
  - {run: host1 system.set_computer_name second, expect: {host1: true}}
  - {run: host1 timezone.set_hwclock localtime, expect: {host1: true}}
  - host: hostname; cat /etc/hostname; tail -qn1 /etc/hosts /etc/adjtime
    expect: [second, second, 10.77.0.11 host1.lab.test second, LOCAL]

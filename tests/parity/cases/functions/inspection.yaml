about: What the status, ps, disk and network functions say of a host agrees with its own tools.
salt: salt-ssh has no ps module on a host without psutil.
files:
  states/compare.sls: |
    {% set sh = salt['cmd.shell'] %}
    {% set kilobytes = sh("awk '/^MemTotal/ {print $2}' /proc/meminfo") | int %}
    {% set mac = sh('cat /sys/class/net/eth0/address') %}
    {% set sleeper = sh('sleep 4321 >/dev/null 2>&1 & echo $!') | int %}
    {% for what, got, wanted in [
      ('status.cpuinfo', salt['status.cpuinfo']().processor, sh("awk '/^processor/ {n = $3} END {print n}' /proc/cpuinfo")),
      ('status.cpustats', salt['status.cpustats']().btime, sh("awk '/^btime/ {print $2}' /proc/stat")),
      ('status.diskstats', salt['status.diskstats']() | length, sh('wc -l </proc/diskstats')),
      ('status.diskusage', salt['status.diskusage']('/mnt')['/mnt'].total, 1048576),
      ('status.loadavg', salt['status.loadavg']() | sort, ['1-min', '15-min', '5-min']),
      ('status.netdev', salt['status.netdev']().eth0.rx_bytes > 0, true),
      ('status.netstats', 'SyncookiesSent' in salt['status.netstats']().TcpExt, true),
      ('status.nproc', salt['status.nproc'](), sh('grep -c ^processor /proc/cpuinfo')),
      ('status.procs', salt['status.procs']()[sleeper | string], {'user': 'root', 'cmd': 'sleep 4321'}),
      ('status.time', salt['status.time']('%Y'), sh('date +%Y')),
      ('status.version', salt['status.version'](), sh('cat /proc/version')),
      ('status.vmstats', salt['status.vmstats']().pgfault > 0, true),
      ('status.w', salt['status.w']() | length, sh('w -h | wc -l')),
      ('ps.boot_time', salt['ps.boot_time'](), sh("awk '/^btime/ {print $2}' /proc/stat")),
      ('ps.disk_partitions', (salt['ps.disk_partitions'](true) | selectattr('mountpoint', 'eq', '/mnt') | first).fstype, 'tmpfs'),
      ('ps.disk_usage', salt['ps.disk_usage']('/mnt').used, 262144),
      ('ps.get_pid_list', sleeper in salt['ps.get_pid_list'](), true),
      ('ps.num_cpus', salt['ps.num_cpus'](), sh('grep -c ^processor /proc/cpuinfo')),
      ('ps.psaux', salt['ps.psaux']('sleep 432[1]')[2], '1 occurrence(s).'),
      ('ps.pkill', salt['ps.pkill']('sleep 4321', full=true), {'killed': [sleeper]}),
      ('ps.swap_memory', salt['ps.swap_memory']().total // 1024, sh("awk '/^SwapTotal/ {print $2}' /proc/meminfo")),
      ('ps.total_physical_memory', salt['ps.total_physical_memory'](), kilobytes * 1024),
      ('ps.virtual_memory', salt['ps.virtual_memory']().total, kilobytes * 1024),
      ('disk.blkid', salt['disk.blkid']('/srv/swap')['/srv/swap'].LABEL, 'spare'),
      ('disk.fstype', salt['disk.fstype']('/srv/swap'), 'swap'),
      ('disk.get_fstype_from_path', salt['disk.get_fstype_from_path']('/mnt/quarter'), 'tmpfs'),
      ('disk.inodeusage', salt['disk.inodeusage']()['/mnt'].inodes, 100),
      ('disk.percent', salt['disk.percent']('/mnt'), '25%'),
      ('network.arp', salt['network.arp']()['02:00:00:00:00:07'], '10.77.0.77'),
      ('network.default_route', salt['network.default_route']('inet')[0].gateway, '10.77.0.1'),
      ('network.dig', salt['network.dig']('www.lab.test'), 'dig -q www.lab.test'),
      ('network.hw_addr', salt['network.hw_addr']('eth0'), mac),
      ('network.ip_addrs6', salt['network.ip_addrs6'](cidr='2001:db8::/32'), ['2001:db8::5']),
      ('network.ip_networks6', '2001:db8::/64' in salt['network.ip_networks6'](), true),
      ('network.subnets6', '2001:db8::/64' in salt['network.subnets6'](), true),
      ('network.netstat', '0.0.0.0:22' in salt['network.netstat']() | map(attribute='local-address'), true),
      ('network.ping', salt['network.ping']('host1', timeout=2), 'ping -W 2 -c 4 -- host1'),
      ('network.routes', (salt['network.routes']('inet') | selectattr('destination', 'eq', '10.77.0.0') | first).netmask, '255.255.0.0'),
      ('cmd.run_chroot', salt['cmd.run_chroot']('/srv/jail', 'cat /where').stdout, 'inside'),
    ] %}
    {{ what }}:
      test.configurable_test_state:
        - {changes: false}
        - {result: {{ got | string == wanted | string }}}
        - {comment: {{ (got ~ ' for ' ~ wanted) | json }}}
    {% endfor %}
steps:
  - host: |    # This dig and this ping only say what they were asked.
      set -e; mount -t tmpfs -o size=1m,nr_inodes=100 tmpfs /mnt; head -c 256K /dev/zero >/mnt/quarter
      head -c 1M /dev/zero >/srv/swap; mkswap -qL spare /srv/swap
      ip address add 2001:db8::5/64 dev eth0 nodad; ip route replace default via 10.77.0.1
      ip neighbour add 10.77.0.77 lladdr 02:00:00:00:00:07 dev eth0
      for tool in dig ping; do printf '#!/bin/sh\necho %s "$@"\n' $tool >/usr/bin/$tool; chmod +x /usr/bin/$tool; done
      mkdir -p /srv/jail/usr; cd /srv/jail; mkdir dev proc sys; mount --bind /usr usr; cp -P /bin /lib* .; echo inside >where
    exit: 0
  - shell: $PROGRAM host1 state.apply compare --state-verbose=False --no-color
    contains: ['Succeeded: 39']
  - run: host1 network.mod_hostname renamed
    expect: {host1: true}
  - host: hostname; cat /etc/hostname
    expect: [renamed, renamed]

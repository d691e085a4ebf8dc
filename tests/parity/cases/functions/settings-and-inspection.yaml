about: The functions that read and change settings, and those that inspect a host, its DNS and its accounts.
lab: --systemd
files:
  states/calls.sls: |
    {% set dns = {'nameserver': '127.0.0.1'} %}
    {% for call in [
      {'sysctl.get': ['net.ipv4.ip_default_ttl']},
      {'timezone.set_zone': ['Asia/Tokyo']},
      {'timezone.get_zone': []},
      {'timezone.get_hwclock': []},
      {'locale.avail': ['C.UTF-8']},
      {'environ.setval': ['SITE', 'lab']},
      {'environ.item': [['SITE', 'NONESUCH']]},
      {'alternatives.show_current': ['awk']},
      {'alternatives.show_link': ['awk']},
      {'mount.set_fstab': ['/srv/a', '/dev/vdz1', 'ext4', {'opts': ['noauto', 'ro']}]},
      {'mount.fstab': []},
      {'mount.is_mounted': ['/proc']},
      {'grains.setval': ['site', 'lab']},
      {'grains.append': ['teams', 'ops']},
      {'grains.set': ['rack:row', {'val': 2}]},
      {'user.add': ['guest', {'uid': 3000, 'groups': ['adm'], 'fullname': 'A Guest'}]},
      {'user.chroomnumber': ['guest', 12]},
      {'user.chgroups': ['guest', 'users', {'append': true}]},
      {'user.info': ['guest']},
      {'shadow.set_password': ['guest', '$6$labsalt$hash']},
      {'shadow.set_date': ['guest', 20000]},
      {'shadow.set_maxdays': ['guest', 30]},
      {'shadow.info': ['guest']},
      {'pkg.install': [{'name': 'lab-hello', 'version': '1.0-1'}]},
      {'pkg.hold': [{'name': 'lab-hello'}]},
      {'pkg.get_selections': [{'state': 'hold'}]},
      {'pkg.list_repo_pkgs': ['lab-hello']},
      {'pkg.file_list': ['lab-hello']},
      {'pkg.get_repo': ['deb file:/srv/lab-repo ./']},
      {'service.mask': ['rsync']},
      {'service.masked': ['rsync']},
      {'service.status': ['cro*']},
      {'network.ip_networks': []},
      {'network.connect': ['host1', {'port': 22}]},
      {'network.get_route': ['10.77.0.1']},
      {'dig.A': ['www.lab.test', dns]},
      {'dig.MX': ['lab.test', dns]},
      {'dig.SPF': ['lab.test', dns]},
    ] %}
    {{ loop.index }} {{ call | first }}:
      module.run: [{{ call | json }}]
    {% endfor %}
  states/shapes.sls: |
    {% set pid = salt['status.pid']('^dnsmasq') | int %}
    shapes:
      test.configurable_test_state:
        - changes: false
        - comment: >-
            {{ salt['status.uptime']() | sort | join(' ') }};
            {{ salt['status.all_status']().netdev.lo.iface }} {{ salt['status.meminfo']().MemTotal.unit }};
            {{ salt['disk.usage']()['/'] | sort | join(' ') }};
            {{ salt['ps.pgrep']('dnsmasq') == [pid] }} {{ salt['ps.proc_info'](pid).name }} {{ salt['ps.kill_pid'](pid) }};
            {{ salt['network.interfaces']().eth0.inet[0].netmask }} {{ salt['sysctl.show']()['kernel.hostname'] }}
steps:
  - host: |
      set -e; echo 'deb [trusted=yes] file:/var/cache/lab-systems ./' >>/etc/apt/sources.list; apt-get update -qq 2>/dev/null
      apt-get install -yqq --no-install-recommends bind9-dnsutils dnsmasq-base >/dev/null 2>&1
      dnsmasq --no-resolv --local=/lab.test/ --host-record=www.lab.test,192.0.2.7 --mx-host=lab.test,www.lab.test,5 \
        --txt-record='lab.test,v=spf1 ip4:192.0.2.0/24 -all'
  - run: host1 state.apply calls
  - run: host1 state.apply shapes
    contains: ['days seconds since_iso since_t time users; lo kB; 1K-blocks available capacity filesystem used; True dnsmasq True; 255.255.0.0 host1']
  - run: host1 system.reboot 5
    exit: 0
  - host: grep MODE /run/systemd/shutdown/scheduled
    expect: [MODE=reboot]
salt: salt-ssh has no ps module on a host without psutil.

about: The locale, timezone, mount and system functions, and stored grains.
salt: It has no alternatives module, and does not read back the grains that it stored.
lab: --systemd
files:
  states/calls.sls: |
    results:
      test.nop:
        - locale.avail: {{ salt['locale.avail']('en_GB.UTF-8') | json }}
        - locale.gen_locale: {{ salt['locale.gen_locale']('en_GB.UTF-8') | json }}
        - locale.list_avail: {{ salt['locale.list_avail']() | json }}
        - locale.set_locale: {{ salt['locale.set_locale']('en_GB.UTF-8') | json }}
        - locale.get_locale: {{ salt['locale.get_locale']() | json }}
        - timezone.set_zone: {{ salt['timezone.set_zone']('Asia/Tokyo') | json }}
        - timezone.get_zone: {{ salt['timezone.get_zone']() | json }}
        - timezone.get_zonecode: {{ salt['timezone.get_zonecode']() | json }}
        - timezone.get_offset: {{ salt['timezone.get_offset']() | json }}
        - timezone.zone_compare: {{ salt['timezone.zone_compare']('Asia/Tokyo') | json }}
        - timezone.get_hwclock: {{ salt['timezone.get_hwclock']() | json }}
        - mount.mount: {{ salt['mount.mount']('/srv/m', 'tmpfs', mkmnt=true, fstype='tmpfs', opts='size=1m') | json }}
        - mount.remount: {{ salt['mount.remount']('/srv/m', 'tmpfs', fstype='tmpfs', opts='noexec') | json }}
        - mount.active: {{ salt['mount.active']()['/srv/m'].opts | select('in', ['noexec', 'size=1024k']) | list | json }}
        - mount.is_mounted: {{ salt['mount.is_mounted']('/srv/m') | json }}
        - mount.get_mount_from_path: {{ salt['mount.get_mount_from_path']('/srv/m') | json }}
        - mount.get_device_from_path: {{ salt['mount.get_device_from_path']('/srv/m') | json }}
        - disk.percent: {{ salt['disk.percent']('/srv/m') | json }}
        - disk.inodeusage: {{ salt['disk.inodeusage']()['/srv/m'].used | json }}
        - status.diskusage: {{ salt['status.diskusage']('/srv/m') | json }}
        - mount.umount: {{ salt['mount.umount']('/srv/m') | json }}
        - sysctl.get: {{ salt['sysctl.get']('net.ipv4.ip_default_ttl') | json }}
        - sysctl.default_config: {{ salt['sysctl.default_config']() | json }}
        - system.get_computer_name: {{ salt['system.get_computer_name']() | json }}
  states/own.sls: |
    results:
      test.nop:
        - alternatives.install: {{ (salt['alternatives.install']('greeter', '/usr/local/bin/greeter', '/bin/true', 10) is string) | json }}
        - alternatives.install: {{ (salt['alternatives.install']('greeter', '/usr/local/bin/greeter', '/bin/false', 20) is string) | json }}
        - alternatives.set: {{ (salt['alternatives.set']('greeter', '/bin/true') is string) | json }}
        - alternatives.show_current: {{ salt['alternatives.show_current']('greeter') | json }}
        - alternatives.show_link: {{ salt['alternatives.show_link']('greeter') | json }}
        - alternatives.display: {{ salt['alternatives.display']('greeter').splitlines()[0] | json }}
        - alternatives.auto: {{ (salt['alternatives.auto']('greeter') is string) | json }}
        - alternatives.check_installed: {{ salt['alternatives.check_installed']('greeter', '/bin/false') | json }}
        - alternatives.remove: {{ (salt['alternatives.remove']('greeter', '/bin/false') is string) | json }}
        - alternatives.check_exists: {{ salt['alternatives.check_exists']('greeter', '/bin/false') | json }}
        - grains.setvals: {{ salt['grains.setvals']({'a': 1, 'b': 2, 'teams': ['dev']}) | json }}
        - grains.setval: {{ salt['grains.setval']('site', 'lab') | json }}
        - grains.append: {{ salt['grains.append']('teams', 'ops') | json }}
        - grains.remove: {{ salt['grains.remove']('teams', 'dev') | json }}
        - grains.set: {{ salt['grains.set']('rack:row', 2).changes | json }}
        - grains.delval: {{ salt['grains.delval']('a').changes | json }}
        - grains.delkey: {{ salt['grains.delkey']('b').result | json }}
  states/alternatives.sls: |
    third: {alternatives.install: [{name: greeter}, {link: /usr/local/bin/greeter}, {path: /bin/echo}, {priority: 5}]}
    chosen: {alternatives.set: [{name: greeter}, {path: /bin/echo}]}
    automatic: {alternatives.auto: [{name: greeter}]}
    withdrawn: {alternatives.remove: [{name: greeter}, {path: /bin/echo}]}
steps:
  - run: host1 state.show_sls calls
  - run: host1 state.show_sls own
    ignore: [__env__, __sls__, order]
    expect:
      host1:
        results:
          test:
            - alternatives.install: true
            - alternatives.install: true
            - alternatives.set: true
            - alternatives.show_current: /bin/true
            - alternatives.show_link: /usr/local/bin/greeter
            - alternatives.display: greeter - manual mode
            - alternatives.auto: true
            - alternatives.check_installed: true
            - alternatives.remove: true
            - alternatives.check_exists: false
            - grains.setvals: {a: 1, b: 2, teams: [dev]}
            - grains.setval: {site: lab}
            - grains.append: {teams: [dev, ops]}
            - grains.remove: {teams: [ops]}
            - grains.set: {rack: {row: 2}}
            - grains.delval: {a: null}
            - grains.delkey: true
            - nop
            - {}
  - {run: host1 grains.equals site lab, expect: {host1: true}}
  - {run: host1 grains.items, contains: ['"site": "lab"', '"a": null'], lacks: ['"b":']}
  - {run: host1 grains.ls, contains: ['"rack"', '"os_family"'], lacks: ['"b"']}
  - {run: host1 state.apply alternatives, exit: 0}
  - host: update-alternatives --query greeter | grep -E '^(Status|Alternative)'
    expect: ['Status: auto', 'Alternative: /bin/true']

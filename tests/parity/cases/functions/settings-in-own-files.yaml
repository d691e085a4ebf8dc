about: The functions that edit a table of mounts or read a sysctl file, temporary files, the environment, and sums on addresses.
anywhere: true
files:
  states/calls.sls: |
    results:
      test.nop:
        - mount.set_fstab: {{ salt['mount.set_fstab']('/mnt/a', '/dev/vdz1', 'ext4', opts=['noauto', 'ro'], config='/srv/fstab') | json }}
        - mount.set_fstab: {{ salt['mount.set_fstab']('/mnt/a', '/dev/vdz1', 'ext4', opts='noauto', config='/srv/fstab') | json }}
        - mount.rm_fstab: {{ salt['mount.rm_fstab']('/mnt/old', '/dev/vdz2', config='/srv/fstab') | json }}
        - mount.fstab: {{ salt['mount.fstab']('/srv/fstab') | json }}
        - sysctl.show: {{ salt['sysctl.show']('/srv/sysctl.conf') | json }}
        - temp.file: {{ salt['temp.file']('.txt', 'made-', '/srv') | regex_replace('-[A-Za-z0-9_]+[.]txt$', '-X.txt') | json }}
        - temp.dir: {{ salt['temp.dir']('.d', 'made-', '/srv') | regex_replace('-[A-Za-z0-9_]+[.]d$', '-X.d') | json }}
        - environ.setval: {{ salt['environ.setval']('SITE', 'lab') | json }}
        - environ.setenv: {{ salt['environ.setenv']({'TIER': 'web'}) | json }}
        - environ.get: {{ salt['environ.get']('NONESUCH', 'none') | json }}
        - environ.has_value: {{ salt['environ.has_value']('PATH') | json }}
        - environ.item: {{ salt['environ.item'](['NONESUCH'], 'none') | json }}
        - environ.items: {{ ('PATH' in salt['environ.items']()) | json }}
        - network.calc_net: {{ salt['network.calc_net']('192.0.2.77', '255.255.255.192') | json }}
        - network.convert_cidr: {{ salt['network.convert_cidr']('192.0.2.0/25') | json }}
        - network.ip_in_subnet: {{ salt['network.ip_in_subnet']('192.0.2.7', '192.0.2.0/24') | json }}
        - network.is_private: {{ salt['network.is_private']('10.1.2.3') | json }}
        - network.is_loopback: {{ salt['network.is_loopback']('127.0.0.1') | json }}
        - network.reverse_ip: {{ salt['network.reverse_ip']('192.0.2.7') | json }}
steps:
  - host: printf '# kept\n/dev/vdz2 /mnt/old ext4 noauto 0 0\n' >/srv/fstab; printf '# note\nvm.swappiness = 5\n' >/srv/sysctl.conf
  - run: host1 state.show_sls calls
  - host: cat /srv/fstab; stat -c '%a %F' /srv/made-*.txt /srv/made-*.d

about: Parameters and modules of a real kernel, swap, and mounts by UUID and LABEL, now and after a reboot.
lab: --vm
files:
  states/kernel.sls: |
    vm.swappiness: {sysctl.present: [{value: 11}]}
    net.ipv4.ip_local_port_range: {sysctl.present: [{value: 20000 30000}]}
    dummy: {kmod.present: [{persist: true}]}
    br_netfilter: {kmod.present: [{persist: true}]}
    net.bridge.bridge-nf-call-iptables: {sysctl.present: [{value: 0}]}
    /srv/by-uuid:
      mount.mounted: [{device: UUID=11111111-2222-3333-4444-555555555555}, {fstype: ext4}, {mkmnt: true}, {opts: noatime}]
    /srv/by-label:
      mount.mounted: [{device: LABEL=data}, {fstype: xfs}, {mkmnt: true}]
    /dev/vdd: mount.swap
    /srv/swapfile: mount.swap
  states/beyond.sls: |
    LABEL=spare: mount.swap
    /dev/vg/swap: mount.swap
    /srv/volume:
      mount.mounted: [{device: /dev/vg/files}, {fstype: ext4}, {mkmnt: true}, {opts: 'nodev,commit=20,errors=remount-ro'}]
    /srv/by-uuid:
      mount.mounted: [{device: UUID=11111111-2222-3333-4444-555555555555}, {fstype: ext4}, {opts: 'ro,noatime'}]
  states/gone.sls: |
    dummy: {kmod.absent: [{persist: true}]}
    /srv/by-label: {mount.unmounted: [{device: LABEL=data}, {persist: true}]}
salt: Salt does not find swap by its label.
steps:
  - host: |
      set -e; exec >/dev/null; mkfs.ext4 -qU 11111111-2222-3333-4444-555555555555 /dev/vdb; mkfs.xfs -qL data /dev/vdc
      mkswap /dev/vdd; fallocate -l 8M /srv/swapfile; chmod 600 /srv/swapfile; chcon -t swapfile_t /srv/swapfile; mkswap /srv/swapfile
      vgcreate vg /dev/vde; for name in swap spare files; do lvcreate -L 16M -n $name vg; done
      mkswap /dev/vg/swap; mkswap -L spare /dev/vg/spare; mkfs.ext4 -q /dev/vg/files
  - run: host1 state.apply kernel
  - run: host1 state.apply kernel
  - host: |
      sysctl vm.swappiness net.ipv4.ip_local_port_range net.bridge.bridge-nf-call-iptables; grep -o '^dummy' /proc/modules
      findmnt -rno TARGET,SOURCE | grep ^/srv | sort; cut -d' ' -f1 /proc/swaps | grep ^/ | sort
  - {run: host1 system.reboot wait=True timeout=380, exit: 0}
  - {run: host1 state.apply kernel test=True, contains: [already set, already active], lacks: ['"result": null']}
  - {run: host1 state.apply gone, contains: [Removed kernel module dummy, umount]}
  - {run: host1 state.apply beyond, contains: [Swap LABEL=spare activated, Swap /dev/vg/swap activated]}
  - {run: host1 state.apply beyond test=True, contains: [LABEL=spare already active], lacks: ['"result": null']}
  - {run: host1 mount.swapoff /dev/vg/swap, expect: {host1: true}}
  - host: grep -c ^/ /proc/swaps; findmnt -no OPTIONS /srv/by-uuid
    expect: ['3', 'ro,noatime,seclabel']
  - {run: host1 state.single sysctl.present vm.swappiness value=banana, exit: nonzero, contains: [the kernel refused]}
  - {run: host1 state.single kmod.present no_such_module, exit: nonzero, contains: [not found]}
  - {run: host1 state.single kmod.absent bridge, exit: nonzero, contains: [in use]}

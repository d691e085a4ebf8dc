lab: --vm
setup: mkfs.ext4 -qL data /dev/vdb; mkswap /dev/vdc; mkdir /srv/data; modprobe veth
observe: sysctl -n vm.swappiness; grep -Eo '^(dummy|veth) ' /proc/modules || true; cut -f1 /proc/swaps; grep /srv /proc/mounts || true
observe_undo: sysctl -n vm.swappiness
rows:
  - state: sysctl.present
    args: {name: vm.swappiness, value: 11}
    drift: sysctl vm.swappiness=12
    verify: grep -x 11 /proc/sys/vm/swappiness
  - {state: kmod.present, args: {name: dummy, persist: true}, drift: rmmod dummy, verify: test -d /sys/module/dummy}
  - {state: kmod.absent, args: {name: veth}, drift: modprobe veth, verify: test ! -d /sys/module/veth}
  - {state: mount.swap, args: {name: /dev/vdc}, drift: swapoff /dev/vdc, verify: grep vdc /proc/swaps}
  - state: mount.mounted
    args: {name: /srv/data, device: LABEL=data, fstype: ext4, opts: noexec}
    drift: mount -o remount,exec /srv/data
    verify: grep '^/dev/vdb /srv/data .*noexec' /proc/mounts

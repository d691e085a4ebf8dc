about: Modules, swap, kernel parameters and power. A lab host shares its kernel, so /proc and the tools are stand-ins.
files:
  states/calls.sls: |
    results:
      test.nop:
        - kmod.available: {{ salt['kmod.available']() | json }}
        - kmod.check_available: {{ salt['kmod.check_available']('lab_one') | json }}
        - kmod.load: {{ salt['kmod.load']('lab_one') | json }}
        - kmod.is_loaded: {{ salt['kmod.is_loaded']('lab_one') | json }}
        - kmod.lsmod: {{ salt['kmod.lsmod']() | json }}
        - kmod.mod_list: {{ salt['kmod.mod_list']() | json }}
        - kmod.remove: {{ salt['kmod.remove']('lab_one') | json }}
        - mount.swapon: {{ salt['mount.swapon']('/srv/one') | json }}
        - mount.swaps: {{ salt['mount.swaps']() | json }}
        - mount.swapoff: {{ salt['mount.swapoff']('/srv/one') | json }}
        - sysctl.assign: {{ salt['sysctl.assign']('vm.lab', 2) | json }}
        - sysctl.persist: {{ salt['sysctl.persist']('vm.lab', 3, config='/srv/sysctl.conf') | json }}
        - system.shutdown: {{ salt['system.shutdown'](5) | json }}
        - system.halt: {{ salt['system.halt']() | json }}
        - system.poweroff: {{ salt['system.poweroff']() | json }}
        - system.init: {{ salt['system.init'](3) | json }}
  states/kernel.sls: |
    loaded: {kmod.present: [{mods: [lab_one, lab_two]}, {persist: true}]}
    lab_one: {kmod.absent: [{persist: true}]}
    /srv/two: mount.swap
    vm.lab: {sysctl.present: [{value: 4}, {config: /srv/sysctl.conf}]}
steps:
  - host: |
      set -e; mkdir /run/proc; mount --rbind /proc /run/proc; mount -t tmpfs -o mode=755 tmpfs /proc; ln -s /run/proc/* /proc/
      rm -f /proc/{modules,swaps,sys}; mkdir -p /proc/sys/vm /etc/modules-load.d; ln -s /run/proc/sys/kernel /proc/sys/
      echo 1 >/proc/sys/vm/lab; echo Filename Type Size Used Priority >/proc/swaps; : >/etc/fstab; touch /proc/modules /srv/{one,two}
      mkdir -p /lib/modules/$(uname -r); cd /lib/modules/$(uname -r); touch lab_{one,two}.ko; printf '%s:\n' *.ko >modules.dep
      tool() { printf '#!/bin/bash\n%s\n' "$2" >/usr/local/sbin/$1; chmod +x /usr/local/sbin/$1; }
      tool modprobe 'echo "${!#} 4096 0 - Live 0x0" >>/proc/modules'; tool rmmod 'sed -i "/^${!#} /d" /proc/modules'
      tool lsmod 'echo Module Size Used by; cut -d" " -f1-3 /proc/modules'
      tool swapon 'echo "${!#} file 1020 0 -2" >>/proc/swaps'; tool swapoff 'sed -i "\|^${!#} |d" /proc/swaps'
      for name in shutdown halt poweroff init; do tool $name 'echo ${0##*/} $*'; done
    exit: 0
  - run: host1 state.show_sls calls
  - run: host1 state.apply kernel
  - host: cat /proc/modules /proc/swaps /proc/sys/vm/lab /etc/fstab; LC_ALL=C sort /etc/modules-load.d/salt_managed.conf; grep -v '^#' /srv/sysctl.conf

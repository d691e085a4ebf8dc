about: system.reboot_required reads Debian's flag and compares kernels, except in a container; Arch and Alpine go by modules.
salt: It has no such function on Linux.
lab: --systemd
steps:
  - &not_required {run: host1 system.reboot_required, expect: {host1: false}}
  - {host: touch /run/reboot-required, exit: 0}
  - &required {run: host1 system.reboot_required, expect: {host1: true}}
  - host: cat /proc/sys/kernel/random/boot_id >/root/boot_id; systemd-run --quiet --on-active=1 --timer-property=AccuracySec=1ms reboot
    exit: 0
  - shell: |
      for attempt in $(seq 120); do
        ssh -q -o ConnectTimeout=2 -i /run/lab/key root@10.77.0.11 \
          '! cmp -s /proc/sys/kernel/random/boot_id /root/boot_id && systemctl is-system-running --wait' && exit
        sleep 0.5
      done; exit 1
    exit: 0
  - *not_required
  # The host has the kernels that these files say, and runs the one in /root/release.
  - host: |
      set -e; echo 6.1.0-9-amd64 >/root/release; echo '#1 SMP PREEMPT_DYNAMIC Debian 6.1.27-1 (2023-05-08)' >/root/banner
      mount --bind /root/release /proc/sys/kernel/osrelease; mount --bind /root/banner /proc/sys/kernel/version
      for release in 6.1.0-9-amd64 6.1.0-10-amd64; do mkdir -p /lib/modules/$release/kernel; touch /boot/vmlinuz-$release; done
    exit: 0
  - *not_required
  # No longer a container.
  - {host: rm /run/systemd/container; mount --bind /dev/null /proc/1/environ, exit: 0}
  - *required
  - {host: echo 6.1.0-10-amd64 >/root/release, exit: 0}
  - *not_required
  # Neither leftovers nor another flavour of the same release are a newer kernel.
  - host: mkdir -p /lib/modules/6.1.0-11-amd64 /lib/modules/6.1.0-10-rt-amd64/kernel; touch /boot/vmlinuz-6.1.0-10-rt-amd64 /boot/vmlinuz-6.2.old
    exit: 0
  - *not_required
  # A new build under the same release.
  - host: |
      set -e; mkdir -p /root/image/DEBIAN
      printf 'Package: linux-image-6.1.0-10-amd64\nVersion: 6.1.38-2\nArchitecture: all\nMaintainer: lab\nDescription: test\n' >/root/image/DEBIAN/control
      dpkg-deb --build /root/image; dpkg -i /root/image.deb
    exit: 0
  - *required
  - {host: "echo '#1 SMP PREEMPT_DYNAMIC Debian 6.1.38-2 (2023-07-27)' >/root/banner", exit: 0}
  - *not_required
  # The running kernel was removed.
  - {host: echo 6.1.0-8-amd64 >/root/release, exit: 0}
  - *required
  - {host: echo 5.10.0-hoster >/root/release, exit: 0}
  - {run: host1 system.reboot_required, exit: nonzero, contains: [cannot tell, 5.10.0-hoster]}
  - {host: printf 'NAME="Arch Linux"\nID=arch\n' >/etc/os-release; echo 6.1.0-11-amd64 >/root/release, exit: 0}
  - *required
  - {host: printf 'NAME="Alpine Linux"\nID=alpine\nVERSION_ID=3.20.0\n' >/etc/os-release, exit: 0}
  - *required
  - {host: echo 6.1.0-10-amd64 >/root/release, exit: 0}
  - *not_required
  - {host: echo 6.1.0-11-amd64 >/root/release; umount /proc/1/environ, exit: 0}
  - *not_required
  - {host: printf 'NAME=Gentoo\nID=gentoo\n' >/etc/os-release, exit: 0}
  - {run: host1 system.reboot_required, exit: nonzero, contains: [cannot tell, Gentoo]}

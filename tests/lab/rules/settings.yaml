lab: --systemd
setup: |
  apt-get install -yqq --no-install-recommends python3-venv; mkdir /srv/wheels; cd /tmp
  for wheel in lab_one-1.0 lab_one-2.0 lab_two-1.0; do
    mkdir $wheel.dist-info; printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' ${wheel/-/ } >$wheel.dist-info/METADATA
    printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >$wheel.dist-info/WHEEL
    printf '%s,,\n' $wheel.dist-info/{METADATA,WHEEL,RECORD} >$wheel.dist-info/RECORD
    python3 -m zipfile -c /srv/wheels/$wheel-py3-none-any.whl $wheel.dist-info
  done
  printf '[global]\nno-index = true\nfind-links = /srv/wheels\n' >/etc/pip.conf
  python3 -m venv /srv/env
  mkdir /etc/salt; echo '{}' >/etc/salt/grains
  for name in a b c; do for n in 1 2; do
    touch /srv/tool$n; update-alternatives --install /usr/local/bin/rule-$name rule-$name /srv/tool$n $n
  done; done
observe: findmnt -rn | grep ^/srv || true
# systemd's helpers for the clock and the locale leave when they have been idle.
ignore: ['*tmp/systemd-private-*']
exempt:
  environ.setenv: It changes only the run, and like Salt succeeds in test mode.
  kmod.present: A lab host cannot load a module.
  mount.swap: Swap space belongs to the machine under the lab.
  virtualenv.manage: Another name for virtualenv.managed.
rows:
  - state: sysctl.present
    args: {name: net.ipv4.ip_default_ttl, value: 64}
    drift: printf 'net.ipv4.ip_default_ttl=1' >/etc/sysctl.d/99-salt.conf
    verify: grep -x 'net.ipv4.ip_default_ttl = 64' /etc/sysctl.d/99-salt.conf
  - state: kmod.absent
    args: {name: lab-nonesuch, persist: true}
    setup: &listed echo lab_nonesuch >/etc/modules-load.d/salt_managed.conf
    drift: *listed
  - state: timezone.system
    args: {name: Asia/Tokyo}
    drift: ln -sf /usr/share/zoneinfo/Etc/UTC /etc/localtime
    verify: date +%Z | grep JST
  - state: locale.present
    args: {name: de_DE ISO-8859-1}
    drift: rm /usr/lib/locale/locale-archive
  - state: locale.system
    args: {name: C.UTF-8}
    setup: &language echo LANG=C >/etc/default/locale
    drift: *language
  - state: mount.mounted
    args: {name: /srv/a b, device: tmpfs, fstype: tmpfs, opts: [noexec, size=2M, mode=0750], mkmnt: true}
    drift: mount -o remount,size=4M '/srv/a b'
  - state: mount.unmounted
    args: {name: /srv/brief}
    setup: &brief mkdir -p /srv/brief; mount -t tmpfs tmpfs /srv/brief
    drift: *brief
  - state: mount.fstab_present
    args: {name: /dev/vdz1, fs_file: /srv/data, fs_vfstype: ext4, fs_mntops: noauto, mount: false}
    drift: sed -i s/ext4/xfs/ /etc/fstab
  - state: mount.fstab_absent
    args: {name: /dev/vdz2, fs_file: /srv/old}
    setup: &old printf '/dev/vdz2 /srv/old vfat noauto\r\n' >>/etc/fstab
    drift: *old
  - {state: grains.exists, args: {name: os}, acts: never}
  - state: grains.present
    args: {name: 'site:rack', value: 12}
    drift: &grains "echo '{site: {rack: 1}, old: 1, teams: [dev], roles: [db], zones: [a, b]}' >/etc/salt/grains"
    setup: *grains
  - {state: grains.absent, args: {name: old}, drift: *grains}
  - {state: grains.append, args: {name: teams, value: ops}, drift: *grains}
  - {state: grains.list_present, args: {name: roles, value: [db, web]}, drift: *grains}
  - {state: grains.list_absent, args: {name: zones, value: a}, drift: *grains}
  - state: alternatives.install
    args: {name: rule, link: /usr/local/bin/rule, path: /srv/tool1, priority: 5}
    drift: update-alternatives --remove-all rule
  - state: alternatives.set
    args: {name: rule-a, path: /srv/tool1}
    drift: update-alternatives --auto rule-a
  - state: alternatives.auto
    args: {name: rule-b}
    setup: &manual update-alternatives --set rule-b /srv/tool1
    drift: *manual
  - state: alternatives.remove
    args: {name: rule-c, path: /srv/tool2}
    drift: update-alternatives --install /usr/local/bin/rule-c rule-c /srv/tool2 2
  - state: pip.installed
    args: {name: lab-one, upgrade: true, bin_env: /srv/env}
    drift: &older /srv/env/bin/pip install lab-one==1.0
  - state: pip.removed
    args: {name: Lab_Two, bin_env: /srv/env}
    setup: &two /srv/env/bin/pip install lab-two
    drift: *two
  - {state: pip.uptodate, args: {name: all, bin_env: /srv/env}, alone: true, setup: *older, drift: *older}
  - state: virtualenv.managed
    args: {name: /srv/other, pip_pkgs: [lab-two]}
    drift: /srv/other/bin/pip uninstall -y lab-two

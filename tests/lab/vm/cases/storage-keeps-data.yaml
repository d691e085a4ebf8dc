about: Nothing that holds data is formatted, claimed, shrunk or removed, unless it is named or forced.
salt: Salt overwrites most of these, fails on sizes that LVM rounds, and extends a group in test mode.
lab: --vm
files:
  states/overwrite.sls: |
    {% for kind in ['ext4', 'swap', 'gpt', 'dos', 'luks', 'raid'] %}
    format {{ kind }}: {blockdev.formatted: [{name: /dev/disks/{{ kind }}}, {fs_type: ext2}]}
    claim {{ kind }}: {lvm.pv_present: [{name: /dev/disks/{{ kind }}}]}
    {% endfor %}
    not set: {blockdev.formatted: [{name: /dev/disks/swap}, {force: {{ pillar.get('force') }}}]}
    quoted: {lvm.pv_present: [{name: /dev/disks/swap}, {force: 'False'}]}
    format a volume: {blockdev.formatted: [{name: /dev/vdb}]}
    new group: {lvm.vg_present: [{name: other}, {devices: [/dev/vdd, /dev/vdc]}]}
    old group: {lvm.vg_present: [{name: disks}, {devices: [/dev/vdc]}]}
    steal: {lvm.vg_present: [{name: other}, {devices: [/dev/vdb]}, {force: true}]}
    shrink: {lvm.lv_present: [{name: ext4}, {vgname: disks}, {size: 8M}, {resizefs: true}]}
    relative: {lvm.lv_present: [{name: ext4}, {vgname: disks}, {size: -4M}, {force: true}]}
    origin: {lvm.lv_absent: [{name: swap}, {vgname: disks}]}
    every volume: {lvm.lv_absent: [{name: ''}, {vgname: disks}]}
    disks: lvm.vg_absent
    /dev/vdb: lvm.pv_absent
    in use: {blockdev.formatted: [{name: /dev/vdc}, {fs_type: xfs}, {force: true}]}
    claim in use: {lvm.pv_present: [{name: /dev/vdc}, {force: true}]}
  states/rounded.sls: |
    disks: {lvm.vg_present: [{devices: [/dev/vdb, /dev/link]}]}
    odd: {lvm.lv_present: [{vgname: disks}, {size: 10M}, {stripes: 2}]}
    mirror: {lvm.lv_present: [{vgname: disks}, {size: 0.01G}, {mirrors: 1}]}
    rest: {lvm.lv_present: [{vgname: disks}, {extents: 10%FREE}, {verbose: true}]}
    /dev/disks/rest: {blockdev.formatted: [{fs_type: fat}, {fat: 16}]}
  states/forced.sls: |
    /dev/disks/gpt: {blockdev.formatted: [{force: true}]}
    /dev/vdc: {lvm.pv_present: [{force: true}]}
    ext4: {lvm.lv_present: [{vgname: disks}, {size: 12M}, {resizefs: true}, {force: true}]}
    swap: {lvm.lv_absent: [{vgname: disks}, {force: true}]}
steps:
  # Debian's policy keeps mdadm, dmeventd and fsadm from their work.
  - host: |
      set -e; exec >/dev/null; setenforce 0; vgcreate disks /dev/vdb; cd /dev
      for kind in ext4 swap gpt dos luks raid; do lvcreate -L 20M -n $kind disks; done
      mkfs.ext4 -q disks/ext4; mkswap disks/swap; lvcreate -s -L 4M -n copy disks/swap
      for table in gpt dos; do echo "label: $table" | sfdisk -q --no-reread --no-tell-kernel disks/$table; done
      echo key | cryptsetup luksFormat -q --pbkdf pbkdf2 --pbkdf-force-iterations 1000 disks/luks
      mdadm --create --run /dev/md0 --level 1 --raid-devices 2 --metadata 1.0 disks/raid missing
      mkfs.ext2 -q md0; udevadm settle; mdadm --stop /dev/md0
      mkfs.ext4 -q vdc; mount vdc /mnt; echo kept >/mnt/file; ln -s /dev/vdd /dev/link
      (cksum disks/*; pvs; lvs) >/srv/before
    exit: 0
  - run: host1 state.apply overwrite
    exit: nonzero
    lacks: ['"result": true']
    contains:
      - /dev/disks/ext4 holds data (ext4); set force to True to destroy it
      - holds data (swap)
      - holds data (PMBR, gpt)
      - holds data (dos)
      - holds data (crypto_LUKS)
      - holds data (ext2, linux_raid_member)
      - /dev/vdb holds data (LVM2_member)
      - /dev/vdb is part of disks
      - option 'force' must be True
      - Size -4M is invalid
      - 'disks/swap would take with it: copy'
      - disks still has logical volumes (7)
      - Device or resource busy
  - {run: host1 lvm.lvresize 8M /dev/disks/ext4 resizefs=True, exit: nonzero, contains: [not larger than existing size]}
  - {run: host1 disk.format /dev/disks/luks, exit: nonzero, contains: [holds data]}
  - {run: host1 lvm.pvcreate /dev/disks/swap, exit: nonzero, contains: [holds data]}
  - {run: host1 lvm.vgremove disks, exit: nonzero, contains: [still has logical volumes]}
  - run: host1 state.apply rounded test=True
    contains: [/dev/link is set to be added to disks, /dev/disks/rest does not exist]
  - host: cd /dev; (cksum disks/*; pvs; lvs) | diff /srv/before - && cat /mnt/file && umount /mnt
    expect: [kept]
  - {run: host1 state.apply rounded, contains: [added to disks, has been formatted with fat, "'verbose' has no effect"]}
  - {run: host1 state.apply rounded, contains: [odd already present, mirror already present], lacks: [Created, Resized, has been]}
  - {run: host1 state.apply forced, contains: ['"old": "PMBR, gpt"', Resized Logical Volume ext4]}
  - host: e2fsck -fn /dev/disks/ext4 >/dev/null && wipefs -i -O TYPE /dev/disks/gpt /dev/vdc && ls /dev/disks | xargs
    expect: [ext4, LVM2_member, dos ext4 gpt luks mirror odd raid rest]

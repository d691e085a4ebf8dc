lab: --vm
setup: |
  printf ',64M\n%.0s' 1 2 3 4 | sfdisk -q /dev/vdb; udevadm settle
  vgcreate data /dev/vdc; lvcreate -L 16M -n grown data
observe: pvs; vgs; lvs; blkid -p /dev/vd[b-e]* || true; blockdev --getra /dev/vde
rows:
  - {state: lvm.pv_present, args: {name: /dev/vdb1}, drift: pvremove /dev/vdb1, verify: pvs /dev/vdb1}
  - {state: lvm.pv_absent, args: {name: /dev/vdb2}, setup: &pv pvcreate /dev/vdb2, drift: *pv, verify: '! pvs /dev/vdb2'}
  - state: lvm.vg_present
    args: {name: new, devices: [/dev/vdb3, /dev/vdd]}
    drift: vgreduce new /dev/vdd
    verify: pvs /dev/vdd | grep new
  - {state: lvm.vg_absent, args: {name: old}, setup: &vg vgcreate old /dev/vdb4, drift: *vg, verify: '! vgs old'}
  - {state: lvm.lv_present, args: {name: www, vgname: data, size: 10M}, drift: lvremove -y data/www, verify: test -b /dev/data/www}
  - state: lvm.lv_present
    args: {name: grown, vgname: data, extents: 8}
    drift: lvreduce -f -l 4 data/grown
    verify: lvs data/grown | grep 32.00m
  - {state: lvm.lv_absent, args: {name: old, vgname: data}, setup: &lv lvcreate -L 4M -n old data, drift: *lv, verify: '! lvs data/old'}
  - {state: blockdev.formatted, args: {name: /dev/vde}, drift: wipefs -a /dev/vde, verify: e2fsck -n /dev/vde}
  - state: blockdev.tuned
    args: {name: /dev/vde, read-ahead: 1024}
    drift: blockdev --setra 8 /dev/vde
    verify: blockdev --getra /dev/vde | grep -x 1024

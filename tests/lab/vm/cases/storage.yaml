about: Physical volumes, groups, logical volumes and file systems are made, resized, tuned and removed.
lab: --vm
files:
  states/first.sls: |
    /dev/vdb: lvm.pv_present
    data:
      lvm.vg_present: [{devices: '/dev/vdb,/dev/vdc'}, {physicalextentsize: 8M}]
    www:
      lvm.lv_present: [{vgname: data}, {size: 64M}]
    striped:
      lvm.lv_present: [{vgname: data}, {extents: 4}, {stripes: 2}]
    a snapshot:
      lvm.lv_present: [{name: striped}, {vgname: data}, {snapshot: before}, {size: 16}]
    pool:
      lvm.lv_present: [{vgname: data}, {size: 32M}, {thinpool: true}]
    thin:
      lvm.lv_present: [{vgname: data/pool}, {size: 1G}, {thinvolume: true}]
  states/format.sls: |
    /dev/data/www: blockdev.formatted
    /dev/vde:
      blockdev.formatted: [{fs_type: xfs}, {inode_size: 1024}]
  states/second.sls: |
    /dev/vdd: lvm.pv_present
    data:
      lvm.vg_present: [{devices: [/dev/vdb, /dev/vdd]}]
    www:
      lvm.lv_present: [{vgname: data}, {size: 128M}, {resizefs: true}]
    no shrinking:
      lvm.lv_present: [{name: www}, {vgname: data}, {size: 32M}]
    /dev/data/www: blockdev.formatted
    /dev/vde:
      blockdev.tuned: [{read-ahead: 1024}, {read-only: true}]
  states/gone.sls: |
    {% for name in ['before', 'striped', 'thin', 'pool', 'www', 'never'] %}
    {{ name }}: {lvm.lv_absent: [{vgname: data}]}
    {% endfor %}
    data: lvm.vg_absent
    volumes: {lvm.pv_absent: [{names: [/dev/vdb, /dev/vdc, /dev/vdd]}]}
  states/calls.sls: |
    {% for function, arguments in [
      ('lvm.version', []), ('lvm.fullversion', []),
      ('disk.dump', ['/dev/vde']), ('disk.wipe', ['/dev/vde']),
      ('lvm.pvcreate', ['/dev/vdd,/dev/vde']), ('lvm.vgcreate', ['vg', '/dev/vdd']),
      ('lvm.vgextend', ['vg', '/dev/vde']), ('lvm.pvresize', ['/dev/vde']),
      ('lvm.lvcreate', [{'lvname': 'lv', 'vgname': 'vg', 'size': '32M', 'pv': '/dev/vde'}]),
      ('disk.format', [{'device': '/dev/vg/lv', 'fs_type': 'ext2'}]),
      ('lvm.lvextend', [{'size': '+8M', 'lvpath': '/dev/vg/lv'}]), ('lvm.lvresize', [{'extents': 12, 'lvpath': '/dev/vg/lv'}]),
      ('disk.resize2fs', ['/dev/vg/lv']), ('lvm.pvdisplay', [{'pvname': '/dev/vde', 'real': True}]),
      ('lvm.vgdisplay', []), ('lvm.lvdisplay', [{'lvname': '/dev/vg/lv'}]), ('lvm.lvdisplay', [{'lvname': '/dev/vg/no', 'quiet': True}]),
      ('lvm.lvremove', ['lv', 'vg']), ('lvm.vgremove', ['vg']),
      ('lvm.pvremove', [['/dev/vdd', '/dev/vde']]),
    ] %}
    call {{ loop.index }}:
      module.run:
        - {{ function }}: [
          {%- for one in arguments %}
            {%- if one is mapping %}{% for key, value in one.items() %}{{ {key: value} | json }}, {% endfor %}
            {%- else %}{{ one | json }}, {% endif %}
          {%- endfor %}]
    {% endfor %}
steps:
  # Debian's policy keeps LVM from resizing a file system.
  - host: setenforce 0
  - run: host1 state.apply first test=True
  # Salt does not describe a thin volume.
  - {run: host1 state.apply first, ignore: [UUID, /dev/data/thin]}
  # Salt gives the new type as the old one too.
  - {run: host1 state.apply format, ignore: [old]}
  - run: host1 state.apply first,format
  - run: host1 state.apply second
  - host: |
      lvs --noheadings -o lv_name,lv_size,segtype,origin,pool_lv; pvs --noheadings -o pv_name,vg_name
      dumpe2fs -h /dev/data/www 2>/dev/null | grep 'Block count'; xfs_info /dev/vde | grep -o 'isize=[0-9]*'
      blockdev --getro --setrw /dev/vde
  - run: host1 state.apply gone
  - {run: host1 state.apply calls, ignore: [UUID]}
  - {run: host1 disk.tune /dev/vde read-ahead=64, expect: {host1: {getra: '64'}}}

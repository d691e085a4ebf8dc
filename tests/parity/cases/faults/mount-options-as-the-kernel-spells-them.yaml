about: Options that the kernel respells or leaves out cause no remount, and one that it passes over is a failure.
salt: It remounts on every run, with success.
files:
  states/mounts.sls: |
    {% for name, type, opts in [
      ('a', 'tmpfs', 'size=1G,mode=0755,uid=deploy,gid=adm,nr_inodes=1k'),
      ('b', 'tmpfs', 'size=' ~ pillar.get('share', 10) ~ '%,strictatime,noexec,exec,nomand,mode=01777'),
      ('c', 'tmpfs', 'nr_blocks=10'),
      ('d', 'tmpfs', 'size=50%'),
      ('e', 'proc', 'hidepid=2'),
      ('f', 'devpts', 'newinstance,mode=0620,ptmxmode=0666,gid=tty'),
    ] %}
    /srv/{{ name }}: {mount.mounted: [{device: {{ type }}}, {fstype: {{ type }}}, {opts: '{{ opts }}'}, {mkmnt: true}]}
    {% endfor %}
steps:
  - {host: 'printf "tmpfs /srv/c tmpfs defaults 0 0 # scratch\r\n" >/etc/fstab', exit: 0}
  - {run: host1 state.apply mounts, exit: 0}
  - {run: host1 state.apply mounts test=True, lacks: ['"result": null']}
  - {host: 'head -1 /etc/fstab | cat -A', expect: ['tmpfs^I^I/srv/c^Itmpfs^Inr_blocks=10^I0 0 # scratch^M$']}
  - {run: "host1 state.apply mounts pillar='{share: 20}'", contains: ['options (size=20%) changed']}
  - {run: host1 state.single mount.mounted /srv/a device=tmpfs fstype=tmpfs opts=mode=0700, exit: nonzero, contains: [did not apply mode=0700]}
  - {run: host1 state.single mount.fstab_present /dev/nonesuch fs_file=/mnt fs_vfstype=ext4, exit: nonzero}
  - {run: host1 state.single mount.fstab_present /dev/nonesuch fs_file=/mnt fs_vfstype=ext4, exit: nonzero}
  - {host: 'printf "#!/bin/sh\necho \"\$PASSWD \$*\" >/srv/asked\n" >/usr/local/bin/mount; chmod +x /usr/local/bin/mount', exit: 0}
  - {run: "host1 mount.mount /mnt //server/share fstype=cifs opts=username=me%hunter2,ro", exit: 0}
  - {host: cat /srv/asked, expect: ['hunter2 -o username=me,ro -t cifs -- //server/share /mnt']}

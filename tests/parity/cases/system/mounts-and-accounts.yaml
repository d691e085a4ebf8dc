about: Mounts follow changed options, and accounts follow changed passwords, homes and members.
files:
  states/all.sls: |
    {% set rev = pillar['rev'] %}
    /srv/my scratch:
      mount.mounted: [{device: tmpfs}, {fstype: tmpfs}, {opts: '{{ ["nosuid", "nosuid,noexec"][rev] }}'}, {mkmnt: true}, {persist: false}]
    /srv/cache:
      mount.mounted: [{device: tmpfs}, {fstype: tmpfs}, {opts: '{{ ["nodev", "nodev,noexec"][rev] }}'}, {mkmnt: true}]
    /srv/bound:
      mount.mounted: [{device: /usr/share}, {fstype: none}, {opts: bind}, {mkmnt: true}, {bind_mount_copy_active_opts: false}]
    /srv/brief:
    {% if rev %}
      mount.unmounted: [{persist: true}]
    {% else %}
      mount.mounted: [{device: tmpfs}, {fstype: tmpfs}, {mkmnt: true}]
    {% endif %}
    hashed:
      user.present: [{password: clear {{ rev }} }, {hash_password: true}, {mindays: {{ rev + 1 }}}, {home: /home/hashed{{ rev }} }, {persist_home: true}]
    locked:
      user.present: [{name: operator1}, {password_lock: {{ rev == 0 }}}, {groups: {{ [["adm"], []][rev] }}}]
    team:
      group.present: [{gid: 4000}, {members: {{ [["deploy", "hashed"], []][rev] }}}]
    net.ipv4.ip_local_port_range:
      sysctl.present: [{value: 32768 60999}]
steps:
  - host: echo 'net.ipv4.ip_local_port_range = 32768  60999' >/etc/sysctl.conf
  - run: "host1 state.apply all pillar='{rev: 0}'"
  - run: "host1 state.apply all pillar='{rev: 0}' test=True"
  - run: "host1 state.apply all pillar='{rev: 1}' test=True"
  - run: "host1 state.apply all pillar='{rev: 1}'"
  - host: grep -v '^#' /etc/fstab; findmnt -rno TARGET,VFS-OPTIONS | grep '^/srv/[bc]' | sort; ls /home; getent group team adm; passwd -S operator1 | cut -d' ' -f2
  - run: host1 shadow.gen_password 'a password' crypt_salt=labsalt

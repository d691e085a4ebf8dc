about: An empty value, a line break or a NUL fails its state, and changes no system file.
salt: It writes the lines, or empties the group.
files:
  states/bad.sls: |
    a: {sysctl.present: [{name: kernel.hostname}, {value: null}]}
    b: {sysctl.present: [{name: kernel.hostname}, {value: "host1\rkernel.sysrq=1"}]}
    c: {kmod.present: [{name: "loop\nevil"}, {persist: true}]}
    d: {debconf.set: [{name: lab}, {data: {"lab/a string x\nlab lab/b": {type: string, value: x}}}]}
    e: {mount.fstab_present: [{name: /dev/vdz}, {fs_file: ''}, {fs_vfstype: ext4}, {mount: false}]}
    f: {mount.fstab_present: [{name: /dev/vdz}, {fs_file: /mnt}, {fs_vfstype: ext4}, {fs_mntops: "ro\n/dev/evil"}, {mount: false}]}
    g: {mount.mounted: [{name: /mnt}, {device: ''}, {fstype: tmpfs}, {mount: false}]}
    h: {user.present: [{name: deploy}, {fullname: "A\nevil"}]}
    i: {user.present: [{name: deploy}, {password: "x\nroot:evil"}]}
    k: {pkgrepo.managed: [{name: 'deb file:/srv/x stable main'}, {dist: "stable main\ndeb file:/evil x"}, {refresh: false}]}
    l: {pkgrepo.managed: [{name: "deb file:/srv/x stable main\0"}, {refresh: false}]}
    m: {virtualenv.managed: [{name: ' '}, {clear: true}]}
    n: {grains.present: [{name: x}, {delimiter: ''}, {value: 1}]}
    o: {module.run: [{shadow.set_password: [deploy, '']}]}
    p: {module.run: [{user.chgroups: [deploy, null]}]}
    q: {module.run: [{user.chshell: [daemon, '']}]}
    r: {module.run: [{debconf.set: [lab, lab/a, string, "x\nlab lab/b string evil"]}]}
    s: {module.run: [{virtualenv.create: ['', {clear: true}]}]}
    t: {module.run: [{system.reboot: [{at_time: null}]}]}
    u: {alternatives.install: [{name: "a\nb"}, {link: /usr/local/bin/x}, {path: /bin/true}, {priority: 1}]}
  states/good.sls: |
    net.ipv4.ip_default_ttl: {sysctl.present: [{value: '0x40'}, {config: /srv/sysctl.conf}]}
    deploy: {user.present: [{groups: null}, {shell: false}, {password: false}]}
    operator1: {user.present: [{password: '*LK*'}, {mindays: 3}, {maxdays: 40}]}
steps:
  - host: |
      gpasswd -a deploy users; printf '# kept\r\n-net/ipv4/ip_default_ttl\t=  1\r\nvm.swappiness=5' >/srv/sysctl.conf
      printf '#!/bin/sh\ntouch /etc/rebooted\n' >/usr/local/bin/shutdown; chmod +x /usr/local/bin/shutdown
      touch /srv/mark; echo 'lab lab/secret hunter2' >/srv/answers
    exit: 0
  - {run: host1 state.apply bad, exit: nonzero, lacks: ['"result": true']}
  - {host: find /etc /var/cache/debconf -type f -newer /srv/mark; ls -A /root | grep -c bashrc, expect: ['1']}
  - {run: host1 debconf.set_file /srv/answers, exit: nonzero, contains: [line 1], lacks: [hunter2]}
  - {run: host1 state.apply good, exit: 0}
  - host: cat -E /srv/sysctl.conf; echo; id -nG deploy; grep -c '^deploy:.*bash$' /etc/passwd; grep -E '^(deploy|operator1)' /etc/shadow | cut -d':' -f2,5; grep ^operator1 /etc/shadow | cut -d':' -f4
    expect: ['# kept^M$', net.ipv4.ip_default_ttl = 0x40^M$, vm.swappiness=5, deploy users, '1', '!:99999', '*LK*:40', '3']

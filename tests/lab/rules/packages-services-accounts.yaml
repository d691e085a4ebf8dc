lab: --systemd
files:
  states/answers: lab-b lab-b/colour string blue
setup: |
  mkdir /srv/debs; cd /srv/debs
  for package in {a,b,c,d,e,f}_{1,2}; do
    mkdir -p /tmp/$package/DEBIAN
    printf 'Package: rule-%s\nVersion: %s\nArchitecture: all\nMaintainer: lab\nDescription: test\n' ${package/_/ } >/tmp/$package/DEBIAN/control
    dpkg-deb --build /tmp/$package $package.deb
    { cat /tmp/$package/DEBIAN/control; printf 'Filename: %s\nSize: %s\nSHA256: %s\n\n' $package.deb $(stat -c %s $package.deb) $(sha256sum <$package.deb | cut -c-64); } >>Packages
  done
  cp -a /srv/debs /srv/more; cp -a /srv/debs /srv/old
  echo 'deb [trusted=yes] file:/srv/debs ./' >/etc/apt/sources.list; apt-get update
  for unit in a b c d e f; do
    printf '[Service]\nExecStart=/bin/sleep infinity\n[Install]\nWantedBy=multi-user.target\n' >/lib/systemd/system/rule-$unit.service
  done
  systemctl daemon-reload
observe: systemctl show --property=MainPID,ActiveState rule-{a,b,c,d,e,f}
observe_undo: systemctl show --property=ActiveState,UnitFileState rule-{a,b,c,d,e,f}
# apt's indexes are a cache, which pkg.latest refreshes in test mode too.
ignore: [var/lib/apt/lists/*, var/cache/apt/*]
rows:
  - state: pkg.installed
    args: {name: rule-a, version: '1', hold: true}
    drift: apt-mark unhold rule-a; dpkg -i /srv/debs/a_2.deb
    verify: dpkg-query -Wf '${Version} ${Status}' rule-a | grep -x '1 hold ok installed'
  - state: pkg.latest
    args: {name: rule-b}
    drift: dpkg -i /srv/debs/b_1.deb
  - state: pkg.removed
    args: {name: rule-c}
    setup: &c dpkg -i /srv/debs/c_2.deb
    drift: *c
  - state: pkg.purged
    args: {name: rule-d}
    setup: &d dpkg -i /srv/debs/d_2.deb
    drift: *d
  - state: pkg.held
    args: {name: cron}
    drift: apt-mark unhold cron
  - state: pkg.unheld
    args: {name: sudo}
    setup: apt-mark hold sudo
    drift: apt-mark hold sudo
  - state: pkg.uptodate
    args: {name: all}
    alone: true
    setup: &e dpkg -i /srv/debs/e_1.deb
    drift: *e
  - state: pkgrepo.managed
    args: {name: 'deb [trusted=yes] file:/srv/more ./', file: /etc/apt/sources.list.d/more.list}
    drift: sed -i 's/^/# /' /etc/apt/sources.list.d/more.list
  - state: pkgrepo.absent
    args: {name: 'deb file:/srv/old ./'}
    setup: &old |
      printf 'Types: deb\r\nURIs: file:/srv/old\r\nSuites: ./\r\nTrusted: yes' >/etc/apt/sources.list.d/old.sources
    drift: *old
    verify: test ! -e /etc/apt/sources.list.d/old.sources
  - state: debconf.set
    args: {name: lab-a, data: {lab-a/secret: {type: password, value: hidden}}}
    drift: echo lab-a lab-a/secret password other | debconf-set-selections
  - state: debconf.set_file
    args: {name: answers, source: 'salt://answers'}
    silent: true
    drift: echo lab-b lab-b/colour string red | debconf-set-selections
    verify: debconf-show lab-b | grep blue
  - state: service.running
    args: {name: rule-a, enable: true}
    drift: systemctl stop rule-a
  - state: service.dead
    args: {name: rule-b, enable: false}
    setup: systemctl enable --now rule-b
    drift: systemctl enable rule-b
  - state: service.enabled
    args: {name: rule-c}
    drift: systemctl disable rule-c
  - state: service.disabled
    args: {name: rule-d}
    setup: systemctl enable rule-d
    drift: systemctl enable rule-d
  - state: service.masked
    args: {name: rule-e}
    drift: systemctl unmask rule-e
  - state: service.unmasked
    args: {name: rule-f}
    setup: systemctl mask rule-f
    drift: systemctl mask rule-f
  - state: user.present
    args: {name: renee, fullname: Renée Example, groups: [adm], password: secret, hash_password: true, password_lock: true, maxdays: 30}
    drift: usermod -G users -c Other -U renee; chage -M 5 renee
    verify: id renee | grep adm | grep -v users; passwd -S renee | grep ' L .* 30 '
  - state: user.absent
    args: {name: leaver, purge: true}
    setup: useradd -m leaver
    drift: useradd -m leaver
  - state: group.present
    args: {name: crew, gid: 4000, members: [deploy]}
    drift: gpasswd -M operator1 crew
  - state: group.absent
    args: {name: gone}
    setup: groupadd gone
    drift: groupadd gone

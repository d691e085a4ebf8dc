about: Virtual and foreign names, pins, half-configured packages and empty lists, with apt.
salt: It fails on virtual and foreign names, and passes over pins in a range.
files:
  states/names.sls: |
    libthing-dev: {pkg.latest: [{refresh: false}]}
    held: {pkg.installed: [{name: virtual-tool}, {hold: true}]}
    narrow: {pkg.installed: [{version: '1'}]}
    vendor: {pkg.installed: [{sources: [{vendor: /srv/vendor.deb}]}]}
    provided but real: {pkg.installed: [{name: classic}]}
    pinned: {pkg.installed: [{version: '>=1'}]}
    half: pkg.installed
    doomed: pkg.removed
  states/later.sls: |
    narrow: {pkg.latest: [{refresh: false}]}
    vendor: pkg.removed
    virtual-tool: pkg.removed
steps:
  - host: |
      set -e; dpkg --add-architecture i386; mkdir /srv/extra; cd /srv/extra
      make() {
        mkdir -p $1$2/DEBIAN; printf "Package: $1\nVersion: $2\nArchitecture: $3\n$4Maintainer: lab\nDescription: test\n" >$1$2/DEBIAN/control
        printf '#!/bin/sh\ntest ! -e /srv/break\n' >$1$2/DEBIAN/postinst; chmod +x $1$2/DEBIAN/postinst; dpkg-deb -b $1$2 $1$2.deb
        { cat $1$2/DEBIAN/control; printf "Filename: ./$1$2.deb\nSize: $(stat -c %s $1$2.deb)\nSHA256: $(sha256sum $1$2.deb | cut -c-64)\n\n"; } >>Packages
      }
      make vendor 1 i386; mv vendor1.deb /srv/vendor.deb; rm Packages
      make libthing1-dev 1 all 'Provides: libthing-dev\n'; make tool 1 all 'Provides: virtual-tool (= 3), classic\n'; make classic 1 all
      make narrow 1 i386; make narrow 2 i386; make pinned 1 all; make pinned 2 all; make barred 1 all; make half 1 all; make doomed 1 all
      printf 'Package: pinned\nPin: version 2\nPin-Priority: -1\n\nPackage: barred\nPin: version *\nPin-Priority: -1\n' >/etc/apt/preferences
      echo 'deb [trusted=yes] file:/srv/extra ./' >/etc/apt/sources.list; apt-get update -qq
      touch /srv/break; ! dpkg -i half1.deb doomed1.deb; rm /srv/break
    exit: 0
  - {run: host1 state.single pkg.removed doomed, contains: ['"old": "1"']}
  - {run: host1 state.apply names, exit: 0}
  - {run: host1 state.apply names test=True, lacks: ['"result": null']}
  - host: &list dpkg-query -Wf '${Package} ${Version} ${db:Status-Abbrev}\n' classic doomed half libthing1-dev narrow pinned tool vendor 2>/dev/null | xargs
    expect: [classic 1 ii half 1 ii libthing1-dev 1 ii narrow 1 ii pinned 1 ii tool 1 hi vendor 1 ii]
  - {run: host1 pkg.latest_version barred pinned, expect: {host1: {barred: '', pinned: ''}}}
  - {run: host1 state.single pkg.uptodate all pkgs=None, exit: nonzero, contains: ["'pkgs' is empty"]}
  - {run: host1 state.single pkg.held cron replace=True pkgs=None, exit: nonzero, contains: ["'pkgs' is empty"]}
  - {run: host1 state.single pkg.uptodate all bugfix=True, exit: nonzero, contains: [bugfix]}
  - {run: host1 state.single pkg.uptodate all download_only=True, lacks: ['"new"']}
  - {run: 'host1 pkg.upgrade pkgs=[]', expect: {host1: {}}}
  - {run: host1 pkg.upgrade cron, exit: nonzero, contains: [name=NAME]}
  - {run: host1 state.apply later, exit: 0}
  - host: *list
    expect: [classic 1 ii half 1 ii libthing1-dev 1 ii narrow 2 ii pinned 1 ii tool 1 hi]

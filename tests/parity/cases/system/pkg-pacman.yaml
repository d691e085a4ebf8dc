about: The pkg states drive the real pacman, on a host whose os-release says Arch Linux.
salt: salt-ssh takes a line of pacman's progress for an upgrade.
files:
  states/first.sls: |
    pinned:
      pkg.installed: [{name: lab-hello}, {version: 1.0-1}]
    already there:
      pkg.installed: [{name: lab-hello}]
    from a file:
      pkg.installed: [{sources: [{lab-extra: /srv/arch/lab-extra-1.0-1-any.pkg.tar}]}]
    unknown:
      pkg.installed: [{name: lab-nonesuch}]
  states/second.sls: |
    newest:
      pkg.latest: [{name: lab-hello}]
    new enough:
      pkg.installed: [{name: lab-hello}, {version: '>=1.5'}]
    removed:
      pkg.removed: [{pkgs: [lab-extra, lab-nonesuch]}]
steps:
  - host: |
      set -e; echo 'deb [trusted=yes] file:/var/cache/lab-systems ./' >>/etc/apt/sources.list; apt-get update -qq 2>/dev/null
      apt-get install -yqq --no-install-recommends pacman-package-manager >/dev/null 2>&1
      mkdir /srv/arch; cd /srv/arch
      for package in hello-1.0 hello-2.0 extra-1.0; do
        printf 'pkgname = lab-%s\npkgver = %s-1\narch = any\n' ${package/-/ } >.PKGINFO; tar cf lab-$package-1-any.pkg.tar .PKGINFO
      done
      for version in 1.0-1 2.0-1; do
        file=lab-hello-$version-any.pkg.tar; mkdir lab-hello-$version
        printf '%%%s%%\n%s\n\n' NAME lab-hello VERSION $version FILENAME $file CSIZE $(stat -c %s $file) >lab-hello-$version/desc
      done
      tar cf site.db lab-hello-1.0-1
      printf '[options]\nSigLevel = Never\n[site]\nServer = file:///srv/arch\n' >/etc/pacman.conf; pacman -Sy >/dev/null
      printf 'NAME="Arch Linux"\nID=arch\nPRETTY_NAME="Arch Linux"\n' >/etc/os-release
  - run: host1 grains.item os os_family oscodename osarch
  - run: host1 state.apply first
  - run: host1 state.apply first
  - host: cd /srv/arch; tar cf site.db lab-hello-2.0-1; touch -d '1 minute' site.db
  - run: host1 pkg.list_upgrades refresh=True
    expect: {host1: {lab-hello: 2.0-1}}
  - run: host1 state.apply second
  - host: pacman -Q

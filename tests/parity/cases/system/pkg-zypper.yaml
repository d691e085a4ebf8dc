about: The pkg and pkgrepo states drive the real zypper, on a host whose os-release says openSUSE.
files:
  states/first.sls: |
    site:
      pkgrepo.managed: [{humanname: Site}, {baseurl: 'file:///srv/rpms'}, {gpgcheck: 0}]
    pinned:
      pkg.installed: [{name: lab-hello}, {version: 1.0-1}]
    already there:
      pkg.installed: [{name: lab-hello}]
    from a file:
      pkg.installed: [{sources: [{lab-extra: /srv/rpms/noarch/lab-extra-1.0-1.noarch.rpm}]}, {skip_verify: true}]
    unknown:
      pkg.installed: [{name: lab-nonesuch}]
  states/second.sls: |
    newest:
      pkg.latest: [{name: lab-hello}]
    new enough:
      pkg.installed: [{name: lab-hello}, {version: '>=1.5'}]
    removed:
      pkg.removed: [{pkgs: [lab-extra, lab-nonesuch]}]
  states/third.sls: |
    older and held:
      pkg.installed: [{name: lab-hello}, {version: 1.0-1}, {hold: true}]
    kept back:
      pkg.uptodate
  states/last.sls: |
    released:
      pkg.unheld: [{name: lab-hello}]
    everything:
      pkg.uptodate: [{refresh: true}]
    site:
      pkgrepo.absent
steps:
  - host: |
      set -e; echo 'deb [trusted=yes] file:/var/cache/lab-systems ./' >>/etc/apt/sources.list; apt-get update -qq 2>/dev/null
      apt-get install -yqq --no-install-recommends zypper rpm createrepo-c >/dev/null 2>&1
      rm -f /etc/zypp/systemCheck # It asks for an rpm of glibc.
      mkdir -p /etc/rpm; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
      for package in hello-1.0 hello-2.0 extra-1.0; do
        printf 'Name: lab-%s\nVersion: %s\nRelease: 1\nSummary: test\nLicense: none\nBuildArch: noarch\n%%description\n%%files\n' ${package/-/ } >/tmp/lab.spec
        rpmbuild --quiet -bb --define '_rpmdir /srv/rpms' /tmp/lab.spec
      done
      createrepo_c --quiet /srv/rpms
      printf 'NAME="openSUSE Leap"\nID=opensuse-leap\nID_LIKE=suse\nVERSION_ID=15.5\nPRETTY_NAME="openSUSE Leap 15.5"\nCPE_NAME=cpe:/o:opensuse:leap:15.5\n' >/etc/os-release
  - run: host1 grains.item os os_family osfinger oscodename osarch
  - run: host1 state.apply first
  - run: host1 state.apply first
  - run: host1 pkg.list_upgrades
  - run: host1 state.apply second
  - host: rpm -qa
  - run: host1 state.apply third
    ignore: [lab-hello]  # Salt mixes the version and the hold into one garbled change.
  - host: rpm -qa
  - run: host1 state.apply last
    ignore: [comment]
  - host: rpm -qa; ls /etc/zypp/repos.d

about: The pkg and pkgrepo states drive the real dnf, on a host whose os-release says Rocky Linux.
salt: salt-ssh holds packages only where rpm lists the versionlock plugin, which here comes from Debian.
files:
  states/first.sls: |
    site:
      pkgrepo.managed: [{humanname: Site}, {baseurl: 'file:///srv/rpms'}, {gpgcheck: 0}]
    pinned:
      pkg.installed: [{name: lab-hello}, {version: 1.0-1}]
    already there:
      pkg.installed: [{name: lab-hello}]
    from a file:
      pkg.installed: [{sources: [{lab-extra: /srv/rpms/noarch/lab-extra-1.0-1.noarch.rpm}]}]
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
      apt-get install -yqq --no-install-recommends $(ls /var/cache/lab-systems | grep -oE "^dnf(5|-plugins-core)?_" | tr -d _) rpm createrepo-c >/dev/null 2>&1
      mkdir -p /etc/rpm; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
      for package in hello-1.0 hello-2.0 extra-1.0; do
        printf 'Name: lab-%s\nVersion: %s\nRelease: 1\nSummary: test\nLicense: none\nBuildArch: noarch\n%%description\n%%files\n' ${package/-/ } >/tmp/lab.spec
        rpmbuild --quiet -bb --define '_rpmdir /srv/rpms' /tmp/lab.spec
      done
      createrepo_c --quiet /srv/rpms
      mkdir -p /etc/yum.repos.d /etc/dnf/vars; echo 9 >/etc/dnf/vars/releasever; echo '[main]' >/etc/dnf/dnf.conf
      printf 'NAME="Rocky Linux"\nID=rocky\nID_LIKE="rhel centos fedora"\nVERSION_ID=9.3\nPRETTY_NAME="Rocky Linux 9.3 (Blue Onyx)"\n' >/etc/os-release
  - run: host1 grains.item os os_family osfinger oscodename osarch
  - run: host1 state.apply first
  - run: host1 state.apply first
  - run: host1 pkg.list_upgrades
  - run: host1 state.apply second
  - host: rpm -qa; cat /etc/yum.repos.d/site.repo
  - {run: host1 state.apply third, contains: [now being held, System is already up-to-date]}
  - {host: rpm -qa, expect: [lab-hello-1.0-1.noarch]}
  - {run: host1 state.apply last, contains: [no longer being held, Upgrade ran successfully]}
  - {host: rpm -qa; ls /etc/yum.repos.d, expect: [lab-hello-2.0-1.noarch]}

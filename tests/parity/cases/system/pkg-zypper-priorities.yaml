about: With zypper, priorities choose the version, virtual and foreign names are met, and its remarks are no failures.
salt: It fails on virtual names.
files:
  states/names.sls: |
    high: {pkgrepo.managed: [{baseurl: "file:///srv/high\n   file:///srv/high/"}, {gpgcheck: 0}, {priority: 10}]}
    low: {pkgrepo.managed: [{baseurl: 'file:///srv/low'}, {gpgcheck: 0}, {enabled: ''}]}
    lab-hello: pkg.latest
    lab-ranged: {pkg.installed: [{version: '>=1'}]}
    lab-virtual: pkg.installed
    lab-other-virtual: pkg.latest
    lab-narrow: pkg.installed
steps:
  - host: |
      set -e; echo 'deb [trusted=yes] file:/var/cache/lab-systems ./' >>/etc/apt/sources.list; apt-get update -qq 2>/dev/null
      apt-get install -yqq --no-install-recommends zypper rpm createrepo-c >/dev/null 2>&1
      rm -f /etc/zypp/systemCheck # It asks for an rpm of glibc.
      mkdir -p /etc/rpm /etc/zypp/repos.d; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
      build() {
        printf "Name: lab-$2\nVersion: $3\nRelease: 1\nSummary: test\nLicense: none\n$5\n%%description\n%%files\n" >/tmp/lab.spec
        rpmbuild --quiet -bb --target $4 --define "_rpmdir /srv/$1" /tmp/lab.spec
      }
      for name in hello ranged; do build high $name 1 noarch; build low $name 2 noarch; done
      build low real 1 noarch 'Provides: lab-virtual'; build low other 1 noarch 'Provides: lab-other-virtual'
      build low narrow 1 i686; build low extra 1 noarch
      createrepo_c --quiet /srv/high; createrepo_c --quiet /srv/low
      printf 'NAME="openSUSE Leap"\nID=opensuse-leap\nID_LIKE=suse\nVERSION_ID=15.5\n' >/etc/os-release
    exit: 0
  # With no repository, a refresh exits with 6.
  - {run: "host1 state.single pkg.installed lab-real skip_verify=True 'sources=[{lab-real: /srv/low/noarch/lab-real-1-1.noarch.rpm}]'", exit: 0}
  - {run: host1 state.apply names, exit: 0}
  - {run: host1 state.apply names test=True, lacks: ['"result": null']}
  - {run: host1 state.single pkg.removed lab-narrow, contains: [lab-narrow.i686]}
  - {run: host1 state.single pkg.installed lab-extra only_upgrade=True, exit: nonzero}
  - {run: host1 pkg.latest_version lab-nonesuch, expect: {host1: ''}}
  - host: printf '#!/bin/sh\n/usr/bin/zypper "$@" || exit\ncase "$*" in *" install "*) exit 107;; esac\n' >/usr/local/bin/zypper; chmod +x /usr/local/bin/zypper
    exit: 0
  - {run: host1 state.single pkg.installed lab-extra, contains: [a script of a package failed]}
  - {host: rpm -qa | sort | xargs, expect: [lab-extra-1-1.noarch lab-hello-1-1.noarch lab-other-1-1.noarch lab-ranged-1-1.noarch lab-real-1-1.noarch]}

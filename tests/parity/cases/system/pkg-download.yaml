about: pkg.download fetches a package's file with apt, and then with dnf, and installs nothing.
salt: It has no pkg.download for apt, and wants yumdownloader beside dnf.
steps:
  - {run: host1 pkg.download lab-hello refresh=True, contains: [/var/cache/apt/archives/lab-hello_2.0-1]}
  - {run: host1 pkg.download lab-extra lab-nonesuch, exit: nonzero, contains: [archives/lab-extra_, 'failed to download: lab-nonesuch']}
  - {run: host1 pkg.download lab-nonesuch, exit: nonzero, contains: [Unable to download any]}
  - {host: dpkg-deb -f /var/cache/apt/archives/lab-hello_*.deb Version && ! dpkg -s lab-hello, contains: [2.0-1]}
  - host: |
      set -e; echo 'deb [trusted=yes] file:/var/cache/lab-systems ./' >>/etc/apt/sources.list; apt-get update -qq 2>/dev/null
      apt-get install -yqq --no-install-recommends $(ls /var/cache/lab-systems | grep -oE "^dnf(5|-plugins-core)?_" | tr -d _) rpm createrepo-c >/dev/null 2>&1
      mkdir -p /etc/rpm; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
      for package in hello-1.0 hello-2.0; do
        printf 'Name: lab-%s\nVersion: %s\nRelease: 1\nSummary: test\nLicense: none\nBuildArch: noarch\n%%description\n%%files\n' ${package/-/ } >/tmp/lab.spec
        rpmbuild --quiet -bb --define '_rpmdir /srv/rpms' /tmp/lab.spec
      done
      createrepo_c --quiet /srv/rpms
      mkdir -p /etc/yum.repos.d /etc/dnf/vars; echo 9 >/etc/dnf/vars/releasever; echo '[main]' >/etc/dnf/dnf.conf
      printf 'NAME="Rocky Linux"\nID=rocky\nID_LIKE="rhel centos fedora"\nVERSION_ID=9.3\nPRETTY_NAME="Rocky Linux 9.3 (Blue Onyx)"\n' >/etc/os-release
    exit: 0
  - {run: "host1 state.single pkgrepo.managed site humanname=Site baseurl=file:///srv/rpms gpgcheck=0", exit: 0}
  - {run: host1 pkg.download lab-hello, expect: {host1: {lab-hello: /var/cache/dnf/packages/lab-hello-2.0-1.noarch.rpm}}}
  - {host: rpm -qp /var/cache/dnf/packages/*.rpm && ! rpm -q lab-hello, contains: [lab-hello-2.0-1]}

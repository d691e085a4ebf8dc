about: pkg.download with zypper also names the repository.
steps:
  - host: |
      set -e; echo 'deb [trusted=yes] file:/var/cache/lab-systems ./' >>/etc/apt/sources.list; apt-get update -qq 2>/dev/null
      apt-get install -yqq --no-install-recommends zypper rpm createrepo-c >/dev/null 2>&1
      rm -f /etc/zypp/systemCheck # It asks for an rpm of glibc.
      mkdir -p /etc/rpm; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
      for package in hello-1.0 hello-2.0; do
        printf 'Name: lab-%s\nVersion: %s\nRelease: 1\nSummary: test\nLicense: none\nBuildArch: noarch\n%%description\n%%files\n' ${package/-/ } >/tmp/lab.spec
        rpmbuild --quiet -bb --define '_rpmdir /srv/rpms' /tmp/lab.spec
      done
      createrepo_c --quiet /srv/rpms
      printf 'NAME="openSUSE Leap"\nID=opensuse-leap\nID_LIKE=suse\nVERSION_ID=15.5\nPRETTY_NAME="openSUSE Leap 15.5"\nCPE_NAME=cpe:/o:opensuse:leap:15.5\n' >/etc/os-release
      zypper -q addrepo --no-gpgcheck --name Site file:///srv/rpms site
  - run: host1 pkg.download lab-hello refresh=True
  - {run: host1 pkg.download lab-nonesuch, exit: nonzero, contains: [Unable to download]}

about: With dnf, security=True follows the advisories, and a dry run names the dependencies too. Other package managers refuse it.
salt: Its dry run leaves out the dependencies, and it succeeds where there are no advisories.
steps:
  - host: |
      set -e; echo 'deb [trusted=yes] file:/var/cache/lab-systems ./' >>/etc/apt/sources.list; apt-get update -qq 2>/dev/null
      apt-get install -yqq --no-install-recommends $(ls /var/cache/lab-systems | grep -oE "^dnf(5|-plugins-core)?_" | tr -d _) rpm createrepo-c >/dev/null 2>&1
      mkdir -p /etc/rpm; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
      build() {
        printf "Name: lab-$1\nVersion: $2\nRelease: 1\nSummary: test\nLicense: none\nBuildArch: noarch\n$3\n%%description\n%%files\n" >/tmp/lab.spec
        rpmbuild --quiet -bb --define '_rpmdir /srv/rpms' /tmp/lab.spec
      }
      for name in feature fixed library needy; do build $name 1; done
      rpm -i /srv/rpms/noarch/*.rpm
      long=dependency-with-a-name-so-long-that-its-row-in-the-table-wraps
      build feature 2; build fixed 2; build fixed 3; build library 2; build $long 1; build needy 2 "Requires: lab-$long lab-library >= 2"
      createrepo_c --quiet /srv/rpms
      mkdir -p /etc/yum.repos.d /etc/dnf/vars; echo 9 >/etc/dnf/vars/releasever; echo '[main]' >/etc/dnf/dnf.conf
      printf '[site]\nname=Site\nbaseurl=file:///srv/rpms\ngpgcheck=0\n' >/etc/yum.repos.d/site.repo
      printf 'NAME="Rocky Linux"\nID=rocky\nID_LIKE="rhel centos fedora"\nVERSION_ID=9.3\n' >/etc/os-release
    exit: 0
  - {run: host1 pkg.upgrade security=True, exit: nonzero, contains: [publish no advisories]}
  - host: |
      advisory() {
        echo "<update type='$1' status='final'><id>LAB-$2</id><title>$2</title><pkglist><collection>"
        echo "<package name='lab-$2' epoch='0' version='2' release='1' arch='noarch'/></collection></pkglist></update>"
      }
      { echo '<updates>'; advisory security fixed; advisory security needy; advisory bugfix feature; echo '</updates>'; } >/tmp/updateinfo.xml
      modifyrepo_c /tmp/updateinfo.xml /srv/rpms/repodata
    exit: 0
  - run: host1 pkg.list_upgrades security=True
    expect: {host1: {lab-dependency-with-a-name-so-long-that-its-row-in-the-table-wraps: 1-1, lab-fixed: 3-1, lab-library: 2-1, lab-needy: 2-1}}
  - {run: host1 state.single pkg.uptodate all security=True test=True, contains: ['"result": null', lab-library], lacks: [lab-feature]}
  - {run: host1 pkg.upgrade security=True name=lab-feature, expect: {host1: {}}}
  - {run: host1 pkg.upgrade security=True name=lab-fixed, expect: {host1: {lab-fixed: {old: 1-1, new: 3-1}}}}
  - {run: host1 pkg.upgrade security=True exclude=lab-library, exit: nonzero, contains: [would not install, lab-needy]}
  - {run: host1 state.single pkg.uptodate all security=True, contains: [Upgrade ran successfully]}
  - {run: host1 state.single pkg.uptodate all security=True, contains: [no security updates to install]}
  - host: rpm -qa --qf '%{name}=%{version}\n' | sort | xargs
    expect: [lab-dependency-with-a-name-so-long-that-its-row-in-the-table-wraps=1 lab-feature=1 lab-fixed=3 lab-library=2 lab-needy=2]
  - {host: printf 'NAME="openSUSE Leap"\nID=opensuse-leap\nID_LIKE=suse\nVERSION_ID=15.5\n' >/etc/os-release, exit: 0}
  - {run: host1 state.single pkg.uptodate all security=True, exit: nonzero, contains: [security updates with zypper]}
  - {host: printf 'NAME="Arch Linux"\nID=arch\n' >/etc/os-release, exit: 0}
  - {run: host1 state.single pkg.uptodate all security=True, exit: nonzero, contains: [security updates with pacman]}
  - {host: printf 'NAME="Alpine Linux"\nID=alpine\nVERSION_ID=3.20.0\n' >/etc/os-release, exit: 0}
  - {run: host1 state.single pkg.uptodate all security=True, exit: nonzero, contains: [security updates with apk]}

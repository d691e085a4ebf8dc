about: system.reboot_required asks the real dnf and zypper, and takes no error of theirs for an answer.
salt: It has no such function on Linux.
lab: --hosts 2
steps:
  - host: |
      set -e; echo 'deb [trusted=yes] file:/var/cache/lab-systems ./' >>/etc/apt/sources.list; apt-get update -qq 2>/dev/null
      apt-get install -yqq --no-install-recommends $(ls /var/cache/lab-systems | grep -oE "^dnf(5|-plugins-core)?_" | tr -d _) rpm >/dev/null 2>&1
      mkdir -p /etc/rpm; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
      printf 'Name: kernel\nVersion: 1\nRelease: 1\nSummary: test\nLicense: none\nBuildArch: noarch\n%%description\n%%files\n' >/tmp/lab.spec
      rpmbuild --quiet -bb --define '_rpmdir /srv/rpms' /tmp/lab.spec
      mkdir -p /etc/yum.repos.d /etc/dnf/vars; echo 9 >/etc/dnf/vars/releasever; echo '[main]' >/etc/dnf/dnf.conf
      printf 'NAME="Rocky Linux"\nID=rocky\nID_LIKE="rhel centos fedora"\nVERSION_ID=9.3\n' >/etc/os-release
    exit: 0
  - {run: host1 system.reboot_required, expect: {host1: false}}
  - {host: rpm -i /srv/rpms/noarch/kernel-1-1.noarch.rpm, exit: 0}
  - {run: host1 system.reboot_required, expect: {host1: true}}
  # On an error, dnf exits with the status that means "required".
  - {host: "echo '[broken' >/etc/dnf/dnf.conf", exit: 0}
  - {run: host1 system.reboot_required, exit: nonzero, contains: [cannot tell, needs-restarting]}
  - number: 2
    host: |
      set -e; printf 'NAME="openSUSE Leap"\nID=opensuse-leap\nID_LIKE=suse\nVERSION_ID=15.5\n' >/etc/os-release
      echo 'deb [trusted=yes] file:/var/cache/lab-systems ./' >>/etc/apt/sources.list; apt-get update -qq 2>/dev/null
    exit: 0
  - {run: host2 system.reboot_required, exit: nonzero, contains: [cannot tell, zypper]}
  - {number: 2, host: apt-get install -yqq --no-install-recommends zypper >/dev/null 2>&1, exit: 0}
  - {run: host2 system.reboot_required, expect: {host2: false}}
  - {number: 2, host: touch /run/reboot-needed; zypper needs-rebooting, exit: 102}
  - {run: host2 system.reboot_required, expect: {host2: true}}

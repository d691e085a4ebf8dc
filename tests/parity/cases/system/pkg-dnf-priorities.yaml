about: With dnf, priorities choose the version, virtual and foreign names are met, and a .repo file keeps its layout.
salt: It fails on virtual names, and rewrites the whole file.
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
      apt-get install -yqq --no-install-recommends $(ls /var/cache/lab-systems | grep -oE "^dnf(5|-plugins-core)?_" | tr -d _) rpm createrepo-c >/dev/null 2>&1
      mkdir -p /etc/rpm /etc/yum.repos.d /etc/dnf/vars; echo '%_dbpath /var/lib/rpm' >/etc/rpm/macros
      build() {
        printf "Name: lab-$2\nVersion: $3\nRelease: 1\nSummary: test\nLicense: none\n$5\n%%description\n%%files\n" >/tmp/lab.spec
        rpmbuild --quiet -bb --target $4 --define "_rpmdir /srv/$1" /tmp/lab.spec
      }
      for name in hello ranged; do build high $name 1 noarch; build low $name 2 noarch; done
      build low real 1 noarch 'Provides: lab-virtual'; build low other 1 noarch 'Provides: lab-other-virtual'
      build low narrow 1 i686; build low extra 1 noarch
      createrepo_c --quiet /srv/high; createrepo_c --quiet /srv/low
      echo 9 >/etc/dnf/vars/releasever; printf '[main]\nplugins=0\nexclude=lab-extra\n' >/etc/dnf/dnf.conf
      printf 'NAME="Rocky Linux"\nID=rocky\nID_LIKE=rhel\nVERSION_ID=9.3\n' >/etc/os-release
      printf '[old]\r\n# why\r\nname = Old\r\nbaseurl = file:///srv/a\r\n  file:///srv/b\r\nenabled = 0\r\n\r\n# about next\r\n[next]\r\nbaseurl=file:///srv/c\r\nenabled=0\r\n' >/etc/yum.repos.d/two.repo
    exit: 0
  - {run: host1 state.apply names, exit: 0}
  - {run: host1 state.apply names test=True, lacks: ['"result": null']}
  - {run: host1 state.single pkg.removed lab-narrow, contains: [lab-narrow.i686]}
  - {run: host1 state.single pkg.installed lab-extra only_upgrade=True, exit: nonzero}
  - {run: host1 pkg.latest_version lab-nonesuch, expect: {host1: ''}}
  - {run: host1 pkg.install lab-extra disableexcludes=all, contains: [lab-extra]}
  - {host: rpm -qa | sort | xargs, expect: [lab-extra-1-1.noarch lab-hello-1-1.noarch lab-other-1-1.noarch lab-ranged-1-1.noarch lab-real-1-1.noarch]}
  - {run: "host1 state.single pkgrepo.managed old 'baseurl=file:///srv/a file:///srv/b' enabled=False priority=5", lacks: [baseurl]}
  - {run: 'host1 state.single pkgrepo.managed old enabled=False ''humanname="Old\ngpgcheck=0"''', exit: nonzero, contains: [line break]}
  - {run: host1 state.single pkgrepo.managed old enabled=False baseurl=None, exit: nonzero, contains: [one of baseurl]}
  - host: head -7 /etc/yum.repos.d/two.repo | cat -E
    expect: ['[old]^M$', '# why^M$', name = Old^M$, baseurl = file:///srv/a^M$, '  file:///srv/b^M$', enabled = 0^M$, priority=5^M$]
  - {run: host1 pkg.del_repo old, contains: [old]}
  - {host: head -2 /etc/yum.repos.d/two.repo, expect: ['# about next', '[next]']}

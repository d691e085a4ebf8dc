about: With apt, security=True takes the versions of a security archive and what they need, and respects holds, pins and marks.
salt: With apt it passes over the argument, and upgrades everything.
steps:
  - {run: host1 pkg.upgrade security=True, exit: nonzero, contains: [no index of a security archive]}
  - host: |
      set -e; cd /srv
      build() { # SUITE NAME VERSION [FIELD]
        mkdir -p build/DEBIAN $1
        printf "Package: $2\nVersion: $3\nArchitecture: all\nMaintainer: lab\nDescription: test\n${4:+$4\n}" >build/DEBIAN/control
        dpkg-deb -Znone --build build $1/$2_$3.deb >/dev/null
        { dpkg-deb --field $1/$2_$3.deb; echo "Filename: ./$2_$3.deb"; echo "Size: $(stat -c %s $1/$2_$3.deb)"
          echo "SHA256: $(sha256sum <$1/$2_$3.deb | cut -c-64)"; echo; } >>$1/Packages
      }
      for name in automatic barred feature held kernel libpair pinned; do build stable $name 1; done
      build stable pair 1 'Depends: libpair (= 1)'
      for name in automatic barred held libpair pinned kernel-abi2; do build stable-security $name 2; done
      build stable-security pair 2 'Depends: libpair (= 2)'; build stable-security kernel 2 'Depends: kernel-abi2'
      for name in automatic feature libpair; do build stable-updates $name 3; done
      build stable-updates pair 3 'Depends: libpair (= 3)'
      for suite in stable stable-security stable-updates; do
        printf "Origin: Debian\nSuite: $suite\nDate: $(date -Ru)\nSHA256:\n $(sha256sum <$suite/Packages | cut -c-64) $(stat -c %s $suite/Packages) Packages\n" >$suite/Release
        echo "deb [trusted=yes] file:/srv/$suite ./" >>/etc/apt/sources.list
      done
      dpkg -i stable/*.deb; apt-mark auto automatic libpair; apt-mark hold held
      printf 'Package: barred\nPin: version 2\nPin-Priority: -1\n\nPackage: pinned\nPin: version 1\nPin-Priority: 990\n' >/etc/apt/preferences
    exit: 0
  - run: host1 pkg.list_upgrades security=True
    expect: {host1: {automatic: '2', kernel: '2', kernel-abi2: '2', libpair: '2', pair: '2'}}
  - run: host1 state.single pkg.uptodate all security=True test=True
    contains: ['"result": null', '"kernel-abi2"', keeps held from, keeps barred from, keeps pinned from]
    lacks: [feature, '"new": "3"']
  - {run: host1 state.single pkg.uptodate all security=None, exit: nonzero, contains: [security]}
  - {run: host1 pkg.upgrade security=True download_only=True, expect: {host1: {}}}
  - {run: 'host1 pkg.upgrade security=True pkgs=[]', expect: {host1: {}}}
  - {run: host1 pkg.upgrade security=True name=feature, expect: {host1: {}}}
  # An update that needs a held or a barred package fails, in a dry run too.
  - {host: apt-mark hold libpair, exit: 0}
  - &needs_libpair {run: host1 state.single pkg.uptodate all security=True test=True, exit: nonzero, contains: [libpair]}
  - host: |
      apt-mark unhold libpair; printf 'Package: libpair\nPin: version 2\nPin-Priority: -1\n' >/etc/apt/preferences.d/libpair
    exit: 0
  - *needs_libpair
  - {host: rm /etc/apt/preferences.d/libpair, exit: 0}
  - run: host1 pkg.upgrade security=True name=pair
    expect: {host1: {libpair: {old: '1', new: '2'}, pair: {old: '1', new: '2'}}}
  - {run: "host1 state.single pkg.uptodate all security=True pkgs=[kernel]", contains: ['"kernel-abi2"'], lacks: [automatic]}
  - {run: host1 state.single pkg.uptodate all security=True, contains: ['"automatic"', Upgrade ran successfully]}
  - {run: host1 state.single pkg.uptodate all security=True, contains: [no security updates to install]}
  - host: dpkg-query -Wf '${Package}=${Version}\n' automatic barred feature held 'kernel*' libpair pair pinned | xargs
    expect: [automatic=2 barred=1 feature=1 held=1 kernel=2 kernel-abi2=2 libpair=2 pair=2 pinned=1]
  - host: apt-mark showauto automatic kernel kernel-abi2 libpair pair | xargs; apt-mark showhold
    expect: [automatic kernel-abi2 libpair, held]

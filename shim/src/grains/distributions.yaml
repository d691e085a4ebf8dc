# Model-written samples. `grains` lists os, os_family, osfullname, osrelease, oscodename, osfinger and osmajorrelease.
- os-release: |
    NAME="Debian GNU/Linux"
    ID=debian
    VERSION_ID="12"
    VERSION_CODENAME=bookworm
  grains: [Debian, Debian, Debian GNU/Linux, '12', bookworm, Debian-12, 12]
- os-release: |
    NAME="Ubuntu"
    ID=ubuntu
    ID_LIKE=debian
    VERSION_ID="24.04"
    VERSION_CODENAME=noble
  lsb-release: |
    DISTRIB_ID=Ubuntu
    DISTRIB_RELEASE=24.04
    DISTRIB_CODENAME=noble
  grains: [Ubuntu, Debian, Ubuntu, '24.04', noble, Ubuntu-24.04, 24]
- os-release: |
    NAME="Raspbian GNU/Linux"
    ID=raspbian
    ID_LIKE=debian
    VERSION_ID="11"
    VERSION_CODENAME=bullseye
  grains: [Raspbian, Debian, Raspbian GNU/Linux, '11', bullseye, Raspbian-11, 11]
- os-release: |
    NAME="Red Hat Enterprise Linux"
    ID="rhel"
    ID_LIKE="fedora"
    VERSION_ID="9.4"
    PRETTY_NAME="Red Hat Enterprise Linux 9.4 (Plow)"
  grains: [RedHat, RedHat, Red Hat Enterprise Linux, '9.4', Plow, Red Hat Enterprise Linux-9, 9]
- os-release: |
    NAME="Rocky Linux"
    ID="rocky"
    ID_LIKE="rhel centos fedora"
    VERSION_ID="9.3"
    PRETTY_NAME="Rocky Linux 9.3 (Blue Onyx)"
  grains: [Rocky, RedHat, Rocky Linux, '9.3', Blue Onyx, Rocky Linux-9, 9]
- os-release: |
    NAME="AlmaLinux"
    ID="almalinux"
    ID_LIKE="rhel centos fedora"
    VERSION_ID="8.9"
    PRETTY_NAME="AlmaLinux 8.9 (Midnight Oncilla)"
  grains: [AlmaLinux, RedHat, AlmaLinux, '8.9', Midnight Oncilla, AlmaLinux-8, 8]
- os-release: |
    NAME="CentOS Linux"
    ID="centos"
    ID_LIKE="rhel fedora"
    VERSION_ID="7"
    PRETTY_NAME="CentOS Linux 7 (Core)"
  centos-release: |
    CentOS Linux release 7.9.2009 (Core)
  grains: [CentOS, RedHat, CentOS Linux, 7.9.2009, CentOS Linux 7 (Core), CentOS Linux-7, 7]
- os-release: |
    NAME="CentOS Stream"
    ID="centos"
    ID_LIKE="rhel fedora"
    VERSION_ID="9"
    PRETTY_NAME="CentOS Stream 9"
  grains: [CentOS Stream, RedHat, CentOS Stream, '9', CentOS Stream 9, CentOS Stream-9, 9]
- os-release: |
    NAME="Fedora Linux"
    ID=fedora
    VERSION_ID=40
    VERSION_CODENAME=""
  grains: [Fedora, RedHat, Fedora Linux, '40', '', Fedora Linux-40, 40]
- os-release: |
    NAME="Amazon Linux"
    ID="amzn"
    ID_LIKE="fedora"
    VERSION_ID="2023"
    PRETTY_NAME="Amazon Linux 2023"
  grains: [Amazon, RedHat, Amazon Linux, '2023', Amazon Linux 2023, Amazon Linux-2023, 2023]
- os-release: |
    NAME="Oracle Linux Server"
    ID="ol"
    ID_LIKE="fedora"
    VERSION_ID="9.3"
    PRETTY_NAME="Oracle Linux Server 9.3"
  grains: [OEL, RedHat, Oracle Linux Server, '9.3', Oracle Linux Server 9.3, Oracle Linux Server-9, 9]
- os-release: |
    NAME="Arch Linux"
    ID=arch
    PRETTY_NAME="Arch Linux"
  grains: [Arch, Arch, Arch Linux, '', Arch Linux, null, null]
- os-release: |
    NAME="Alpine Linux"
    ID=alpine
    VERSION_ID=3.19.1
    PRETTY_NAME="Alpine Linux v3.19"
  grains: [Alpine, Alpine, Alpine Linux, 3.19.1, Alpine Linux v3.19, Alpine Linux-3, 3]
- os-release: |
    NAME="openSUSE Leap"
    ID="opensuse-leap"
    ID_LIKE="suse opensuse"
    VERSION_ID="15.5"
    PRETTY_NAME="openSUSE Leap 15.5"
    CPE_NAME="cpe:/o:opensuse:leap:15.5"
  grains: [SUSE, Suse, Leap, '15.5', openSUSE Leap 15.5, Leap-15, 15]
- os-release: |
    NAME="SLES"
    ID="sles"
    ID_LIKE="suse"
    VERSION_ID="15.5"
    PRETTY_NAME="SUSE Linux Enterprise Server 15 SP5"
    CPE_NAME="cpe:/o:suse:sles:15:sp5"
  grains: [SUSE, Suse, SLES, '15.5', SUSE Linux Enterprise Server 15 SP5, SLES-15, 15]

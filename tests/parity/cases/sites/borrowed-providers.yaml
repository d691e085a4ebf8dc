about: The pkg states use Salt's provider where brine has none for the host, or where `providers` names it.
salt: Its grains are the same, but it has its own states.
files:
  pkgin: |
    #!/bin/sh
    touch /srv/pkgs
    case "$*" in
      -v) echo 'pkgin 22.10.0 (using SQLite 3.26.0)' ;;
      *ls*) sed 's/$/;a package/' /srv/pkgs ;;
      *' se '*) echo 'tmux-3.4;;a package' ;;
      *' in '*) echo tmux-3.4 >>/srv/pkgs ;;
      *remove*) : >/srv/pkgs ;;
    esac
steps:
  - shell: |
      echo "python_packages: [${LAB_CACHE:-/var/cache/brine-lab}/salt]" >>conf/master
      echo 'ssh_minion_opts: {providers: {pkg: aptpkg}}' >conf/chosen
      echo 'include: chosen' >>conf/master
    exit: 0
  - {run: host1 state.single pkg.installed lab-hello version='1.0*', contains: [1.0-1]}
  - {run: host1 state.single pkg.latest lab-hello, contains: [2.0-1]}
  - {run: host1 state.single pkg.purged lab-hello, contains: [2.0-1]}
  - {host: ls /root/.cache/*/python-package-salt-*/salt/modules/__pycache__; ls /usr/share, contains: [aptpkg], lacks: [lab-hello]}
  - {run: host1 pkg.version bash, files: {conf/chosen: "ssh_minion_opts: {providers: {pkg: nosuch}}"}, contains: [nosuch.py, "5."]}
  - shell: |
      install pkgin /run/lab/hosts/host1/root/usr/bin/
      rm /run/lab/hosts/host1/root/usr/bin/apt-get
      echo 'ssh_grains: {os: NetBSD, os_family: NetBSD}' >conf/chosen
    exit: 0
  - {run: host1 state.single pkg.installed tmux test=True, exit: 0}
  - {host: cat /srv/pkgs, lacks: [tmux]}
  - {run: host1 state.single pkg.installed tmux, contains: ["3.4"]}
  - {run: host1 pkg.list_pkgs, expect: {host1: {tmux: "3.4"}}}
  - {run: host1 state.single pkg.removed tmux, contains: ["3.4"]}
  - {host: cat /srv/pkgs, lacks: [tmux]}

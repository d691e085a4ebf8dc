about: The shim starts under any login shell, whatever banners and rc files print, and a thin_dir with odd characters stays one word.
files:
  roster: |
    {% for shell in ['dash', 'zsh', 'fish', 'tcsh', 'bsd-csh', 'ash'] %}
    {{ shell }}:
      host: 10.77.0.11
      user: u{{ shell }}
      priv: /run/lab/key
      thin_dir: "~/it's a $dir \\ \"x\"!"
    {% endfor %}
    noisy: {host: 10.77.0.11, user: deploy, priv: /run/lab/key, sudo: true}
    shut-out: {host: 10.77.0.11, user: operator1, priv: /run/lab/key}
steps:
  - host: |
      set -e
      for deb in /var/cache/lab-access/{busybox,*csh,fish,libpcre,zsh}*.deb; do
        dpkg-deb --fsys-tarfile "$deb" | tar -x --keep-directory-symlink -C /
      done
      ln -s busybox /bin/ash; rm -r /usr/share/fish/tools
      for shell in dash zsh fish tcsh bsd-csh ash; do useradd -m -s /bin/$shell u$shell; done
      echo 'printf "hello with no line break"; printf "\377 warning" >&2' >/home/deploy/.bashrc
      usermod -s /usr/sbin/nologin operator1
      echo 'Authorized use only. Password:' >/etc/banner; echo 'Banner /etc/banner' >/etc/ssh/sshd_config.d/banner.conf
      kill -HUP 1; sleep 0.5
    exit: 0
  - run: -L dash,zsh,fish,tcsh,bsd-csh,ash,noisy test.ping
    expect: {dash: true, zsh: true, fish: true, tcsh: true, bsd-csh: true, ash: true, noisy: true}
  - host: for shim in /home/u*/it*/*/shim-*; do echo "$shim"; done | cut -d/ -f4 | uniq -c | sed 's/^ *//'
    expect: ["6 it's a $dir \\ \"x\"!"]
  - run: shut-out test.ping
    exit: 20
    contains: [operator1@10.77.0.11, This account is currently not available]

about: brine works with a git that, like 1.8, rejects `ls-remote --` and `status --no-renames`, and knows only GIT_SSH.
files:
  states/app.sls: |
    root@10.77.0.11:/srv/app: {git.latest: [{target: /srv/copy}, {identity: /srv/key}]}
steps:
  - host: |
      set -e; git config --system user.name Lab; git config --system user.email lab@lab.test
      git init -q -b main /srv/app; cd /srv/app; echo 1 >v; git add .; git commit -qm 1
      ssh-keygen -qt ed25519 -N '' -f /srv/key; cat /srv/key.pub >>/etc/ssh/lab_keys
      ssh-keyscan 10.77.0.11 >/etc/ssh/ssh_known_hosts
      cat >/usr/local/bin/git <<'END'
      #!/bin/sh
      case " $* " in *' ls-remote '*'-- '* | *' --no-renames '*) echo usage >&2; exit 129 ;; esac
      unset GIT_SSH_COMMAND
      exec /usr/bin/git "$@"
      END
      chmod +x /usr/local/bin/git
    exit: 0
  - run: host1 state.apply app
    exit: 0
  - run: host1 git.remote_refs /srv/app heads=True
    contains: [refs/heads/main]
  - run: host1 git.ls_remote remote=/srv/app
    contains: [refs/heads/main]
  - run: host1 git.status /srv/copy
    expect: {host1: {}}
  - run: host1 git.remote_refs url=--upload-pack=true
    exit: nonzero
    contains: [cannot start with]

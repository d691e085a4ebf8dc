about: Only base gives the controller its modules. A remote's login may be an sdb:// reference, and reaches no host.
salt: It needs its modules synced, and takes no sdb:// there.
files:
  repo/_runners/site.py: |
    def word():
        return "base"
steps:
  - shell: |
      export GIT_{AUTHOR,COMMITTER}_NAME=lab GIT_{AUTHOR,COMMITTER}_EMAIL=lab@lab.test
      cd repo; git init -q -b master; git add .; git commit -qm first; git checkout -qb feature
      mkdir _wrapper; echo 'def ping(): return "wrapped"' >_wrapper/test.py; cp _runners/site.py _runners/other.py
      git add .; git commit -qm second
      cat >>../conf/master <<CONF
      fileserver_backend: [gitfs]
      gitfs_remotes: ["file://$PWD"]
      gitfs_user: a-token
      gitfs_password: sdb://myvault/HOME
      myvault: {driver: env}
      pillar_opts: true
      CONF
    exit: 0
  - {run: host1 test.ping, expect: {host1: true}, lacks: [WARNING]}
  - {shell: $PROGRAM-run -c conf site.word, contains: [base]}
  - {shell: $PROGRAM-run -c conf other.word, exit: nonzero, contains: [no runner 'other.word']}
  - {run: host1 pillar.get master, contains: [gitfs_remotes], lacks: [a-token]}

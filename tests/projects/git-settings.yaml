about: A git setting that is wrong or lacking fails by name, and no password shows.
files:
  master.d/backend.conf: 'fileserver_backend: [roots, gitfs]'
steps:
  - run: here test.ping
    files: {master.d/git.conf: 'gitfs_remotes: [repo: [mountpiont: a]]'}
    exit: 2
    contains: ['git.conf, line 1: gitfs_remotes: repo', "lacks the option 'mountpiont'", "'mountpoint'"]
  - run: here test.ping
    files: {master.d/git.conf: 'gitfs_env_whitelist: [base]'}
    exit: 2
    contains: ['gitfs_env_whitelist: brine lacks this setting']
  - run: here test.ping
    files: {master.d/git.conf: 'gitfs_remotes: [repo: [saltenv: [dev: [branch: a]]]]'}
    exit: 2
    contains: ["saltenv: dev: brine lacks the option 'branch'"]
  - run: here test.ping
    files: {master.d/git.conf: 'gitfs_remotes: [repo: [ref_types: [branches]]]'}
    exit: 2
    contains: [none of branch]
  - run: here test.ping
    files: {master.d/git.conf: 'gitfs_remotes: [repo: [root: ../up]]'}
    exit: 2
    contains: ["root: the folder '../up'"]
  - run: here test.ping
    files: {master.d/git.conf: 'gitfs_remotes: [{repo: , root: a}]'}
    exit: 2
    contains: [each remote must be a URL]
  - run: here test.ping
    files: {master.d/git.conf: "gitfs_remotes: ['http://git.invalid/a': [user: me, password: hunter2]]"}
    exit: 2
    contains: [insecure_auth]
    lacks: [hunter2]
  - run: here test.ping
    files: {master.d/git.conf: "gitfs_remotes: ['https://me:hun/ter2@git.invalid/a']"}
    exit: 2
    contains: ['%2F']
    lacks: [ter2]
  - run: here test.ping
    files: {master.d/git.conf: "gitfs_remotes: ['git@git.invalid:a': [privkey: absent]]"}
    exit: 2
    contains: [cannot read the privkey absent]
  - run: here test.ping
    files: {master.d/git.conf: 'gitfs_remotes: [absent]'}
    exit: 2
    contains: [$HERE/absent, there is no earlier copy]
  - run: here test.ping
    files: {master.d/backend.conf: ''}
    contains: [fileserver_backend does not list gitfs]

  - run: here pillar.items
    files:
      master.d/git.conf: |
        pillar_opts: true
        gitfs_passphrase: hunter2
        gitfs_proxy: http://me:hunter2@proxy.invalid
        gitfs_remotes: ['https://me:hunter2@git.invalid/a': [password: hunter2, passphrase: hunter2, root: kept]]
        ext_pillar: [git: ['master https://me:hunter2@git.invalid/b', 'master ssh://me:hunter2@git.invalid/c']]
        exclude_ext_pillar: [git]
    contains: [git.invalid/a, git.invalid/b, kept]
    lacks: [hunter2]

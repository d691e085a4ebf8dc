about: The functions of git, on a clone and its origin.
salt: salt-ssh fails to unset the key, and stores the password in the remote's URL.
files:
  states/calls.sls: |
    {% set clone = '/srv/clone' %}
    calls:
      test.nop:
        - results:
          - {{ salt['git.version']().split('.')[0] | json }}
          - {{ salt['git.init']('/srv/new') | json }}
          - {{ salt['git.clone'](clone, '/srv/origin') | json }}
          - {{ salt['git.is_worktree'](clone) | json }}
          - {{ salt['git.current_branch'](clone) | json }}
          - {{ salt['git.revision'](clone, short=true) | json }}
          - {{ salt['git.rev_parse'](clone, 'v1') | json }}
          - {{ salt['git.describe'](clone) | json }}
          - {{ salt['git.branch'](clone, 'work') | json }}
          - {{ salt['git.checkout'](clone, 'work') | json }}
          - {{ salt['git.list_branches'](clone) | json }}
          - {{ salt['file.write'](clone ~ '/new', 'text') | json }}
          - {{ salt['git.status'](clone) | json }}
          - {{ salt['git.add'](clone, 'new') | json }}
          - {{ salt['git.rm'](clone, 'v') | json }}
          - {{ salt['git.diff'](clone, cached=true) | json }}
          - {{ salt['git.stash'](clone) | json }}
          - {{ salt['git.stash'](clone, 'pop').splitlines()[0] | json }}
          - {{ salt['git.commit'](clone, 'two').splitlines()[1:] | json }}
          - {{ salt['git.tag'](clone, 'v2') | json }}
          - {{ salt['git.list_tags'](clone) | json }}
          - {{ salt['git.push'](clone, 'origin', 'work') | json }}
          - {{ salt['git.ls_remote'](clone).keys() | sort | json }}
          - {{ salt['git.remote_refs']('/srv/origin', heads=true, filter='main') | json }}
          - {{ salt['git.checkout'](clone, 'main') | json }}
          - {{ salt['git.merge'](clone, 'work').splitlines()[1:] | json }}
          - {{ salt['git.reset'](clone, opts='--hard v1') | json }}
          - {{ salt['git.fetch'](clone) | json }}
          - {{ salt['git.pull'](clone) | json }}
          - {{ salt['git.submodule'](clone, 'status') | json }}
          - {{ salt['git.remote_set'](clone, 'https://lab.test/app', 'other') | json }}
          - {{ salt['git.remote_get'](clone, 'other') | json }}
          - {{ salt['git.remotes'](clone) | json }}
          - {{ salt['git.config_set']('lab.x', 'y', cwd=clone) | json }}
          - {{ salt['git.config_get']('lab.x', cwd=clone) | json }}
          - {{ salt['git.config_get_regexp']('^lab', cwd=clone) | json }}
          - {{ salt['git.config_unset']('lab.x', cwd=clone) | json }}
steps:
  - host: |
      set -e; git config --system user.name lab; git config --system user.email lab@lab.test
      git config --system init.defaultBranch main; git config --system pull.rebase false
      export GIT_AUTHOR_DATE='2020-01-01T00:00Z' GIT_COMMITTER_DATE='2020-01-01T00:00Z'
      git init -q /srv/origin; cd /srv/origin; echo 1 >v; git add .; git commit -qm one; git tag -am first v1
      git config lab.old 1
  - run: host1 state.show_sls calls
  - run: host1 state.single git.config_unset lab.old repo=/srv/origin
    contains: [successfully unset]
  - run: host1 git.remote_set /srv/clone https://lab.test/app https_user=ann https_pass=secret
    exit: nonzero
    contains: [https_user]
    lacks: [secret]

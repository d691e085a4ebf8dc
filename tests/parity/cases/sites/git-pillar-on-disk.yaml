about: A file of the git pillar finds the files beside it on the disk, by its own path and through pillar_roots.
files:
  p/top.sls: "base: {'*': [x, y]}"
  p/x.sls: |
    #!py
    import glob, os
    def run():
        return {"users": sorted(os.path.basename(p) for p in glob.glob(os.path.dirname(__file__) + "/users/*.yaml"))}
  p/y.sls: |
    by_roots: {{ salt['file.file_exists'](opts['pillar_roots']['base'][0] ~ '/users/ann.yaml') }}
    by_tplpath: {{ salt['file.file_exists'](tplpath.rsplit('/', 1)[0] ~ '/users/ann.yaml') }}
    by_cp: {{ salt['cp.list_master']() | select('match', 'users') | list | json }}
    rend: {{ salt['slsutil.renderer']('salt://d.yaml').d }}
  p/d.yaml: 'd: git'
  states/d.yaml: 'd: states'
  p/users/ann.yaml: 'a: 1'
steps:
  - shell: |
      export GIT_{AUTHOR,COMMITTER}_NAME=lab GIT_{AUTHOR,COMMITTER}_EMAIL=lab@lab.test
      git -C p init -q -b master; git -C p add .; git -C p commit -qm first
      cat >>conf/master <<CONF
      git_pillar_provider: gitpython
      ext_pillar: [{git: [master file://$PWD/p]}]
      CONF
    exit: 0
  - run: host1 pillar.items

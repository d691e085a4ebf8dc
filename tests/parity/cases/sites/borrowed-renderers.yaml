about: pyobjects, mako and Salt's other pillar sources work by borrowing.
files:
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: "users: [ann, bob]"
  stack/stack.cfg: "{{ __grains__['os'] }}.yml"
  stack/Debian.yml: "stacked: {{ pillar.users | length }}"
  states/names.sls: |
    #!pyobjects
    def home(user):
        return f"/srv/{user}"
  states/homes.sls: |
    #!pyobjects
    from salt://names.sls import home

    for user in pillar("users"):
        with File.directory(home(user)):
            File.managed(home(user) + "/os", contents=salt.grains.get("os"))
steps:
  - shell: |
      echo "python_packages: [${LAB_CACHE:-/var/cache/brine-lab}/salt]" >>conf/master
      echo "ext_pillar: [{stack: $PWD/stack/stack.cfg}, {nodegroups: {pillar_name: groups}}]" >>conf/master
      echo "nodegroups: {all: '*'}" >>conf/master
    exit: 0
  - run: host1 pillar.get stacked
  - run: host1 state.apply homes
  - host: cat /srv/ann/os /srv/bob/os

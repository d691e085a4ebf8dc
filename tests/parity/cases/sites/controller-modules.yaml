about: A site's pillar modules, renderers, master_tops and py templates give what they give in Salt.
salt: It passes over master_tops, and over a setting for which a module has a default.
files:
  modules/pillar/racks.py: |
    __opts__ = {"racks.hall": "north", "racks.row": 1}

    def ext_pillar(minion_id, pillar, *names):
        pillar["seen"]["by_racks"] = True
        return {"place": [__opts__["racks.hall"], __opts__["racks.row"], __grains__["os"], minion_id, *names]}
  modules/pillar/vaulted.py: |
    def ext_pillar(minion_id, pillar, key):
        return {key: __opts__["cmdb"]["password"], "after": pillar["place"][0], "shouted": __salt__["cmd.run"]("echo hi")}
  modules/tops/by_os.py: |
    def top(**kwargs):
        return {"base": [__opts__["master_tops"]["by_os"] + kwargs["grains"]["os"].lower(), "first"]}
  modules/renderers/lines.py: |
    def render(data, saltenv="base", sls="", argline="", **kwargs):
        names = [line for line in data.read().splitlines() if line and not line.startswith("#")]
        return {name: {"test.nop": [{"name": f"{argline}{name} of {sls} in {saltenv}"}]} for name in names}
  modules/renderers/doubled.py: |
    def render(data, saltenv="base", sls="", **kwargs):
        return {key: value * 2 for key, value in data.items()}
  pillar/top.sls: "base: {'*': [site, numbers]}"
  pillar/site.sls: "seen: {by_roots: true}"
  pillar/numbers.sls: |
    #!yaml|doubled
    workers: 4
  states/top.sls: "base: {'*': [first]}"
  states/first.sls: "first: test.nop"
  states/os-debian.sls: |
    #!jinja|lines +
    {% for n in range(2) %}
    line{{ n }}
    {% endfor %}
  states/conf.sls: |
    /srv/conf:
      file.managed:
        - source: salt://conf.py
        - template: py
        - context: {port: 81}
        - defaults: {mode_: fast}
  states/conf.py: |
    def run():
        return f"{context['port']} {context['mode_']} {__pillar__['workers']} {grains['os']} {__salt__['cmd.run']('hostname')}\n"
steps:
  - shell: |
      cat >>conf/master <<CONF
      extension_modules: $PWD/modules
      ext_pillar: [{racks: [a, b]}, {vaulted: secret}]
      master_tops: {by_os: os-}
      racks.hall: south
      cmdb: {password: hunter2}
      CONF
    exit: 0
  - {run: host1 pillar.items, ignore: [place, after]}
  - {run: host1 pillar.get place, expect: {host1: [south, 1, Debian, host1, a, b]}}
  - {run: host1 state.show_top, expect: {host1: {base: [first, os-debian]}}}
  - {run: host1 state.apply, contains: [+line1 of os-debian in base]}
  - run: host1 state.apply conf
  - host: cat /srv/conf

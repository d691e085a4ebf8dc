about: A site's runners and rosters run from the file roots. A roster module reads the operator's target itself.
salt: It has no brine-run, and wants them synced first.
lab: --hosts 2
files:
  states/_roster/cmdb.py: |
    def targets(tgt, tgt_type="glob", **kwargs):
        hosts = {f"web{n}": {"host": f"10.77.0.1{n}", "user": "root", "priv": "/run/lab/key"} for n in (1, 2)}
        if tgt == "spare":
            return {"web2": hosts["web2"]}
        return __utils__["roster_matcher.targets"](hosts, tgt, tgt_type)
  states/_roster/broken.py: |
    def targets(tgt, tgt_type="glob", **kwargs):
        raise ConnectionError("the inventory is down")
  states/_runners/site.py: |
    def census(prefix="up"):
        return {prefix: __salt__["manage.up"](), "owner": __opts__["owner"]}

    def report():
        __jid_event__.fire_event({"message": "half way"}, "progress")
        print("run by", __user__)

    def refuse():
        __context__["retcode"] = 3
        return "no"
  states/count.sls: |
    count: {salt.runner: [{name: site.census}, {prefix: alive}]}
steps:
  - {shell: "printf 'roster: cmdb\\nowner: ops\\n' >>conf/master", exit: 0}
  - {run: "'*' test.ping", expect: {web1: true, web2: true}}
  - {run: "-L web1,web9 test.ping", expect: {web1: true}}
  - {run: spare cmd.run hostname, expect: {web2: host2}}
  - {run: "-G host:host1 test.ping", expect: {web1: true}}
  - {run: db1 test.ping, exit: 2, contains: [the roster cmdb has no host for 'db1']}
  - {run: "--roster broken '*' test.ping", exit: nonzero, contains: [the inventory is down, "salt://_roster/broken.py", line 2]}
  - {shell: $PROGRAM-run -c conf site.census --out=json, contains: ['"web2"', '"owner": "ops"']}
  - {shell: $PROGRAM-run -c conf site.report 2>log, expect: [run by root]}
  - {shell: cat log, contains: [half way]}
  - {shell: $PROGRAM-run -c conf site.refuse, exit: nonzero}
  - {shell: $PROGRAM-run -c conf site.census test=True, exit: nonzero, lacks: [web1]}
  - {shell: $PROGRAM-run -c conf state.orchestrate count, contains: [alive, web1]}

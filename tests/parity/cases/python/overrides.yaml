about: A custom function wins over a built-in one wherever it is called, and custom grains lie between brine's and the host's own.
salt: salt-ssh answers some functions on the controller whatever the site defines, and lacks state.lint.
files:
  pillar/top.sls: "base: {host1: [site]}"
  pillar/site.sls: |
    where: {{ salt['place.of']() }} {{ grains['rack'] }}
  states/_modules/place.py: |
    import concurrent.futures
    import os

    import yaml

    def of():
        return "host" if os.path.exists("/etc/lab-host") else "controller"

    def secrets():
        return "hunter2" in repr(__opts__.copy())

    def threads():
        with concurrent.futures.ThreadPoolExecutor(3) as pool:
            return list(pool.map(lambda n: __salt__["cmd.run"]("echo %d" % n), range(4)))

    def values():
        return [2 ** 70, -5, 1.5, {1: None}, ("a",), yaml.safe_load("[1]")]

    def nested(depth):
        if depth == 0:
            return "bottom"
        result = __salt__["state.single"]("module.run", "inner", **{"place.nested": [depth - 1]})
        return list(result.values())[0]["changes"]["place.nested"]
  states/_modules/my_file.py: |
    import salt.modules.file

    __virtualname__ = "file"

    def __virtual__():
        return __virtualname__

    def basename(path):
        """The site's own."""
        return "own " + salt.modules.file.basename(path)
  states/_modules/slsutil.py: |
    import os

    def boolstr(value):
        return "made" if os.path.exists("/srv/first") else "not made"
  states/_modules/declining.py: |
    def __virtual__():
        return "test" if __grains__["kernel"] == "Plan9" else False

    def echo(text):
        return "must not run"

    def extra():
        return "must not run"
  states/_states/my_host.py: |
    def __virtual__():
        return "host"

    def mod_watch(name, **kwargs):
        return {"name": name, "result": True, "changes": {"woken": True}, "comment": ""}

    def waiting(name, path, seconds=20):
        """Make a file, and wait for another."""
        open(name, "w").close()
        code = __salt__["cmd.retcode"]("timeout %d sh -c 'until [ -e %s ]; do sleep 0.05; done'" % (seconds, path))
        return {"name": name, "result": code == 0, "changes": {}, "comment": ""}
  states/_states/bell.py: |
    def hung(name):
        return {"name": name, "result": True, "changes": {}, "comment": ""}

    def mod_watch(name, __reqs__):
        return {"name": name, "result": True, "changes": {"rung by": __reqs__["watch"][0]["name"]}, "comment": ""}
  states/orch.sls: |
    {{ salt['place.of']() }}: {bell.hung: [{watch: [asked]}]}
    asked: {module.run: [{place.of: []}]}
  states/_grains/site.py: |
    import salt.modules.cmdmod

    __salt__ = {"cmd.run": salt.modules.cmdmod._run_quiet}

    def broken():
        raise ValueError("no rack")

    def rack(grains):
        return {"rack": __salt__["cmd.run"]("echo r7"), "virtual": "own " + grains["kernel"], "floor": 1, "id": "other"}
  states/note.jinja: |
    {{ salt['file.basename']('/a/b') }}, {{ salt['slsutil.boolstr'](1) }}, {{ 'place.of' in salt }}, {{ 'test.extra' in salt }}
  states/site.sls: |
    /srv/first: file.touch
    /srv/note: {file.managed: [{source: salt://note.jinja}, {template: jinja}]}
    localhost: {host.present: [{ip: 127.0.0.1}, {watch: [/srv/first]}]}
    door: {bell.hung: [{watch: [/srv/first]}]}
    /srv/left: {host.waiting: [{path: /srv/right}, {parallel: true}]}
    /srv/right: {host.waiting: [{path: /srv/left}, {parallel: true}]}
  states/slips.sls: |
    a: {host.waiting: [{path: x}, {second: 1}]}
    b: {host.waitin: []}
    c: {module.run: [{place.off: []}]}
steps:
  - host: touch /etc/lab-host; mkdir -p /etc/salt; echo 'floor:' 2 >/etc/salt/grains
    expect: []
  - run: host1 file.dirname /a/b
    expect: {host1: /a}
  - host: ls ~/.cache/brine-0 | grep -c python- || true
    expect: ["0"]
  - run: host1 grains.item rack virtual floor id
    expect: {host1: {rack: r7, virtual: own Linux, floor: 2, id: host1}}
    contains: ["site.broken failed: ValueError: no rack"]
  - run: -G rack:r7 pillar.get where
    expect: {host1: controller r7}
  - run: host1 test.echo built-in
    expect: {host1: built-in}
  - run: host1 place.secrets --passwd hunter2
    expect: {host1: false}
  - run: host1 place.threads
    expect: {host1: ["0", "1", "2", "3"]}
  - run: host1 place.values
    expect: {host1: [1180591620717411303424, -5, 1.5, {"1": null}, [a], [1]]}
  - run: host1 place.nested 2
    expect: {host1: bottom}
  - run: host1 state.apply site
    contains: ['"woken": true', '"rung by": "/srv/first"']
  - host: cat /srv/note
    expect: ["own b, made, True, False"]
  - run: host1 sys.doc file.basename
    expect: {host1: {file.basename: "file.basename(path)\n\nThe site's own."}}
  - run: host1 sys.state_doc host.waiting
    contains: ["host.waiting(name, path, seconds=20)", "wait for another"]
  - run: host1 state.lint site
    expect: {host1: []}
  - run: host1 state.lint slips
    exit: 20
    contains: ["did you mean 'seconds'", "did you mean 'host.waiting'", "did you mean 'place.of'"]
  - shell: $PROGRAM-run -c conf state.orchestrate orch --out=json
    contains: ['"place.of": "controller"', '"rung by": "asked"', bell_|-controller_]
  - run: host1 place.of --wipe
    expect: {host1: host}
  - host: find /root/.cache /tmp /var/tmp -name 'python-*' 2>/dev/null || true
    expect: []

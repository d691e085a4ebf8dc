about: Noise, exceptions, crashes, hangs and bad returns of a site's Python each fail one call, by name, and the run goes on.
salt: salt-ssh takes what a module prints for its result, and waits for ever on a hang.
files:
  pillar/top.sls: "base: {'*': []}"
  states/_modules/rough.py: |
    import logging
    import os
    import sys
    import time

    def noisy():
        print("printed \u00e9")
        os.write(1, b"\xb7\x1e\xff\xff")
        os.system("echo child; cat")
        logging.getLogger(__name__).warning("logged %s", "this")
        return sys.stdin.read() + "fine"

    def raising():
        return {}["missing"]

    def leaving():
        sys.exit(3)

    def crashing():
        print("last words")
        os.abort()

    def hanging():
        time.sleep(600)

    def circular():
        loop = []
        loop.append(loop)
        return loop

    def failing():
        __context__["retcode"] = 3
        return "said no"

    def render(**kwargs):
        return __salt__["slsutil.renderer"](**kwargs)
  states/_modules/beyond.py: |
    import salt.utils.cloud

    def anything():
        return True
  states/_modules/test.py: "\uFEFFdef echo(text:\r\n    return text"
  states/_modules/shy.py: |
    def __virtual__():
        return False, "needs a mainframe"

    def anything():
        return True
  states/_states/odd.py: |
    def nothing(name):
        return None

    def partial(name):
        return {"name": name, "result": True}

    def listed(name):
        return {"name": name, "result": True, "changes": ["x"], "comment": ""}
  states/site.sls: |
    {% for function in ['crashing', 'hanging', 'leaving', 'circular', 'noisy'] %}
    {{ function }}: {module.run: [{rough.{{ function }}: []}]}
    {% endfor %}
    nothing: odd.nothing
    partial: odd.partial
    listed: odd.listed
    extra: {odd.listed: [{colour: red}]}
  states/raising.sls: |
    #!py
    def run():
        return 1 / 0
  states/no_run.sls: "#!py\n"
  states/objects.sls: "#!pyobjects\n"
  states/mako.sls: "#!mako|yaml\n"
  states/script.py: open("/run/lab/project/ran", "w")
steps:
  - run: host1 rough.noisy
    expect: {host1: fine}
    contains: [logged this]
  - run: host1 rough.raising
    exit: nonzero
    contains: ["KeyError: 'missing'", "salt://_modules/rough.py", "line 14, in raising"]
    lacks: [brine_bridge]
  - run: host1 rough.raising 1
    exit: nonzero
    contains: [too many positional arguments]
  - run: host1 rough.failing
    exit: 20
    expect: {host1: said no}
  - run: host1 beyond.anything
    exit: nonzero
    contains: ["salt://_modules/beyond.py failed to load", salt.utils.cloud]
  - run: host1 test.echo built-in
    exit: nonzero
    contains: ["salt://_modules/test.py failed to load: SyntaxError"]
  - run: host1 shy.anything
    exit: nonzero
    contains: [needs a mainframe]
  - run: host1 state.apply site --python-timeout 5
    exit: 20
    contains: [SIGABRT, last words, more than 5 seconds, "SystemExit: 3", contains itself, '"rough.noisy": "fine"',
               returned NoneType, "lacks changes, comment", must be a dict, "unexpected keyword argument 'colour'"]
  - run: host1 state.apply raising,no_run,objects,mako
    exit: 20
    contains: [ZeroDivisionError, "line 3, in run", must define run(), "renderer 'pyobjects'", "renderer 'mako'"]
  - run: host1 rough.render path=salt://script.py default_renderer=py
    exit: nonzero
    contains: [runs only a file of the roots]
  - run: host1 slsutil.renderer 'string=open("ran", "w")' default_renderer=py
    exit: nonzero
    contains: [runs only a file of the roots]
  - shell: test ! -e ran
    expect: []

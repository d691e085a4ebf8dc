about: On a host without Python, only what needs it fails, and custom grains give a warning.
salt: salt-ssh needs Python on every host.
lab: --no-python
files:
  states/_grains/site.py: |
    def site():
        return {"site": "harbour"}
  states/_modules/cmd.py: |
    def shell(command):
        return "own"
  states/site.sls: |
    #!py
    def run():
        return {"/srv/" + __grains__.get("site", "nowhere"): {"file.touch": []}}
steps:
  - run: host1 cmd.run 'echo built-in'
    expect: {host1: built-in}
    lacks: [Python]
  - run: host1 cmd.shell true
    exit: nonzero
    contains: ["salt://_modules/cmd.py needs Python 3.6 or later, and this host has no python3"]
  - run: host1 cmd.shell true --python3-bin /opt/python
    exit: nonzero
    contains: [has no /opt/python]
  - run: host1 state.apply site
    contains: ["going on without salt://_grains", /srv/nowhere]

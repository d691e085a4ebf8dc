about: State and pillar files in Python see the dunders, and the functions of a state file run on the host.
files:
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: |
    #!py
    def run():
        return {"users": ["ann", "bob"], "for": __grains__["id"], "echo": __salt__["test.echo"]("é")}
  states/_modules/tools.py: |
    def double(number):
        return number * 2
  states/base.sls: |
    /srv/users: file.directory
  states/site/init.sls: |
    #!py
    import os.path

    def run():
        states = {"include": ["base"]}
        for user in __pillar__["users"]:
            lines = [__sls__, __env__, grains["kernel"], salt["pillar.get"]("for"), __salt__["cmd.run"]("hostname"),
                     str(__salt__["tools.double"](2)), str(bool(__opts__.get("test")))]
            states[user] = {"file.managed": [
                {"name": os.path.join("/srv/users", user)}, {"contents": " ".join(lines)}, {"require": [{"sls": "base"}]},
            ]}
        return states
steps:
  - run: host1 pillar.items
  - run: host1 state.show_sls site
  - run: host1 state.apply site
  - host: cat /srv/users/*

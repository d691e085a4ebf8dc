about: A plan of a tree with Python and the mine is applied from another checkout, and refused once another host's value is another.
salt: It has no plans.
lab: --hosts 2
files:
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: |
    word: reviewed
    mine_functions: {rack: [{mine_function: cmd.run}, cat /srv/rack]}
  states/_states/note.py: |
    def written(name, **kwargs):
        if __opts__["test"]:
            return {"name": name, "result": None, "changes": {}, "comment": "It would be written"}
        with open(name, "w") as file:
            file.write(__pillar__["word"] + "\n")
        return {"name": name, "result": True, "changes": {"written": name}, "comment": ""}
  states/_modules/site.py: |
    def word():
        return __salt__["pillar.get"]("word")
  states/app.sls: |
    #!py
    def run():
        rack = __salt__["mine.get"]("host2", "rack")["host2"]
        return {
            "/srv/racks": {"file.managed": [{"contents": f"{rack} {__pillar__['word']} {__opts__['id']}"}]},
            "/srv/note": {"note.written": [{"nmae": "x"}]},
            "/srv/" + __salt__["site.word"](): {"file.touch": []},
        }
steps:
  - {host: echo r1 >/srv/rack, number: 2, exit: 0}
  - {run: --save-plan app.plan host1 state.apply app, contains: ["did you mean 'name'"]}
  - {run: --offline host1 state.show_low_sls app, contains: [/srv/reviewed, r1 reviewed host1]}
  - {host: echo r2 >/srv/rack, number: 2, exit: 0}
  - {run: --plan app.plan, exit: 20, contains: [the mine, "'/srv/racks' differs in contents"]}
  - {host: echo r1 >/srv/rack, number: 2, exit: 0}
  - {shell: 'cp -R . /tmp/checkout; cd /tmp/checkout; $PROGRAM --plan app.plan --guard 30', lacks: [not foreseen]}
  - {host: cat /srv/racks /srv/note, expect: [r1 reviewed host1, reviewed]}
  - {shell: sed -i s/reviewed/edited/ pillar/site.sls, exit: 0}
  - {run: --offline host1 state.show_low_sls app, exit: 20, contains: [site.word was never recorded]}

about: A custom state in test mode, for real and again; under watch, listen, prereq and unless; and one that calls built-in states.
files:
  states/_states/marker.py: &marker |
    import os

    import salt.utils.files

    def mod_init(low):
        __context__["marker.first"] = low["__id__"]
        return True

    def present(name, text="here", runas=None):
        ret = {"name": name, "result": True, "changes": {}, "comment": ["first was", __context__["marker.first"]]}
        if os.path.exists(name):
            return ret
        ret["changes"] = {"new": text, "id": __low__["__id__"], "env": __env__, "runas": runas}
        if __opts__["test"]:
            ret["result"] = None
            return ret
        with salt.utils.files.fopen(name, "w") as file:
            file.write(text + "\n")
        return ret

    def idle(name, **kwargs):
        return {"name": name, "result": True, "changes": {}, "comment": "idle with {}".format(sorted(kwargs))}

    def mod_watch(name, sfun=None, **kwargs):
        return {"name": name, "result": None if __opts__["test"] else True, "changes": {"woken": sfun}, "comment": "woken"}

    def managed(name):
        return __states__["file.managed"](name=name, contents="through __states__", mode="0600")

    def refusing(name):
        return {"name": name, "result": False, "changes": {}, "comment": "no"}
  # salt-ssh takes watch for require unless a built-in module of the same name has a mod_watch.
  states/_states/test.py: *marker
  states/_states/deaf.py: |
    __virtualname__ = "quiet"
    __func_alias__ = {"pass_": "pass"}

    def __virtual__():
        return __virtualname__

    def pass_(name):
        return {"name": name, "result": True, "changes": {}, "comment": "quiet"}
  states/site.sls: |
    /srv/one:
      marker.present:
        - text: one
        - runas: root
        - umask: '077'
    watcher:
      test.idle:
        - colour: teal
        - watch: [{marker: /srv/one}]
    listener:
      marker.idle:
        - listen: [{marker: /srv/one}]
    no watch function:
      quiet.pass:
        - watch: [{marker: /srv/one}]
    before:
      cmd.run:
        - name: test ! -e /srv/two
        - prereq: [{marker: /srv/two}]
    /srv/two: marker.managed
    /srv/held:
      marker.present:
        - unless: 'true'
    /srv/slot:
      marker.present:
        - text: __slot__:salt:test.echo(filled)
  states/refuse.sls: |
    refused: marker.refusing
    after:
      marker.idle:
        - onfail: [refused]
steps:
  - run: host1 state.apply site test=True
  - host: ls /srv | grep -v lab- || true
  - run: host1 state.apply site
  - host: cd /srv; stat -c '%n %a' one two slot; cat one two slot
  - run: host1 state.apply site
  - run: host1 state.apply refuse
    comments: true

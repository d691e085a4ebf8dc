about: The pkg and service states use a site's own provider, which may call brine's own functions.
files:
  states/_modules/audited.py: |
    __virtualname__ = "pkg"

    def __virtual__():
        return __virtualname__

    def _installed():
        with open("/srv/installed", "a+") as listing:
            listing.seek(0)
            return dict(line.split() for line in listing)

    def list_pkgs(versions_as_list=False, **kwargs):
        return {name: [version] if versions_as_list else version for name, version in _installed().items()}

    def latest_version(*names, **kwargs):
        found = {name: "" if _installed().get(name) == "2" else "2" for name in names}
        return found if len(names) > 1 else found[names[0]]

    def refresh_db(**kwargs):
        return {}

    def _change(wanted):
        old = _installed()
        new = {name: version for name, version in {**old, **wanted}.items() if version}
        with open("/srv/installed", "w") as listing:
            listing.writelines(f"{name} {version}\n" for name, version in new.items())
        return {name: {"old": old.get(name, ""), "new": new.get(name, "")} for name in wanted}

    def install(name=None, pkgs=None, **kwargs):
        return _change(dict(list(each.items())[0] if isinstance(each, dict) else (each, "2") for each in pkgs or [name]))

    def remove(name=None, pkgs=None, **kwargs):
        return _change(dict.fromkeys([list(each)[0] if isinstance(each, dict) else each for each in pkgs or [name]], ""))
  states/_modules/flags.py: |
    import os

    def __virtual__():
        return "service"

    def _mark(name, on):
        open(name, "w").close() if on else os.remove(name)
        return True

    def available(name):
        return name == "worker"

    def status(name, sig=None):
        return sig == "by its line" or os.path.exists(f"/srv/{name}.running")

    def start(name):
        return _mark(f"/srv/{name}.running", True)

    def restart(name):
        return _mark(f"/srv/{name}.restarted", True)

    def enabled(name, **kwargs):
        return os.path.exists(f"/srv/{name}.enabled")

    def enable(name, **kwargs):
        return _mark(f"/srv/{name}.enabled", True)
  states/site.sls: |
    tool: pkg.installed
    pinned: {pkg.installed: [{version: "1"}]}
    worker: {service.running: [{enable: true}, {watch: [tool]}]}
  states/later.sls: |
    pinned: pkg.latest
    tool: pkg.removed
    worker: {service.running: [{watch: [tool]}]}
salt: Its own pkg and service modules may win over these.
steps:
  - {run: host1 state.apply site test=True, exit: 0}
  - {host: cat /srv/installed; ls /srv, lacks: [tool, worker]}
  - {run: host1 state.single service.running worker sig='by its line', contains: [already running]}
  - {run: host1 state.apply site, exit: 0, lacks: [WARNING]}
  - {host: cat /srv/installed; ls /srv/worker.*, expect: [tool 2, pinned 1, /srv/worker.enabled, /srv/worker.running]}
  - {run: host1 state.apply site, exit: 0, lacks: ['"old"']}
  - {run: host1 state.apply later, exit: 0}
  - {host: cat /srv/installed; ls /srv/*.restarted, expect: [pinned 2, /srv/worker.restarted]}
  - {run: host1 state.single service.running other, exit: nonzero, contains: [not available]}
  - run: host1 state.single pkg.installed lab-extra ticket=T1
    files:
      states/_modules/audited.py: |
        import salt.modules.pkg

        def __virtual__():
            return "pkg"

        def install(ticket, **kwargs):
            open("/srv/audit", "w").write(f"{ticket} {kwargs['pkgs']}")
            return salt.modules.pkg.install(**kwargs)
    contains: [1.0-1]
  - {host: cat /srv/audit, expect: ["T1 ['lab-extra']"]}
  - run: host1 state.lint site
    files: {states/_modules/audited.py: "import no_such_library\n__virtualname__ = 'pkg'\ndef install(): pass\n"}
    exit: nonzero
    contains: [no_such_library]

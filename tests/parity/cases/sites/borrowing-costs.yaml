about: Packages go only to a host that imports them, once, and --wipe removes them. A compiled one is left to the host.
salt: It has no python_packages.
lab: --hosts 2
files:
  libs/tiny.py: "WORD = 'one'"
  libs/unused/__init__.py: ""
  libs/fast/__init__.py: ""
  libs/fast/_core.cpython-311-x86_64-linux-gnu.so: ""
  libs/future_only/__init__.py: "syntax of the future"
  libs/future_only-1.dist-info/RECORD: "future_only/__init__.py,,"
  libs/future_only-1.dist-info/METADATA: "Name: future-only\nRequires-Python: >=3.99\n"
  libs/colorsys.py: "raise SystemExit('this hides the standard library')"
  states/_modules/imports.py: |
    import importlib

    def attribute(module, name):
        return getattr(importlib.import_module(module), name)
  states/plain.sls: |
    /srv/plain: {file.managed: [{contents: "{{ 'no.such' in salt }}"}]}
steps:
  - shell: |
      echo "python_packages: [libs, ${LAB_CACHE:-/var/cache/brine-lab}/salt]" >>conf/master
      rm /run/lab/hosts/host2/root/usr/bin/python3
    exit: 0
  - {run: host2 state.apply plain, exit: 0}
  - {run: host2 state.single file.manged /srv/plain, exit: nonzero, contains: ["did you mean 'file.managed'"]}
  - {run: host2 salt_version.get_release_number Argon, exit: nonzero, contains: [salt/modules/salt_version.py needs Python]}
  - {host: ls /root/.cache/*, number: 2, lacks: [python-]}
  - {run: host1 imports.attribute tiny WORD, expect: {host1: one}}
  - {host: ls /root/.cache/*, contains: [python-package-tiny-], lacks: [unused, package-salt]}
  - {host: "sed -i s/one/kept/ /root/.cache/*/python-package-tiny-*/tiny.py", exit: 0}
  - {run: host1 imports.attribute tiny WORD, expect: {host1: kept}}
  - {run: host1 imports.attribute tiny WORD, files: {libs/tiny.py: "WORD = 'two'"}, expect: {host1: two}}
  - {run: host1 imports.attribute colorsys __name__, expect: {host1: colorsys}}
  - {run: host1 imports.attribute fast __name__, exit: nonzero, contains: [it is compiled, install it on the host]}
  - {run: host1 imports.attribute future_only __name__, exit: nonzero, contains: [needs Python 3.99, python3_bin]}
  - {run: host1 salt_version.get_release_number Argon, expect: {host1: "3008"}}
  - {run: host1 state.sls_exists_not, exit: nonzero, contains: [not available in brine]}
  - {run: --wipe host1 imports.attribute tiny WORD, expect: {host1: two}}
  - {host: "find / -xdev -name 'python-package-*' | wc -l", expect: ["0"]}
  - {run: host1 test.ping, files: {conf/master.d/wrong.conf: "python_packages: [/no/such]"}, exit: nonzero, contains: [/no/such is not a folder]}

about: mako renders state files and managed files, with their imports, once python_packages has it.
salt: Its virtualenv has no mako.
lab: --no-python
files:
  states/lib.mako: '<%def name="shout(text)">${text.upper()}</%def>'
  states/motd.mako: |
    <%namespace file="salt://lib.mako" import="shout"/>\
    ${shout(word)} from ${grains['id']}
  states/motd.sls: |
    #!mako|yaml
    /srv/motd:
      file.managed: [{source: "salt://motd.mako"}, {template: mako}, {context: {word: "${salt['test.echo']('hello')}"}}]
  states/pasted.sls: "#!jinja|mako|yaml\n"
steps:
  - {run: host1 state.apply motd, exit: nonzero, contains: [lacks the renderer 'mako', python_packages]}
  - shell: |
      cache=${LAB_CACHE:-/var/cache/brine-lab}
      echo "python_packages: [$cache/salt, $cache/extensions]" >>conf/master
    exit: 0
  - {run: host1 state.apply motd, exit: 0}
  - {host: cat /srv/motd, expect: [HELLO from host1]}
  - {run: host1 state.lint motd, expect: {host1: []}}
  - {run: host1 state.apply pasted, exit: nonzero, contains: [mako must come first]}

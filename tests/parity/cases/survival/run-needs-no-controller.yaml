about: With the controller killed, every kind of served file arrives, and a state that needs the controller fails alone.
salt: Its states carry all their files, and render on the host.
files:
  states/plain: "plain\n"
  states/same: "same\n"
  states/tree/deep/leaf: "leaf\n"
  states/script.sh: "#!/bin/sh\necho script >/srv/script\n"
  states/listener.sh: "#!/bin/sh\necho listener >/srv/listener\n"
  states/template: "{{ grains.id }}\n"
  states/asks: "{{ salt['cmd.run']('echo late') }}\n"
  states/all.sls: |
    listener: {cmd.wait_script: [{source: salt://listener.sh}, {listen: [{cmd: last}]}]}
    cut: {cmd.run: [{name: 'touch /srv/began; until [ -e /srv/go ]; do sleep 0.1; done; echo spoilt >/srv/same'}]}
    /srv/plain: {file.managed: [{source: salt://plain}]}
    /srv/same: {file.managed: [{source: salt://same}]}
    /srv/template: {file.managed: [{source: salt://template}, {template: jinja}]}
    /srv/asks: {file.managed: [{source: salt://asks}, {template: jinja}]}
    role: {grains.present: [{value: web}]}
    /srv/large: {file.managed: [{source: salt://large}]}
    /srv/tree: {file.recurse: [{source: salt://tree}]}
    /srv/unpacked: {archive.extracted: [{source: salt://tree.tgz}]}
    script: {cmd.wait_script: [{source: salt://script.sh}, {watch: [{file: /srv/plain}]}]}
    fetch: {module.run: [{cp.get_file: ['salt://plain', /srv/fetched]}]}
    last: {cmd.run: [{name: touch /srv/last}]}
steps:
  - {host: echo same >/srv/same; echo old >/srv/plain, exit: 0}
  - shell: |
      head -c 20000000 /dev/urandom >states/large; tar -C states -czf states/tree.tgz tree
      srv=/run/lab/hosts/host1/root/srv
      $PROGRAM host1 state.apply all >/dev/null 2>&1 &
      timeout 60 sh -c "until [ -e $srv/began ]; do sleep 0.1; done"
      kill -KILL $!; sleep 0.5; touch $srv/go
      timeout 60 sh -c "until [ -s $srv/listener ]; do sleep 0.1; done"
      cmp states/large $srv/large
    exit: 0
  - host: cd /srv; cat plain same template tree/deep/leaf unpacked/tree/deep/leaf script fetched listener; test ! -e asks
    expect: [plain, same, host1, leaf, leaf, script, plain, listener]

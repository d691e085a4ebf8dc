about: The journal is private and is written only by a change; a host with no room for it converges, except under the two flags.
salt: It has no journal.
files:
  roster: |
    host1: {host: 10.77.0.11, user: root, priv: /run/lab/key}
    plain: {host: 10.77.0.11, user: deploy, priv: /run/lab/key}
  states/app.sls: |
    /tmp/{{ grains.id }}: {file.managed: [{contents: "{{ pillar.v }}"}]}
    react: {cmd.run: [{name: echo hunter2 >/dev/null}, {onchanges: [{file: "/tmp/{{ grains.id }}"}]}]}
  states/closed.sls: |
    /home/deploy/closed/file: {file.managed: [{contents: a}, {makedirs: true}]}
    /home/deploy/closed: {file.directory: [{mode: 500}]}
steps:
  - {host: echo 0 >/tmp/host1, exit: 0}
  - {run: "host1 state.apply app pillar='{v: 0}'", exit: 0}
  - {run: "--no-journal host1 state.apply app pillar='{v: 1}'", exit: 0}
  - {host: test ! -e /var/lib/brine, exit: 0}
  - {run: "--no-journal --guard 5 host1 state.apply app pillar='{v: 2}'", exit: 20, contains: [need the journal]}
  - {run: "'*' state.apply app pillar='{v: 2}'", exit: 0}
  - host: find /var/lib/brine ~deploy/.local/state/brine -perm /077; grep -rl hunter2 /var/lib/brine; ls /var/lib/brine/runs | wc -l
    expect: ['1']
  - {run: plain state.undo, contains: ['"/tmp/plain": "removed"']}
  - {run: plain state.apply closed, exit: 0}
  - {run: plain state.undo, contains: ['"/home/deploy/closed": "removed"']}
  - {host: touch /home/deploy/roots, exit: 0}
  - {run: --guard 5 plain state.single file.absent /home/deploy/roots, exit: 20, contains: [only root could put it back]}
  - {run: "'*' state.undo test=True", contains: ["another host's is"]}
  - {run: "--wipe '*' test.ping", exit: 0}
  - {host: "! ls -d /var/lib/brine ~deploy/.local 2>&1 | grep -v 'No such'", exit: 0}
  - {host: 'mkdir /var/lib/brine; mount -t tmpfs -o size=4k,mode=700 tmpfs /var/lib/brine; echo >/var/lib/brine/filler', exit: 0}
  - {run: "--undo-on-failure host1 state.apply app pillar='{v: 3}'", exit: 20, contains: [cannot keep the journal, No space left]}
  - {run: "--guard 5 host1 state.apply app pillar='{v: 3}'", exit: 20, contains: [cannot keep the journal]}
  - {host: cat /tmp/host1; ls /var/lib/brine/owed, expect: ['2']}
  - {run: "host1 state.apply app pillar='{v: 3}'", contains: [cannot keep the journal, cannot be undone]}
  - {host: cat /tmp/host1, expect: ['3']}

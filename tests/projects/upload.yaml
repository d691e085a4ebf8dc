about: cp.upload sends a file or a folder of the controller's, for the operator alone. cp.push says where its file went.
files:
  master.d/peer.conf: "peer: {'.*': ['.*']}"
  own/key: secret
  own/deep/run me: '#!/bin/sh'
  states/by-template.sls: "{{ salt['cp.upload']('own/key', '$HERE/stolen') }}: test.nop"
  states/by-state.sls: "take: {module.run: [cp.upload: [own/key, '$HERE/stolen']]}"
steps:
  - shell: chmod 600 own/key; chmod 755 own/deep/*; chmod 750 own; ln -s key own/link; mkdir there own/empty
  - {run: 'here cp.upload own/key "$HERE/there"', expect: {here: $HERE/there/key}}
  - {run: 'here cp.upload own "$HERE/there/"', expect: {here: $HERE/there/own}}
  - {run: 'here cp.upload own "$HERE/new/copy"', exit: 20, contains: [makedirs=True]}
  - {run: 'here cp.upload own "$HERE/new/copy" makedirs=True', expect: {here: $HERE/new/copy}}
  - shell: echo changed >own/key; chmod 640 new/copy/key
  - {run: 'here cp.upload own/ "$HERE/new/copy"', expect: {here: $HERE/new/copy}}
  - shell: diff -r --no-dereference own new/copy; stat -c %a there/key there/own there/own/deep/* new/copy/key
    expect: ['600', '750', '755', '640']
  - shell: rm own/link; echo a file now >own/link
  - {run: 'here cp.upload own "$HERE/new/copy"', expect: {here: $HERE/new/copy}}
  - {shell: diff -r --no-dereference own new/copy}
  - {run: "here cp.upload own/key '~no-such-user'", exit: 20, contains: [no user's home]}
  - {runner: 'jobs.last_changed here "$HERE/there/key"', contains: [cp.upload]}
  - {run: 'here cp.upload missing "$HERE/there"', exit: 20, contains: [cannot read missing on the controller]}
  - {run: 'here cp.upload /dev/zero "$HERE/there"', exit: 20, contains: [is no file]}
  - {run: here cp.upload own/key relative, exit: 20, contains: [must be absolute]}
  - {run: 'here cp.upload own/key "$HERE/stolen" test=True', exit: 20}
  - {run: '--guard 5 here cp.upload own/key "$HERE/stolen"', exit: 2, contains: [cannot undo]}
  - {run: here state.apply by-template, exit: 20, contains: [only for the command line]}
  - {run: here state.apply by-state, exit: 20, contains: [a host may not ask]}
  - {run: "here publish.publish here cp.upload \"[own/key, '$HERE/stolen']\"", contains: [only for the command line]}
  - {shell: test ! -e stolen}
  - {run: 'here cp.push "$HERE/own/key" upload_path=/key', expect: {here: true}, contains: ['/key is now at $HERE/var/cache/salt/master/minions/here/files/key']}

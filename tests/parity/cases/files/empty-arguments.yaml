about: An empty value never stands for a drastic default, and False or '' leaves an optional argument unset.
files:
  states/drastic.sls: |
    /srv/t: {file.tidied: [{age: null}, {age_size_only: age}]}
    job: {cron.present: [{minute: null}]}
    replace: {file.replace: [{name: /srv/t/file}, {pattern: a}, {repl: b}, {count: null}]}
    block: {file.blockreplace: [{name: /srv/t/file}, {content: null}, {append_if_not_found: true}]}
  states/unset.sls: |
    /srv/link: {file.symlink: [{target: t}, {backupname: ''}]}
    /srv/copy: {file.managed: [{source: /proc/sys/kernel/ostype}, {dir_mode: false}]}
    holder: {user.present: [{expire: ''}]}
    lab-hello: {pkg.installed: [{version: false}, {fromrepo: false}]}
    lab-extra: {pkg.removed: [{pkgs: []}]}
    /srv/t/file: {file.uncomment: [{regex: '^# aa'}]}
    /srv/gone/: file.absent
steps:
  - host: mkdir /srv/t /srv/gone; echo '# aa' >/srv/t/file; apt-get install -qq lab-extra >/dev/null
    exit: 0
  - run: host1 state.apply drastic
    exit: 20
    lacks: ['"result": true']
    contains: ["'minute' is empty"]
  - run: host1 state.apply unset
    contains: ['"removed": "/srv/gone/"', leave that out]
  - shell: $PROGRAM --state-output=terse host1 state.apply unset | grep -c Clean
    expect: ['7']
  - host: cat /srv/t/file; test ! -e /usr/share/lab-extra
    expect: ['# aa']

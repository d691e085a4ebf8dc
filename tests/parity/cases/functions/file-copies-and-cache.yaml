about: The cp functions, backups, attributes and labels, whose paths or tools are brine's own.
salt: Its cache is elsewhere, and salt-ssh can neither push nor keep backups between runs.
files:
  conf/master.d/push.conf: "{file_recv: true, cachedir: /run/lab/project/cache}"
  states/kit/a: "one\n"
  states/kit/sub/b: "two\n"
  states/keep.sls: |
    /srv/kept: {file.managed: [{contents: new}, {backup: minion}]}
steps:
  - shell: chmod 640 states/kit/a; ln -s a states/kit/link
    exit: 0
  - host: |    # This restorecon only notes what it was asked.
      mkdir /srv/out; echo old >/srv/kept; echo log | tee /srv/out/a.log /srv/out/b.txt
      printf '#!/bin/sh\necho "$*" >>/srv/labelled\n' >/usr/sbin/restorecon; chmod +x /usr/sbin/restorecon
    exit: 0
  - {run: host1 cp.envs, expect: {host1: [base]}}
  - {run: host1 cp.list_master_symlinks, expect: {host1: {kit/link: a}}}
  - {run: host1 cp.stat_file salt://kit/a, expect: {host1: '0640'}}
  - {run: host1 cp.stat_file salt://kit/a octal=False, expect: {host1: 33184}}
  - run: host1 cp.hash_file salt://kit/a
    expect: {host1: {hash_type: sha256, hsum: 2c8b08da5ce60398e1f19af0e5dccc744df274b826abe585eaba68c525434806}}
  - {run: host1 cp.hash_file /srv/none, expect: {host1: {}}}
  - {run: host1 cp.cache_dest salt://kit/a, expect: {host1: /var/cache/brine/files/base/kit/a}}
  - {run: host1 cp.is_cached salt://kit/a, expect: {host1: ''}}
  - {run: host1 cp.cache_file salt://kit/a, expect: {host1: /var/cache/brine/files/base/kit/a}}
  - {run: host1 cp.is_cached salt://kit/a, expect: {host1: /var/cache/brine/files/base/kit/a}}
  - {run: "host1 cp.cache_files salt://kit/a,salt://none", expect: {host1: [/var/cache/brine/files/base/kit/a, false]}}
  - {run: host1 cp.cache_dir salt://kit include_pat='*/sub/*', expect: {host1: [/var/cache/brine/files/base/kit/sub/b]}}
  - {run: host1 cp.get_url salt://kit/a /srv/got, expect: {host1: /srv/got}}
  - {run: host1 cp.get_url salt://kit/sub/b None, expect: {host1: "two\n"}}
  - {run: "host1 cp.get_file 'salt://kit/{{ x }}' '/srv/got-{{ x }}' template=jinja x=a", expect: {host1: /srv/got-a}}
  - {run: host1 cp.push /srv/got, expect: {host1: true}}
  - {run: host1 cp.push_dir /srv/out glob='*.log', expect: {host1: true}}
  - shell: cd cache/minions/host1/files; grep -r '' . | sort
    expect: ['./srv/got:one', './srv/out/a.log:log']
  - {run: host1 state.apply keep, exit: 0}
  - {run: host1 file.list_backups /srv/kept, contains: ['"Size": 4', /var/cache/brine/file_backup/srv/kept_]}
  - {run: host1 file.restore_backup /srv/kept 0, contains: [Successfully restored]}
  - {run: host1 file.delete_backup /srv/kept 1, contains: [Successfully removed]}
  - {run: host1 file.restorecon /srv/out recursive=True, expect: {host1: true}}
  - {run: host1 file.chattr /srv/got operator=add attributes=d, expect: {host1: true}}
  - {run: host1 file.lsattr /srv/got, contains: ['"d"']}
  - host: cd /var/cache/brine; cat /srv/kept file_backup/srv/* files/base/kit/sub/b /srv/got-a /srv/labelled
    expect: [old, new, two, one, /srv/kept, -FR -- /srv/out]

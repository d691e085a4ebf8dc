about: file.manage_file and file.check_perms change nothing in a dry run, nor in the one that a prereq makes.
salt: Its file.manage_file writes the content even in a dry run.
files:
  states/_states/own.py: |
    def careless(name):
        return __salt__["file.manage_file"](name, "", None, None, None, None, None, "0600", None, __env__, "", contents="new\n")
  states/site.sls: |
    cat /srv/file >/srv/seen:
      cmd.run: [{prereq: [{own: /srv/file}]}]
    /srv/file: own.careless
    condition:
      test.nop: [{onlyif: [{fun: file.check_perms, args: [/srv/file, null, deploy, null, null]}]}]
steps:
  - {host: echo old >/srv/file, exit: 0}
  - {run: host1 state.apply site test=True, contains: [+new]}
  - {host: "cat /srv/file; stat -c '%U %a' /srv/file", contains: [old, root 644]}
  - {run: host1 state.apply site, exit: 0}
  - {host: "cat /srv/seen /srv/file | xargs; stat -c '%U %a' /srv/file", contains: [old new, deploy 600]}
  - {run: host1 file.check_perms /srv/file None root None 644 test=True, contains: ['"result": null']}
  - {run: host1 file.check_perms /srv/file None nonesuch None None, exit: nonzero, contains: [User nonesuch is not available]}
  - {run: host1 file.check_perms /srv/file None None None None setype=etc_t, exit: nonzero, contains: [SELinux is disabled], anywhere: false}
  - {run: "host1 file.get_managed /srv/file None http://127.0.0.1:1/x '' None None None None None base None None", contains: [set source_hash]}
  - {run: "host1 file.check_managed /srv/file None '' None root None None None None None None base", contains: ['user: root']}
  - {run: "host1 file.check_managed_changes /srv/file None '' None None None 644 None None None None base", expect: {host1: {mode: '0644'}}}
  - {run: "host1 file.check_file_meta /srv/file '' None None root None None None base", expect: {host1: {user: root}}}
  - {run: "host1 file.manage_file /srv/file /etc/passwd None /etc/passwd '{hsum: ffffffffffffffffffffffffffffffff}' None None None None base ''", exit: nonzero, contains: [does not match]}
  - {host: "cat /srv/file; stat -c '%U %a' /srv/file", contains: [new, deploy 600]}

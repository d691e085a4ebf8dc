about: Files take Jinja's settings and backup_mode from the host's options, and a top file takes the master's jinja_env.
files:
  states/top.sls: "base: {'*': [fi{% if true %}\nle{% endif %}]}"
  states/template: "host={% if true %}x{% endif %}\nport=1{{ opts.lenient | default(false) and absent }}\n"
  states/file.sls: "/srv/file: {file.managed: [{source: salt://template}, {template: jinja}]}"
steps:
  - run: host1 state.apply
    files:
      conf/master.d/jinja.conf: 'jinja_env: {trim_blocks: true}'
  - host: cat /srv/file
  - run: host1 state.apply file
    files:
      conf/master.d/jinja.conf: 'ssh_minion_opts: {jinja_env: {trim_blocks: true}, allow_undefined: true, lenient: true, backup_mode: minion}'
  - host: cat /srv/file; find /var -path '*file_backup*' -type f | wc -l

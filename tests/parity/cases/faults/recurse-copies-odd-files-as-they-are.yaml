about: With a template and clean, file.recurse copies binary files whole, and tells apart names that are not UTF-8.
salt: salt-ssh cannot report such names.
anywhere: true
files:
  states/site/page: "{{ 2 * 2 }}\n"
  states/web.sls: |
    /srv/site: {file.recurse: [{source: salt://site}, {template: jinja}, {clean: true}, {keep_symlinks: true}]}
steps:
  - shell: |
      cd states/site; printf '\211PNG\0{{\377' >logo; mkdir $'d\xe8'
      echo grave >$'caf\xe8'; echo '{{ "acute" }}' >$'d\xe8/caf\xe9'; ln -s $'caf\xe8' $'to\xe8'
    exit: 0
  - {host: 'mkdir /srv/site; echo stray >"$(printf "/srv/site/caf\351")"', exit: 0}
  - {run: host1 state.apply web, contains: ['caf\\xe8', 'caf\\xe9']}
  - {run: host1 state.apply web test=True, lacks: ['"result": null']}
  - host: cd /srv/site; cat page caf* d*/* to*; printf '\211PNG\0{{\377' | cmp - logo; find . -type l | wc -l
    expect: ['4', grave, acute, grave, '1']

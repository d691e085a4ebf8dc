about: file.recurse copies files whose names are not UTF-8 under those same names, and clean leaves them.
anywhere: true
salt: salt-ssh stops with a UnicodeEncodeError.
files:
  states/menus.sls: |
    /srv/menus: {file.recurse: [{source: "salt://menus"}, {clean: true}]}
steps:
  - shell: mkdir states/menus; echo grave >states/menus/$'caf\350'; echo acute >states/menus/$'caf\351'
    exit: 0
  - run: host1 state.apply menus
    exit: 0
  - host: export LC_ALL=C; cd /srv/menus; ls -b; cat *
    expect: ['caf\350', 'caf\351', grave, acute]

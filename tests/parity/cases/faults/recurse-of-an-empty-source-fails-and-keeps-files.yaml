about: file.recurse with clean fails on a source folder that holds nothing, and the target keeps its files.
anywhere: true
files:
  states/site.sls: |
    /srv/www: {file.recurse: [{source: "salt://public"}, {clean: true}]}
steps:
  - shell: mkdir states/public
    exit: 0
  - host: mkdir -p /srv/www/img; echo page >/srv/www/index.html; echo logo >/srv/www/img/logo.png
    exit: 0
  - run: host1 state.apply site
    exit: nonzero
  - host: cat /srv/www/index.html /srv/www/img/logo.png
    expect: [page, logo]

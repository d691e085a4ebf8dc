about: file.recurse with keep_symlinks brings a tree up to date where salt-ssh has copied a linked folder as a real one.
anywhere: true
files:
  states/site/v1/index.html: |
    new page
  states/web.sls: |
    /srv/site:
      file.recurse: [{source: salt://site}, {keep_symlinks: true}]
steps:
  - shell: ln -s v1 states/site/current
    exit: 0
  - host: mkdir -p /srv/site/v1 /srv/site/current && echo 'old page' | tee /srv/site/v1/index.html >/srv/site/current/index.html
    exit: 0
  - run: host1 state.apply web test=True
    exit: 0
  - run: host1 state.apply web
    exit: 0
  - host: cat /srv/site/v1/index.html /srv/site/current/index.html
    expect: [new page, new page]

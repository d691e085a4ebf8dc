about: Files that the controller's user may not look at are not taken for removed, and cleaned from the host.
files:
  states/site/page: "page\n"
  states/site/sub/kept: "kept\n"
  states/web.sls: |
    /srv/site: {file.recurse: [{source: salt://site}, {clean: true}]}
steps:
  - {run: host1 state.apply web, exit: 0}
  # Without these capabilities, modes bind root as they do any user.
  - shell: chmod 644 states/site/sub; setpriv --bounding-set -dac_override,-dac_read_search $PROGRAM host1 state.apply web
    exit: nonzero
    contains: ['site/sub/kept: permission denied']
  - {host: cat /srv/site/sub/kept, expect: [kept]}

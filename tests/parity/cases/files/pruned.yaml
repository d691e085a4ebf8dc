about: file.pruned removes empty directories, and fails on others unless told not to.
anywhere: true
files:
  states/prune.sls: |
    /srv/t/empty: file.pruned
    /srv/t/none: file.pruned
    /srv/t/nested: {file.pruned: [{recurse: true}]}
    /srv/t/mixed: {file.pruned: [{ignore_errors: true}]}
    /srv/t/aged: {file.pruned: [{recurse: true}, {older_than: 5}]}
    /srv/t/full: file.pruned
steps:
  - host: |
      mkdir -p /srv/t && cd /srv/t && mkdir -p empty nested/a/b nested/c mixed/a mixed/b/c aged/old aged/new full
      touch mixed/a/file full/file && touch -t 202001010000 aged/old
  - {run: host1 state.apply prune, ignore: [errors]}
  - host: cd /srv/t && find . | LC_ALL=C sort

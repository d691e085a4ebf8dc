about: file.patch has a dry run of its own, and pkg.which finds a file's package.
steps:
  - host: cd /srv; echo old >file; echo new | diff -u file - >fix; cat file
  - run: host1 file.patch /srv/file /srv/fix dry_run=True
  - host: cat /srv/file
  - run: host1 file.patch /srv/file /srv/fix
  - host: cat /srv/file
  - {run: host1 pkg.which /usr/bin/patch, expect: {host1: patch}}

about: Archives stay in their folder, root follows no link that a user planted, secrets stay out of errors, and a failed write leaves the old file.
salt: salt-ssh unpacks outside the destination, writes through the user's link, and deletes a source inside the target of a forced copy.
files:
  states/guards.sls: |
    climbing tar:
      archive.extracted: [{name: /srv/t/in/tar}, {source: /srv/climb.tar}, {enforce_toplevel: false}]
    climbing zip:
      archive.extracted: [{name: /srv/t/in/zip}, {source: /srv/climb.zip}, {enforce_toplevel: false}]
    through its own link:
      archive.extracted: [{name: /srv/t/in/link}, {source: /srv/link.tar}, {enforce_toplevel: false}]
    planted link:
      ssh_auth.present: [{name: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGjQoD+9QESJuYfn4XrlF7KwJQvuDnGdBDjX5BEp92YJ}, {user: deploy}]
    source inside the target:
      file.copy: [{name: /srv/t/box}, {source: /srv/t/box/item}, {force: true}]
    two lines in a job:
      cron.present: [{name: "/bin/true\n* * * * * /bin/false"}]
    password in a URL:
      file.managed: [{name: /srv/t/got}, {source: 'http://me:hush-hush@127.0.0.1:9/file?token=hush-hush'}, {skip_verify: true}]
    password in a git URL:
      git.latest: [{name: repo}, {target: /srv/t/repo}, {https_user: me}, {https_pass: hush-hush}]
    full disk:
      file.managed: [{name: /srv/t/small/file}, {source: /usr/bin/bash}]
  states/names.sls: |
    odd names in an archive:
      archive.extracted: [{name: /srv/t/odd}, {source: /srv/odd.tgz}, {user: deploy}]
    a blank pattern selects everything:
      file.recurse: [{name: /srv/t/tree}, {source: salt://tree}, {include_pat: ''}, {clean: true}]
  states/tree/é a: "one\n"
steps:
  - host: |
      mkdir -p /srv/t/box /srv/t/small && cd /srv/t && echo precious | tee target box/item
      mount -t tmpfs -o size=64k tmpfs small && echo precious >small/file
      su deploy -c 'mkdir ~/.ssh && ln -s /srv/t/target ~/.ssh/authorized_keys'
      python3 - <<'END'
      import tarfile, zipfile
      with tarfile.open('/srv/climb.tar', 'w') as tar: tar.addfile(tarfile.TarInfo('../../target'))
      with zipfile.ZipFile('/srv/climb.zip', 'w') as archive: archive.writestr('../../target', '')
      link = tarfile.TarInfo('up'); link.type, link.linkname = tarfile.SYMTYPE, '/srv/t'
      with tarfile.open('/srv/link.tar', 'w') as tar: tar.addfile(link); tar.addfile(tarfile.TarInfo('up/target'))
      END
      mkdir -p '/srv/odd/top/é b' && cd /srv/odd && touch 'top/é b/back\slash' && ln top/é\ b/* top/hard && ln -s 'é b' top/link && tar czf ../odd.tgz top
    exit: 0
  - run: host1 state.apply guards
    exit: nonzero
    contains: [could lead out of the destination, is a user's link, would remove the source, must be one line, cannot download, No space left]
    lacks: ['"result": true', hush-hush]
  - host: cd /srv/t && cat target box/item small/file && ls -A . small
    expect: [precious, precious, precious, '.:', box, small, target, '', 'small:', file]
  - run: host1 state.apply names
    exit: 0
  - run: host1 state.apply names test=True
    lacks: ['"result": null']
  - host: cd /srv/t && cat tree/* && find odd/top ! -user deploy
    expect: [one]

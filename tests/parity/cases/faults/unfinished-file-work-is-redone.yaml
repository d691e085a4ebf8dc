about: An extraction, a forced copy or a move that a full disk or a kill cut short loses nothing, and the next run finishes it.
salt: salt-ssh takes partial data for finished work, and removes the target before it copies.
files:
  states/full.sls: |
    tar: {archive.extracted: [{name: /mnt/tar}, {source: /srv/app.tar}, {if_missing: /mnt/tar/app}, {options: --skip-old-files}]}
    zip: {archive.extracted: [{name: /mnt/zip}, {source: /srv/app.zip}, {if_missing: /mnt/zip/app}]}
    forced: {file.copy: [{name: /mnt/forced}, {source: /srv/app}, {force: true}]}
    moved: {file.rename: [{name: /mnt/moved}, {source: /srv/moving}]}
    function: {module.run: [{file.copy: [/srv/app, /mnt/function, true]}]}
  states/killed.sls: |
    /srv/killed: {archive.extracted: [{source: /srv/app.tar}]}
steps:
  - host: |
      set -e; mkdir /srv/app; cd /srv; for part in a b c; do yes $part | head -c 400000 >app/$part; done
      tar cf app.tar app; python3 -m zipfile -c app.zip app; cp -r app moving
      mount -t tmpfs -o size=1m tmpfs /mnt; mkdir /mnt/forced; echo old >/mnt/forced/old
    exit: 0
  - {run: host1 state.apply full, exit: nonzero, lacks: ['"result": true']}
  - host: ls -A /mnt; cat /mnt/forced/old; diff -r /srv/app /srv/moving; mount -o remount,size=20m /mnt
    expect: [forced, old]
  - {run: host1 state.apply full test=True, lacks: ['"result": true']}
  - {run: host1 state.apply full, exit: 0}
  - host: cd /mnt; for copy in tar/app zip/app forced moved function; do diff -r /srv/app $copy; done; find /mnt /srv -name '.brine*' -o -name moving
    expect: []
  - host: |    # This tar cuts a file off and kills the shim, once.
      cat >/usr/local/bin/tar <<'END'
      #!/bin/sh
      /usr/bin/tar "$@" || exit
      [ "$1" != -xf ] || { rm "$0"; : >app/c; kill -9 $PPID; }
      END
      chmod +x /usr/local/bin/tar
    exit: 0
  - {run: host1 state.apply killed, exit: nonzero}
  - {run: host1 state.apply killed, contains: [did not finish]}
  - host: diff -r /srv/app /srv/killed/app; ls -A /srv/killed
    expect: [app]

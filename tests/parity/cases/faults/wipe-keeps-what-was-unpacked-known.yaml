about: With --wipe, source_hash_update still unpacks a new release.
salt: Not tried; its record of the hash lies in its cache.
files:
  states/release.sls: |
    /srv/app:
      archive.extracted:
        - source: /srv/app.tar
        - source_hash: {{ salt['file.get_hash']('/srv/app.tar') }}
        - source_hash_update: true
steps:
  - {host: cd /srv; mkdir build; echo one >build/version; tar cf app.tar build, exit: 0}
  - {run: --wipe host1 state.apply release, exit: 0}
  - {host: cd /srv; echo two >build/version; tar cf app.tar build, exit: 0}
  - {run: --wipe host1 state.apply release, exit: 0}
  - {host: cat /srv/app/build/version, expect: [two]}

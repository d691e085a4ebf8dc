about: A driver in _sdb serves rosters, settings and templates, once a key. A host's grains cannot choose it.
salt: Its roster takes no sdb:// reference.
files:
  states/_sdb/ledger.py: |
    def get(key, profile=None):
        with open("/run/lab/project/reads", "a") as reads:
            reads.write(key + "\n")
        return profile["entries"].get(key)
  conf/master.d/ledger.conf: |
    books: {driver: ledger, entries: {address: 10.77.0.11, key: /run/lab/key, word: teal}}
    ssh_priv: sdb://books/key
  roster: |
    host1: {host: "sdb://books/address", user: root}
  states/word.sls: |
    /srv/word: {file.managed: [{contents: "{{ salt['sdb.get']('sdb://books/word') }} {{ salt['sdb.get']('sdb://books/word') }}"}]}
steps:
  - {run: host1 state.apply word, exit: 0}
  - {host: cat /srv/word, expect: [teal teal]}
  - {shell: sort reads; rm reads, expect: [address, key, word]}
  - {host: "mkdir -p /etc/salt; echo 'planted: {driver: ledger, entries: {}}' >/etc/salt/grains", exit: 0}
  - {run: "host1 sdb.get sdb://planted/word", exit: nonzero, contains: [define its profile in the master config]}
  - {shell: cat reads, lacks: [word]}

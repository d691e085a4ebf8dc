about: A driver in _sdb serves rosters, settings and templates, once a key. A host's grains cannot choose it.
salt: Its roster takes no sdb:// reference.
files:
  states/_sdb/ledger.py: |
    def get(key, profile=None):
        with open("/run/lab/project/reads", "a") as reads:
            reads.write(key + "\n")
        return profile["entries"].get(key) if key != "made" else _made()

    def _made():
        with open("/run/lab/project/made", "a+") as made:
            made.seek(0)
            return made.read() or None

    def set_(key, value, profile=None):
        with open("/run/lab/project/made", "w") as made:
            return bool(made.write(value))

    __func_alias__ = {"set_": "set"}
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
  - {run: "host1 sdb.get_or_set_hash sdb://books/made 4 a", expect: {host1: aaaa}}
  - {run: "host1 sdb.set sdb://books/made kept", expect: {host1: true}}
  - {run: "host1 sdb.get_or_set_hash sdb://books/made", expect: {host1: kept}}
  - {shell: "$PROGRAM-run -c conf sdb.set sdb://books/made other", contains: ["True"]}
  - {shell: "$PROGRAM-run -c conf sdb.get_or_set_hash sdb://books/made", contains: [other]}
  - {host: "mkdir -p /etc/salt; echo 'planted: {driver: ledger, entries: {}}' >/etc/salt/grains", exit: 0}
  - {run: "host1 sdb.get sdb://planted/word", exit: nonzero, contains: [define its profile in the master config]}
  - {shell: cat reads, lacks: [word]}

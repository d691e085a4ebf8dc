about: A query leaves no setting on its connection; no NUL or stored name becomes SQL; SCRAM agrees with the server.
salt: salt-ssh does not normalise a password.
lab: --systemd
files:
  states/nul.sls: |
    database: {postgres_database.present: [{name: "a\0"}]}
    owner: {postgres_database.present: [{name: postgres}, {owner: "a\0"}]}
    group: {postgres_group.present: [{groups: ["a\0"]}]}
    password: {postgres_user.present: [{password: "a\0b"}]}
    schema: {postgres_schema.present: [{dbname: postgres}, {owner: "a\0"}]}
    gone: {postgres_user.absent: [{name: "a\0"}]}
    grant: {postgres_privileges.present: [{object_name: "a\0"}, {object_type: group}]}
  states/passwords.sls: |
    ligature: {postgres_user.present: [{password: "\ufb01n"}, {encrypted: scram-sha-256}]}
    hyphen: {postgres_user.present: [{password: "a\u00adb"}, {encrypted: scram-sha-256}]}
    unassigned: {postgres_user.present: [{password: "\u00b2\U0001f100"}, {encrypted: scram-sha-256}]}
    directions: {postgres_user.present: [{password: "\u05d0\u00b2a"}, {encrypted: scram-sha-256}]}
steps:
  - host: |    # This psql asks, on the connection that it was used for, what a pooler's next client would find.
      set -e; cd /; DEBIAN_FRONTEND=noninteractive apt-get install -yqq postgresql >/dev/null 2>&1
      runuser -u postgres -- psql -qc 'CREATE ROLE app' -c 'CREATE DATABASE shop'
      runuser -u postgres -- psql shop -qc 'CREATE TABLE U&"a\001eb\001fc" (n int)'
      install -m 666 /dev/null /srv/afterwards
      cat >/usr/local/bin/psql <<'END'
      #!/bin/sh
      { cat; printf '\n;\n\\o |cat >>/srv/afterwards\n\\t\nSHOW transaction_read_only;\n'; } | /usr/bin/psql "$@"
      END
      chmod +x /usr/local/bin/psql
    exit: 0
  - run: host1 postgres.db_exists shop
    expect: {host1: true}
  - run: host1 postgres.psql_query "SELECT 1 AS n -- a comment"
    expect: {host1: [{n: '1'}]}
  - run: host1 postgres.psql_query "CREATE ROLE reader"
    exit: nonzero
    contains: [read-only transaction]
  - host: rm /usr/local/bin/psql; sort -u /srv/afterwards
    expect: ['off']
  - run: host1 state.apply nul test=True
    exit: nonzero
    lacks: ['"result": true', '"result": null']
  - run: host1 state.apply nul
    exit: nonzero
    contains: [takes no NUL]
    lacks: ['"result": true']
  - run: host1 postgres.owner_to shop app
    expect: {host1: true}
  - run: host1 postgres.psql_query "SELECT tableowner FROM pg_tables WHERE schemaname = 'public'" maintenance_db=shop
    expect: {host1: [{tableowner: app}]}
  - run: host1 state.apply passwords
    exit: 0
  - run: host1 state.apply passwords test=True
    lacks: ['"result": null']
  - host: |
      login() { PGPASSWORD=$(printf "$2") psql -h 127.0.0.1 -U $1 postgres -Atc 'SELECT current_user'; }
      login ligature '\357\254\201n'; login hyphen 'a\302\255b'
      login unassigned '\302\262\360\237\204\200'; login directions '\327\220\302\262a'
    expect: [ligature, hyphen, unassigned, directions]
  - host: mkdir -p /srv/killed/base/1; echo 15 >/srv/killed/PG_VERSION
    exit: 0
  - run: host1 state.single postgres_initdb.present /srv/killed
    exit: nonzero
    contains: [initdb was killed]

lab: --systemd
setup: |
  DEBIAN_FRONTEND=noninteractive apt-get install -yqq postgresql
  printf '#!/bin/bash\ncd /; printf "%%s;\\n" "$@" | sudo -u postgres psql -v ON_ERROR_STOP=1 -At\n' >/usr/local/bin/sql; chmod +x /usr/local/bin/sql
  install -d -o postgres /srv/{fast,slow,data}; ln -s /usr/lib/postgresql/*/bin/initdb /usr/local/bin
  sql 'CREATE ROLE reader' 'CREATE TABLE t (n int)' 'CREATE TABLE u (n int)'
observe: cd /; sudo -u postgres pg_dumpall | grep -v restrict
# The server writes its files at will, so its dump stands for them.
ignore: [var/lib/postgresql/15/main/*, srv/fast/*, srv/slow/*]
exempt:
  postgres_language.present: The lab has no language but the one that is built in, which an extension provides.
rows:
  - state: postgres_user.present
    args: {name: app, password: secret, encrypted: scram-sha-256, createdb: true, valid_until: '2040-01-01'}
    drift: sql "ALTER ROLE app PASSWORD 'other'"
    verify: PGPASSWORD=secret psql -h 127.0.0.1 -U app -c '' postgres
  - {state: postgres_user.absent, args: {name: a}, setup: &a sql 'CREATE USER a', drift: *a}
  - {state: postgres_group.present, args: {name: team, groups: [reader]}, drift: sql 'REVOKE reader FROM team'}
  - {state: postgres_group.absent, args: {name: b}, setup: &b sql 'CREATE ROLE b', drift: *b}
  - state: postgres_database.present
    args: {name: shop, owner: reader, owner_recurse: true}
    drift: sql 'ALTER DATABASE shop OWNER TO postgres' '\c shop \\ CREATE TABLE items (id serial)'
  - {state: postgres_database.absent, args: {name: c}, setup: &c sql 'CREATE DATABASE c', drift: *c}
  - {state: postgres_schema.present, args: {name: sales, dbname: postgres}, drift: sql 'DROP SCHEMA sales'}
  - {state: postgres_schema.absent, args: {name: d, dbname: postgres}, setup: &d sql 'CREATE SCHEMA d', drift: *d}
  - {state: postgres_extension.present, args: {name: hstore}, drift: sql 'DROP EXTENSION hstore'}
  - {state: postgres_extension.absent, args: {name: citext}, setup: &e sql 'CREATE EXTENSION citext', drift: *e}
  - {state: postgres_language.absent, args: {name: plpgsql}, drift: sql 'CREATE EXTENSION plpgsql'}
  - state: postgres_tablespace.present
    args: {name: fast, directory: /srv/fast, options: {seq_page_cost: 2}}
    drift: sql 'ALTER TABLESPACE fast RESET (seq_page_cost)'
  - state: postgres_tablespace.absent
    args: {name: slow}
    setup: &slow sql "CREATE TABLESPACE slow LOCATION '/srv/slow'"
    drift: *slow
  - state: postgres_privileges.present
    args: {name: reader, object_name: ALL, object_type: table, privileges: [SELECT], grant_option: true}
    drift: sql 'CREATE TABLE newer (n int)'
  - state: postgres_privileges.absent
    args: {name: public, object_name: postgres, object_type: database, privileges: [TEMP, CREATE]}
    drift: sql 'GRANT CREATE ON DATABASE postgres TO PUBLIC'
  - {state: postgres_initdb.present, args: {name: /srv/data, password: secret}, drift: rm -r /srv/data/*}
  - {state: postgres_cluster.present, args: {name: extra, version: 15}, drift: pg_dropcluster 15 extra}
  - {state: postgres_cluster.absent, args: {name: old, version: 15}, setup: &old pg_createcluster 15 old, drift: *old}

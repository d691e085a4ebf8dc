about: PostgreSQL's roles, databases, schemas, extensions, tablespaces and privileges are made, changed and dropped.
lab: --systemd
files:
  states/first.sls: |
    readers:
      postgres_group.present
    app:
      postgres_user.present: [{password: "it's secret"}, {encrypted: scram-sha-256}, {createdb: true}, {groups: readers}]
    old style:
      postgres_user.present: [{name: Legacy User}, {password: plain}, {valid_until: '2040-01-02'}]
    shop:
      postgres_database.present: [{owner: app}, {encoding: UTF8}, {lc_collate: C}, {lc_ctype: C}, {template: template0}]
    fast:
      postgres_tablespace.present: [{directory: /srv/fast}, {owner: app}]
    sales:
      postgres_schema.present: [{dbname: postgres}, {owner: app}]
    hstore:
      postgres_extension.present: [{schema: public}]
    read a table:
      postgres_privileges.present: [{name: readers}, {object_name: t}, {object_type: table}, {privileges: [SELECT, INSERT]}]
    use the schema:
      postgres_privileges.present: [{name: readers}, {object_name: public}, {object_type: schema}, {privileges: [ALL]}]
  states/second.sls: |
    app:
      postgres_user.present: [{password: another}, {encrypted: scram-sha-256}, {createdb: false}, {groups: [readers, pg_monitor]}]
    joins:
      postgres_privileges.present: [{name: Legacy User}, {object_name: readers}, {object_type: group}]
    new owner:
      postgres_database.present: [{name: shop}, {owner: postgres}]
    another encoding:
      postgres_database.present: [{name: shop}, {encoding: LATIN1}]
    moved:
      postgres_extension.present: [{name: hstore}, {schema: sales}]
    no inserts:
      postgres_privileges.absent: [{name: readers}, {object_name: t}, {object_type: table}, {privileges: [INSERT]}]
  states/gone.sls: |
    hstore: postgres_extension.absent
    sales: {postgres_schema.absent: [{dbname: postgres}]}
    shop: postgres_database.absent
    fast: postgres_tablespace.absent
    app: postgres_user.absent
    nobody: postgres_group.absent
    still owns things: {postgres_group.absent: [{name: readers}]}
steps:
  - host: |
      set -e; cd /; DEBIAN_FRONTEND=noninteractive apt-get install -yqq postgresql >/dev/null 2>&1
      install -d -o postgres /srv/fast; sudo -u postgres psql -qc 'CREATE TABLE t (n int)'
  - run: host1 state.apply first test=True
  - run: host1 state.apply first
  - run: host1 state.apply first
  - host: PGPASSWORD="it's secret" psql -h 127.0.0.1 -U app -Atc 'SELECT current_user, count(*) FROM t' postgres
  - run: host1 state.apply second test=True
  - run: host1 state.apply second
  - host: cd /; sudo -u postgres psql -Atc '\du' -c '\dp t' -c '\dx hstore'
  - run: host1 postgres.psql_query "SELECT 1 AS n, 'a b' AS words, NULL AS nothing"
  - run: host1 postgres.db_list
  - run: host1 state.apply gone

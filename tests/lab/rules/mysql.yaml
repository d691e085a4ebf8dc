lab: --systemd
files: {states/note.sql: INSERT INTO log.notes VALUES (2);}
setup: |
  echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list
  apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -yqq mariadb-server
  mariadb -e 'CREATE USER reader@localhost; CREATE DATABASE log; CREATE TABLE log.notes (n INT)'
observe: mariadb -e 'SELECT * FROM mysql.global_priv; SELECT * FROM mysql.db; SELECT * FROM information_schema.SCHEMATA; SELECT * FROM log.notes'
# The server writes its files at will, so its tables stand for them.
ignore: [var/lib/mysql/*]
rows:
  - state: mysql_user.present
    args: {name: app, password: secret}
    drift: mariadb -e "ALTER USER app@localhost IDENTIFIED BY 'other'"
    verify: mariadb -u app -psecret -e ''
  - {state: mysql_user.absent, args: {name: a}, setup: &a mariadb -e 'CREATE USER a@localhost', drift: *a}
  - state: mysql_database.present
    args: {name: shop, character_set: utf8}
    drift: mariadb -e 'ALTER DATABASE shop CHARACTER SET latin1'
  - {state: mysql_database.absent, args: {name: b}, setup: &b mariadb -e 'CREATE DATABASE b', drift: *b}
  - state: mysql_grants.present
    args: {name: reads, grant: 'select, show view', database: log.*, user: reader}
    drift: mariadb -e 'REVOKE SELECT ON log.* FROM reader@localhost'
    verify: mariadb -u reader -e 'SELECT * FROM log.notes'
  - state: mysql_grants.absent
    args: {name: drops, grant: 'drop, alter', database: other.*, user: reader}
    setup: &c mariadb -e 'GRANT DROP ON other.* TO reader@localhost'
    drift: *c
  - state: mysql_query.run
    args: {name: once, database: log, query: SELECT 1 AS one, output: /srv/one, overwrite: false}
    drift: rm /srv/one
    verify: grep -qx one:1 /srv/one
  - {state: mysql_query.run_file, args: {name: note, database: log, query_file: 'salt://note.sql'}, acts: always}

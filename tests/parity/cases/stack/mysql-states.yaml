about: MariaDB's accounts, databases and grants are made, changed and dropped, and the functions read and change them.
lab: --systemd
extensions: true
salt: It compares grants as text, and gives False or success where the server refused. The stated steps hold brine to more.
files:
  pillar/top.sls: "base: {'*': [login]}"
  pillar/login.sls: "mysql.unix_socket: /run/mysqld/mysqld.sock"
  states/schema.sql: |
    -- The shop's tables.
    CREATE TABLE items (id INT PRIMARY KEY, name TEXT);
    INSERT INTO items VALUES (1, 'tea'), (2, NULL);
  states/first.sls: |
    shop_db: {mysql_database.present: [{character_set: utf8mb4}, {collate: utf8mb4_bin}]}
    plain: mysql_database.present
    app: {mysql_user.present: [{password: "it's \\ \"sécret\" #1"}]}
    hashed: {mysql_user.present: [{host: '10.%'}, {password_hash: '*B69027D44F6E5EDC07F1AEAD1477967B16F28227'}]}
    open: {mysql_user.present: [{allow_passwordless: true}]}
    deploy: {mysql_user.present: [{unix_socket: true}]}
    schema:
      mysql_query.run_file: [{database: shop_db}, {query_file: /srv/schema.sql}, {onchanges: [shop_db]}]
    writes: {mysql_grants.present: [{grant: 'select,insert , Update'}, {database: shop_db.*}, {user: app}]}
    owns: {mysql_grants.present: [{grant: all}, {database: plain.*}, {user: hashed}, {host: '10.%'}, {grant_option: true}]}
    watches: {mysql_grants.present: [{grant: 'replication client, process'}, {database: '*.*'}, {user: deploy}]}
    counted:
      mysql_query.run:
        - {database: shop_db}
        - {query: "UPDATE items SET name = 'tea' WHERE id = 1"}
        - {output: /srv/counted}
        - {overwrite: false}
  states/second.sls: |
    shop_db: {mysql_database.present: [{character_set: latin1}, {collate: latin1_bin}]}
    app: {mysql_user.present: [{password: another}]}
    no inserts: {mysql_grants.absent: [{grant: insert}, {database: shop_db.*}, {user: app}]}
    nothing: {mysql_user.present: []}
  states/gone.sls: |
    plain: mysql_database.absent
    hashed: {mysql_user.absent: [{host: '10.%'}]}
    never: mysql_user.absent
  states/functions.sls: |
    {% set arguments = {
      'db_create': ['name', 'character_set'], 'alter_db': ['name', 'character_set', 'collate'], 'db': ['name', 'table'],
      'user': ['user', 'host', 'password'], 'verify': ['user', 'password'], 'grant': ['grant', 'database', 'user', 'host'],
      'plugin': ['name', 'soname'],
    } %}
    {% for call in [
      ['mysql.db_create', 'made', 'latin1'], ['mysql.db_create', 'made'], ['mysql.db_get', 'made'], ['mysql.alter_db', 'made', 'ascii', 'ascii_bin'],
      ['mysql.db_exists', 'made'], ['mysql.db_list'], ['mysql.db_remove', 'made'], ['mysql.db_remove', 'made'], ['mysql.db_get', 'made'],
      ['mysql.db_tables', 'shop_db'], ['mysql.db_tables', 'made'], ['mysql.db_check', 'shop_db'], ['mysql.db_repair', 'shop_db', 'items'],
      ['mysql.db_optimize', 'shop_db'],
      ['mysql.user_create', 'ann', '%', 'one'], ['mysql.user_create', 'ann', '%', 'one'], ['mysql.user_exists', 'ann', '%', 'one'],
      ['mysql.user_chpass', 'ann', '%', 'two'], ['mysql.user_exists', 'ann', '%', 'one'], ['mysql.user_exists', 'ann'],
      ['mysql.verify_login', 'ann', 'two'], ['mysql.verify_login', 'ann', 'one'], ['mysql.user_list'],
      ['mysql.grant_add', 'select, drop', 'shop_db.items', 'ann', '%'], ['mysql.grant_exists', 'drop', 'shop_db.items', 'ann', '%'],
      ['mysql.grant_revoke', 'drop', 'shop_db.items', 'ann', '%'], ['mysql.grant_exists', 'drop', 'shop_db.items', 'ann', '%'],
      ['mysql.user_grants', 'ann', '%'], ['mysql.user_remove', 'ann', '%'], ['mysql.user_grants', 'ann', '%'], ['mysql.user_info', 'ann'],
      ['mysql.plugin_add', 'ed25519', 'auth_ed25519.so'], ['mysql.plugin_status', 'ed25519'], ['mysql.plugin_remove', 'ed25519'],
      ['mysql.plugin_status', 'ed25519'], ['mysql.get_master_status'], ['mysql.get_slave_status'], ['mysql.slave_lag'],
    ] %}
    {% set function = call[0].split('.')[1] %}
    {% set names = arguments.get(function) or arguments.get(function.split('_')[0]) %}
    {{ loop.index }} {{ function }}:
      module.run:
        - {{ call[0] }}: [{% for value in call[1:] %}{{ {names[loop.index0]: value} | json }}, {% endfor %}]
    {% endfor %}
  states/meaning.sls: |
    old: {mysql_database.present: [{character_set: UTF8}, {collate: utf8_bin}]}
    shop_d_: mysql_database.present
    OLD: mysql_database.present
    "o'd`d\\ é": {mysql_user.present: [{host: Example.COM}, {password: 12345}, {allow_passwordless: true}]}
    {% for grant in [
      {'grant': 'usage', 'database': 'old.*', 'ssl_option': [{'SSL': true}, {'SUBJECT': '/CN=a'}]},
      {'grant': 'ALL PRIVILEGES', 'database': 'old.*'},
      {'grant': 'select', 'database': 'old.*', 'grant_option': true},
      {'grant': 'update(Name,id)', 'database': 'shop_db.items'},
      {'grant': 'replica monitor, binlog monitor', 'database': '*.*'},
      {'grant': 'select', 'database': '`shop\\_%`.*', 'escape': false},
    ] %}
    grant {{ loop.index }}:
      mysql_grants.present:
        - {user: "o'd`d\\ é"}
        - {host: Example.COM}
        {%- for key, value in grant.items() %}
        - {{ {key: value} | json }}
        {%- endfor %}
    {% endfor %}
steps:
  - {run: host1 state.single mysql_database.present early test=True, contains: ['"result": null', install the client]}
  - host: |
      echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list
      apt-get update -qq && DEBIAN_FRONTEND=noninteractive apt-get install -yqq mariadb-server
    exit: 0
  - {shell: cp states/schema.sql /run/lab/hosts/host1/root/srv/, exit: 0}
  - run: host1 state.apply first
  - run: host1 state.apply first
  - host: mariadb -Ne "SHOW GRANTS FOR app@localhost; SHOW GRANTS FOR hashed@'10.%'; SHOW GRANTS FOR deploy@localhost"
  - run: host1 state.apply second test=True
  - run: host1 state.apply second
  - run: host1 state.apply functions
  - run: host1 state.apply gone test=True
  - run: host1 state.apply gone
  - {run: host1 mysql.query shop_db "UPDATE items SET name = 'Tea' WHERE id = 1" connection_unix_socket=/run/mysqld/mysqld.sock,
     ignore: [query time]}

  - run: host1 mysql.query shop_db "SELECT id, name, 'NULL' AS t, '<a>\n&' AS t FROM items"
    ignore: [query time]
    expect:
      host1: {columns: [id, name, t, t], results: [['1', Tea, 'NULL', "<a>\n&"], ['2', null, 'NULL', "<a>\n&"]], rows returned: 2}
  - run: host1 mysql.file_query old salt://script.sql
    files: {states/script.sql: "\uFEFFCREATE TABLE t (n INT);\r\nDELIMITER //\r\nINSERT t VALUES (1), (2)//\r\nSELECT SUM(n) s FROM t"}
    contains: ["Unknown database 'old'"]
    exit: nonzero
  - {run: host1 state.apply meaning, contains: [has been added], lacks: [already present with, '12345']}
  - {run: host1 state.apply meaning test=True, contains: [already present], lacks: ['"result": null']}
  - host: mariadb -Nre "SELECT User, ssl_type FROM mysql.user WHERE Host = 'example.com' AND Password = PASSWORD('12345')"
    expect: ["o'd`d\\ é\tSPECIFIED"]
  - run: host1 mysql.file_query old salt://script.sql
    ignore: [query time]
    expect: {host1: {columns: [[s]], results: [[['3']]], rows affected: 2, rows returned: 1}}
  # One privilege goes out of ALL, and out of a grant that was made by hand with no backslash.
  - {host: mariadb -e 'GRANT ALL ON shop_db.* TO open@localhost', exit: 0}
  - {run: "host1 state.single mysql_grants.absent x grant=drop,file database=old.* user=open", contains: [is not present]}
  - {run: "host1 state.single mysql_grants.absent x grant=drop database=shop_db.* user=open", contains: [has been revoked]}
  - {host: mariadb -Ne 'SHOW GRANTS FOR open@localhost', contains: ['CREATE, REFERENCES']}
  - run: host1 state.single mysql_grants.present x grant=delete database=shop_db.* user=app revoke_first=True
    contains: [has been added]
  - {host: mariadb -Ne 'SHOW GRANTS FOR app@localhost', contains: [GRANT DELETE ON], lacks: [SELECT]}
  - {run: host1 state.single mysql_grants.present x grant=selekt database=old.* user=app, exit: nonzero, contains: [MySQL Error 1064]}
  - {run: host1 state.single mysql_grants.present x grant=select database=old.* user=typo, exit: nonzero, contains: [no user typo]}
  - {run: host1 state.single mysql_database.absent mysql, exit: nonzero, contains: [never removed]}
  - run: host1 state.single mysql_query.run x database=old query="CREATE USER x IDENTIFIED BYE 'hunter2'"
    exit: nonzero
    contains: [MySQL Error 1064]
    lacks: [hunter2]
  - run: host1 state.single mysql_query.run x database=old query='SELECT 7 AS n' output=grain grain=sql key=seven
    contains: ['Output into grain: sql:seven']
  - {run: 'host1 grains.get sql:seven:results', expect: {host1: [{n: '7'}]}}
  - {run: host1 mysql.version, contains: [MariaDB]}
  - {run: host1 mysql.status, contains: ['"Uptime"']}
  - {run: host1 mysql.showvariables, contains: [STRICT_TRANS_TABLES]}
  - {run: host1 mysql.showglobal, contains: ['"Variable_name": "port"']}
  - {run: host1 mysql.processlist, contains: [SHOW FULL PROCESSLIST]}
  - {run: host1 mysql.plugins_list, contains: ['"name": "InnoDB"']}
  - {run: host1 mysql.user_info app, contains: ['"max_questions": 0']}
  # A write lasts where the server does not commit by itself, and a query goes whole.
  - host: >-
      mariadb old -e "SET GLOBAL autocommit = 0; CREATE USER hand REQUIRE SUBJECT '/CN=a';
      GRANT SELECT (name) ON shop_db.items TO hand; GRANT SELECT, UPDATE ON shop_db.* TO hand; GRANT DROP ON \`o%\`.* TO hand"
    exit: 0
  - {run: "host1 mysql.query old 'INSERT t VALUES (77); INSERT t VALUES (78);'", contains: ['"rows affected": 2']}
  - {run: "host1 mysql.query old 'SELECT 1; SELEKT 2'", exit: nonzero, contains: [MySQL Error 1064]}
  - {run: "host1 mysql.query old 'CREATE PROCEDURE p() BEGIN SELECT 1; SELECT /* kept */ 2; END'", contains: [rows affected]}
  - {host: "mariadb old -Ne 'SELECT MAX(n) FROM t; SHOW CREATE PROCEDURE p'", contains: ['78', /* kept */]}
  # A grant loosens no requirement, and hides no privilege.
  - run: "host1 state.single mysql_grants.present x grant=delete database=shop_db.* user=hand host=% ssl_option='[{SSL: true}]'"
    contains: [has been added]
  - {run: host1 state.single mysql_grants.absent x grant=select database=shop_db.items user=hand host=%, contains: [been revoked]}
  - {run: "host1 state.single mysql_grants.absent x grant=drop 'database=`o%%`.*' escape=False user=hand host=%", contains: [been revoked]}
  - host: mariadb -Nre 'SHOW GRANTS FOR hand'
    contains: [REQUIRE SUBJECT, 'SELECT, UPDATE, DELETE ON `shop\_db`']
    lacks: [items, DROP]
  # Root sets its own password, and is then let in by that.
  - {run: &root "host1 state.single mysql_user.present root password='a \"b\" \\ #c'", contains: [has been changed]}
  - {run: *root, contains: [with the desired password]}
  - {run: host1 mysql.db_list connection_pass=hunter2, exit: nonzero, contains: [Access denied], lacks: [hunter2]}
  - {host: "printf '[mysql]\\nforce\\n[app]\\r\\nuser = app\\r\\npassword = another' >'/srv/my app.cnf'", exit: 0}
  - run: host1 mysql.db_exists shop_db connection_default_file='/srv/my app.cnf' connection_default_group=app
    expect: {host1: true}

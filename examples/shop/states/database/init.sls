mariadb-server: pkg.installed

/etc/mysql/mariadb.conf.d/90-shop.cnf:
  file.managed:
    - contents: ['[mysqld]', 'bind-address = {{ pillar.shop.database }}', skip-name-resolve]
    - require: [mariadb-server]

mariadb:
  service.running:
    - enable: true
    - watch: [/etc/mysql/mariadb.conf.d/90-shop.cnf]

shop:
  mysql_database.present:
    - character_set: utf8mb4
    - require: [mariadb]

tables:
  mysql_query.run_file:
    - database: shop
    - query_file: salt://database/tables.sql
    - onchanges: [shop]

{% for address in pillar.shop.apps %}
shop from {{ address }}:
  mysql_user.present:
    - name: shop
    - host: {{ address }}
    - password: {{ pillar.database_password | json }}
    - require: [mariadb]
  mysql_grants.present:
    - grant: select
    - database: shop.*
    - user: shop
    - host: {{ address }}
    - require: [{mysql_user: shop from {{ address }}}]
{% endfor %}

packages:
  pkg.installed:
    - pkgs: [apache2, mariadb-client]

/srv/shop/page:
  file.managed:
    - source: salt://app/page.jinja
    - template: jinja
    - mode: '0755'
    - makedirs: true

/etc/shop.cnf:
  file.managed:
    - contents:
      - '[client]'
      - host = {{ pillar.shop.database }}
      - user = shop
      - {{ ('password = ' ~ pillar.database_password | json) | json }}
    - group: www-data
    - mode: '0640'
    - show_changes: false

/etc/apache2/sites-available/shop.conf:
  apache.configfile:
    - config:
      - VirtualHost:
          this: '*:80'
          ScriptAlias: / /srv/shop/page/
          Directory:
            this: /srv/shop
            Require: all granted
    - require: [packages]

cgid:
  apache_module.enabled:
    - require: [packages]

shop:
  apache_site.enabled:
    - require: [/etc/apache2/sites-available/shop.conf]

000-default:
  apache_site.disabled:
    - require: [packages]

apache2:
  service.running:
    - enable: true
    - watch: [/etc/apache2/sites-available/shop.conf, cgid, shop, 000-default]

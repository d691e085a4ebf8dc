setup: mkdir -p /run/lock; apt-get install -yqq apache2; printf 'old:x\nkept:y\n' >/srv/gone
rows:
  - {state: apache_module.enabled, args: {name: ssl}, drift: a2dismod ssl socache_shmcb, verify: apache2ctl -M | grep ssl_module}
  - {state: apache_module.disabled, args: {name: reqtimeout}, drift: a2enmod reqtimeout}
  - {state: apache_site.enabled, args: {name: shop}, setup: touch /etc/apache2/sites-available/shop.conf, drift: a2dissite shop}
  - {state: apache_site.disabled, args: {name: default}, drift: a2ensite 000-default, verify: test ! -e /etc/apache2/sites-enabled/000-default.conf}
  - {state: apache_conf.enabled, args: {name: charset}, setup: &charset a2disconf charset, drift: *charset}
  - {state: apache_conf.disabled, args: {name: security}, drift: a2enconf security}
  - state: apache.configfile
    args: {name: /srv/ports.conf, config: [{Listen: 81}]}
    drift: echo Listen 82 >/srv/ports.conf
    verify: grep -x 'Listen 81' /srv/ports.conf
  - state: webutil.user_exists
    args: {name: ann, password: secret, htpasswd_file: /srv/users, update: true}
    drift: htpasswd -b /srv/users ann other
    verify: htpasswd -bv /srv/users ann secret
  - state: webutil.user_absent
    args: {name: old, htpasswd_file: /srv/gone}
    drift: echo old:z >>/srv/gone
    verify: test "$(cat /srv/gone)" = kept:y

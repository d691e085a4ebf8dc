/etc/pki/shop/web.key:
  x509.private_key_managed:
    - algo: ec
    - makedirs: true

/etc/pki/shop/web.crt:
  x509.certificate_managed:
    - ca_server: ca
    - signing_policy: web
    - private_key: /etc/pki/shop/web.key
    - days_remaining: 30
    - require: [/etc/pki/shop/web.key]

/etc/nginx/sites-available/default:
  file.managed:
    - source: salt://balancer/site.conf.jinja
    - template: jinja
    - require: [{pkg: nginx}]

nginx:
  pkg.installed: []
  service.running:
    - enable: true
    - reload: true
    - watch:
      - x509: /etc/pki/shop/web.crt
      - file: /etc/nginx/sites-available/default

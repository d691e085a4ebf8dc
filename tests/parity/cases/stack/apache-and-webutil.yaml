about: Apache's modules, sites, snippets, files of directives and passwords, as the running server shows them.
salt: >-
  Salt drops numbers and booleans from a file of directives, merges sections, takes a link that leads nowhere for enabled,
  enables cgi on every run, and cannot read mod_status.
files:
  pillar/top.sls: "base: {'*': [status]}"
  pillar/status.sls: "apache.server-status: {other: {url: 'http://127.0.0.1/index.html'}}"
  states/web.sls: |
    proxy_http: apache_module.enabled
    userdir: apache_module.disabled
    filter module: {apache_module.enabled: [{name: filter}]}
    reqtimeout: apache_module.disabled
    /etc/apache2/sites-available/shop.conf:
      apache.configfile:
        - config:
          - Define: SHOP yes
          - VirtualHost:
              this: '*:80'
              ServerName: [shop.test]
              ServerAlias: [www.shop.test, café.shop.test]
              DocumentRoot: /var/www/html
              Directory:
                - this: /var/www/html
                - AuthType: Basic
                - AuthName: shop
                - AuthUserFile: '"/srv/pass words"'
                - Require: valid-user
    shop: apache_site.enabled
    default-ssl: apache_site.disabled
    charset: apache_conf.disabled
    security.conf: apache_conf.enabled
    ann:
      webutil.user_exists: [{password: "it's -n é"}, {htpasswd_file: /srv/pass words}, {options: B}, {update: true}]
    bob:
      webutil.user_exists: [{password: first}, {htpasswd_file: /srv/pass words}]
  states/later.sls: |
    ann:
      webutil.user_exists: [{password: second}, {htpasswd_file: /srv/pass words}, {update: true}]
    bob:
      webutil.user_absent: [{htpasswd_file: /srv/pass words}]
    charset: apache_conf.enabled
    default: apache_site.enabled
    proxy: apache_module.disabled
    no-such-module: apache_module.enabled
  states/calls.sls: |
    {% for function, arguments in [
      ('apache.a2enmod', ['headers']), ('apache.check_mod_enabled', ['headers.load']), ('apache.a2dismod', ['headers']),
      ('apache.a2ensite', ['default-ssl']), ('apache.a2dissite', ['default-ssl']), ('apache.check_site_enabled', ['shop']),
      ('apache.a2disconf', ['security']), ('apache.a2enconf', ['security']), ('apache.check_conf_enabled', ['security']),
      ('apache.modules', []), ('apache.servermods', []), ('apache.vhosts', []), ('apache.signal', [{'signal': 'configtest'}]),
      ('apache.useradd', ['/srv/other', 'cy', 'one']), ('webutil.useradd', ['/srv/other', 'cy', 'two', {'opts': 's'}]),
      ('webutil.verify', ['/srv/other', 'cy', 'two']), ('webutil.userdel', ['/srv/other', 'nobody']),
      ('apache.userdel', ['/srv/other', 'cy']), ('apache.config', ['/srv/ports.conf', [{'Listen': ['80', '81']}]]),
    ] %}
    call {{ loop.index }}:
      module.run: [{'{{ function }}': {{ arguments | json }}}]
    {% endfor %}
  states/beyond.sls: |
    /srv/typed.conf:
      apache.configfile:
        - config:
          - Listen: 8080
          - RewriteEngine: On
          - Directory: [{this: /a, Require: all denied}, {this: /b, Require: all granted}]
    cgi: apache_module.enabled
    a.n:
      webutil.user_exists: [{password: plain}, {htpasswd_file: /srv/crlf}, {options: p}, {update: true}]
    new:
      webutil.user_exists: [{password: x}, {htpasswd_file: /srv/owned}, {runas: deploy}]
steps:
  # Debian's tools are in saltext.apache, and the webutil states were last in Salt 3006.
  - shell: |
      [[ $PROGRAM != *salt-ssh ]] || cp -r "${LAB_CACHE:-/var/cache/brine-lab}"/web-modules/_* states
  - host: |
      mkdir -p /run/lock; apt-get install -yqq apache2 >/dev/null 2>&1
      echo 'ServerName localhost' >>/etc/apache2/apache2.conf
  - run: host1 state.apply web test=True
  - run: host1 state.apply web
  - run: host1 state.apply web
  - run: host1 apache.signal start
  - host: |
      for login in "ann:it's -n é" ann:wrong bob:first; do
        curl -so /dev/null -w '%{http_code}\n' --retry 5 --retry-connrefused -u "$login" -H 'Host: shop.test' 127.0.0.1
      done
      cat /etc/apache2/sites-enabled/shop.conf; ls /etc/apache2/*-enabled; stat -c '%a %U' /srv/pass*
  - run: host1 state.apply later
  - run: host1 state.apply calls
  - host: cut -d$ -f1,2 /srv/pass*; cat /srv/other /srv/ports.conf
  - run: host1 apache.version
    contains: [Apache/2.4.]
  - run: host1 apache.fullversion
    contains: ['"server_mpm": "event"', '"APR_HAS_SENDFILE"']
  - run: host1 apache.directives
    contains: ['"DocumentRoot (core.c)": "Root directory of the document tree\nAllowed in']
  - run: host1 apache.server_status
    contains: ['"ServerMPM": "event"', '"W": 1']
  - run: host1 apache.server_status other
    contains: [not that of mod_status]
    exit: nonzero
  - run: host1 apache.a2enmod nothing
    contains: [Mod nothing Not found]
    exit: nonzero
  - host: printf 'ann:x\r\nbob:y' >/srv/crlf; ln -s ../sites-available/gone.conf /etc/apache2/sites-enabled
  - run: host1 state.apply beyond
    contains: [Adding password for user a.n]
  - run: host1 state.apply beyond
    contains: [cgi already enabled]
    lacks: ['"new":', Adding, Updating]
  - host: cat /srv/typed.conf; tr '\r' '~' </srv/crlf; stat -c %U /srv/owned
    expect: [Listen 8080, RewriteEngine On, <Directory /a>, Require all denied, </Directory>, '', <Directory /b>,
      Require all granted, </Directory>, '', '', 'ann:x~', 'bob:y~', 'a.n:plain~', deploy]
  - run: host1 state.single apache_site.enabled gone
    contains: [/etc/apache2/sites-available/gone.conf does not exist]
    exit: nonzero
  - run: host1 webutil.useradd /srv/crlf eve secret c
    contains: ["'c' is no option of htpasswd that chooses a hash"]
    exit: nonzero
  - host: |
      printf '#!/bin/sh\necho "$@" >>/srv/argv\nexec /usr/bin/htpasswd "$@"\n' >/usr/local/bin/htpasswd
      chmod +x /usr/local/bin/htpasswd
  - run: host1 state.single webutil.user_exists ann password=third htpasswd_file=/srv/crlf update=True
    contains: [Updating password for user ann]
  - host: cat /srv/argv
    expect: [-iv -- /srv/crlf ann, -in -- ann]

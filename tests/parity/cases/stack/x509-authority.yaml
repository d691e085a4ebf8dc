about: Hosts have their certificates signed by another host, under its policies, and no private key travels.
salt: Under salt-ssh a state cannot reach a ca_server.
lab: --hosts 3 --no-python
files:
  conf/master: |
    file_roots: {base: [/run/lab/project/states]}
    pillar_roots: {base: [/run/lab/project/pillar]}
    peer:
      'host[123]': [{host1: [x509\.sign_remote_certificate]}]
  pillar/top.sls: 'base: {host1: [policies]}'
  pillar/policies.sls: |
    x509_signing_policies:
      web:
        - minions: 'host[12]'
        - signing_private_key: /srv/pki/ca.key
        - signing_private_key_passphrase: ca-secret
        - signing_cert: /srv/pki/ca.crt
        - O: Shop
        - basicConstraints: critical, CA:false
        - days_valid: 200
        - copypath: /srv/pki
        - prepend_cn: true
  states/ca.sls: |
    /srv/pki/ca.key: {x509.private_key_managed: [{algo: ec}, {makedirs: true}, {passphrase: ca-secret}]}
    /srv/pki/ca.crt:
      x509.certificate_managed:
        - {signing_private_key: /srv/pki/ca.key}
        - {signing_private_key_passphrase: ca-secret}
        - {CN: Shop CA}
        - {basicConstraints: 'critical, CA:true'}
  states/web.sls: |
    /srv/web.key: {x509.private_key_managed: [{algo: ec}]}
    /srv/web.crt:
      x509.certificate_managed:
        - ca_server: {{ pillar.get('server', 'host1') }}
        - signing_policy: {{ pillar.get('policy', 'web') }}
        - private_key: /srv/web.key
        - CN: ../{{ grains.id }}
        - O: Mine
        - basicConstraints: CA:true
        - not_after: '2090-01-01 00:00:00'
        - subjectAltName: DNS:bücher.example
  states/wrapped.sls: |
    {{ salt['x509.certificate_managed_wrapper']('/srv/w.crt', ca_server='host1', signing_policy='web',
         private_key_managed={'name': '/srv/w.key', 'algo': 'ed25519', 'new': pillar.get('new', true)},
         certificate_managed={'CN': 'wrapped', 'days_remaining': pillar.get('days', 7)}, test=opts.get('test')) | yaml(false) }}
  states/forged.sls: |
    forged:
      module.run:
        - publish.publish:
          - tgt: host1
          - fun: x509.sign_remote_certificate
          - arg: [{__kwarg__: true, __pub_id: host2, signing_policy: web, kwargs: {{ pillar.get('asked', {}) | json }}}]
steps:
  # A dry run of a site that has no authority yet.
  - {run: host2 state.apply web test=True, contains: ['"result": null', /srv/pki/ca.crt does not exist], lacks: ['"result": false']}
  - {run: host1 state.apply ca, lacks: [ca-secret]}
  - {run: host2 state.apply web test=True, contains: [/srv/web.key does not exist], lacks: ['"result": false']}
  - {host: ls /srv/pki, expect: [ca.crt, ca.key]}
  # The authority signs for itself too, in the middle of its own run.
  - {run: "host[12] state.apply web", contains: [The certificate has been created], lacks: [ca-secret]}
  - {run: "host[12] state.apply web", lacks: [created]}
  - shell: |
      cd /run/lab/hosts; crt=host2/root/srv/web.crt
      openssl verify -CAfile host1/root/srv/pki/ca.crt $crt; openssl x509 -in $crt -noout -subject -ext basicConstraints,subjectAltName
      openssl x509 -in $crt -noout -checkend $((201 * 86400)) || true; LC_ALL=C ls -A host1/root/srv/pki | sed 's/-[0-9a-f]*.crt//'
    expect:
      - 'host2/root/srv/web.crt: OK'
      - subject=O = Shop, CN = ../host2
      - 'X509v3 Basic Constraints: critical'
      - '    CA:FALSE'
      - 'X509v3 Subject Alternative Name: '
      - '    DNS:xn--bcher-kva.example'
      - Certificate will expire
      - .._host1
      - .._host2
      - ca.crt
      - ca.key
  - {run: host2 x509.get_signing_policy web host1, contains: [BEGIN CERTIFICATE, '"days_valid": 200'], lacks: [ca-secret, ca.key]}
  - {run: host3 state.apply web, exit: 20, contains: ["'host3' is not among the minions of 'web'"]}
  - {run: host3 state.apply forged, contains: ["'host3' is not among the minions of 'web'"]}
  - {run: "host1 x509.sign_remote_certificate web '{}'", contains: [could not be identified]}
  - run: "host2 state.apply forged pillar='{asked: {copypath: /etc}}'"
    contains: ["another host may not choose 'copypath'"]
  - run: "host2 state.apply forged pillar='{asked: {public_key: /srv/web.key}}'"
    contains: [public_key must be given in PEM or DER]
  - {run: "host2 state.apply web pillar='{policy: wbe}' test=True", exit: 20, contains: ["there is no signing policy 'wbe'"]}
  - {run: "host2 state.apply web pillar='{server: host3}'", exit: 20, contains: ["may not publish x509.sign_remote_certificate to 'host3'"]}
  - {run: "host2 state.apply web pillar='{server: nobody}'", exit: 20, contains: ["the ca_server 'nobody' is not in the roster"]}
  # salt-ssh's wrapper. Its key is renewed with the certificate, and only then.
  - {run: host2 state.apply wrapped, contains: ['x509_|-/srv/w.key_key_|', 'x509_|-/srv/w.crt_crt_|', The certificate has been created]}
  - {run: host2 state.apply wrapped, lacks: [created]}
  - {run: "host2 state.apply wrapped pillar='{days: 300}'", contains: [The private key has been recreated, The certificate has been recreated]}
  - {host: chmod 644 /srv/w.key, number: 2, expect: []}
  - {run: host2 state.apply wrapped, contains: ['"mode": "0400"'], lacks: [created]}
  - {host: openssl genpkey -algorithm ed448 >/srv/w.key, number: 2, expect: []}
  - {run: "host2 state.apply wrapped pillar='{new: false}'", contains: [The certificate has been recreated], lacks: [key has been]}
  - {run: host2 x509.verify_private_key /srv/w.key /srv/w.crt, expect: {host2: true}}
  # A new authority has its certificates replaced.
  - {host: rm /srv/pki/ca.key, expect: []}
  - {run: host1 state.apply ca, contains: ['"private_key": true']}
  - {run: host2 state.apply web, contains: ['"signing_private_key": true']}

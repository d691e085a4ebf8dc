about: Each x509 function, and every extension in each of its shapes, byte for byte.
salt: salt-ssh prints the PEM entries as Python's b'...', and cannot verify a list that an Edwards curve signed.
files:
  states/make.sls: |
    {% set ca = {'signing_private_key': '/srv/ca.key', 'signing_cert': '/srv/ca.crt'} %}
    {% set fixed = {'serial_number': 'DE:AD:BE:EF', 'not_before': '2020-01-02 03:04:05', 'not_after': '2060-01-02 03:04:05'} %}
    {% load_yaml as shapes %}
    lines:
      subject: CN=a\+b+OU=longer,DC=example,O=Ünï,C=US
      basicConstraints: critical, CA:TRUE, pathlen:3
      keyUsage: critical, digitalSignature, keyAgreement, decipherOnly
      extendedKeyUsage: serverAuth, clientAuth, 1.2.3.400000
      subjectKeyIdentifier: 01:02:ff
      authorityKeyIdentifier: keyid:always, issuer:always
      issuerAltName: DNS:ca.example
      authorityInfoAccess: OCSP;URI:http://ocsp.example/, caIssuers;URI:http://example/ca.crt
      subjectAltName: critical, DNS:*.example.org, IP:2001:db8::1, email:me@example.org, RID:1.2.3, URI:https://example/a
      crlDistributionPoints: URI:http://example/a.crl, URI:http://example/b.crl
      certificatePolicies: critical, 1.2.4.5, 2.5.29.32.0
      policyConstraints: requireExplicitPolicy:3, inhibitPolicyMapping:200
      inhibitAnyPolicy: critical, 2
      nameConstraints: critical, permitted;IP:192.168.0.0/255.255.0.0, excluded;email:.example
      noCheck: true
      tlsfeature: status_request, status_request_v2
    data:
      C: US
      MAIL: me@example.org
      SERIALNUMBER: '12'
      GN: Ann
      digest: sha512
      basicConstraints: {ca: false, critical: true}
      keyUsage: [keyEncipherment]
      extendedKeyUsage: [critical, codeSigning]
      authorityInfoAccess: [{OCSP: 'URI:http://ocsp.example/'}]
      subjectAltName: [{dns: a.example}, 'dirName:CN=b,C=US', {dirName: {CN: c}}, 'IP:192.0.2.1']
      crlDistributionPoints:
        - {fullname: ['URI:http://example/a.crl'], reasons: [keyCompromise, aACompromise], crlissuer: 'DNS:ca.example'}
        - {relativename: OU=lists}
      certificatePolicies:
        1.2.4.5: ['https://example/cps', {organization: Org, noticeNumbers: [1, 2], text: Read this}]
      policyConstraints: {inhibitPolicyMapping: 0}
      inhibitAnyPolicy: 0
      nameConstraints: {permitted: ['DNS:.example', 'IP:2001:db8::/32'], excluded: ['DNS:no.example']}
      tlsfeature: [status_request]
    {% endload %}
    {% for name, arguments in shapes.items() %}
    {{ name }}:
      module.run:
        - x509.create_certificate: [{{ dict(ca, path='/srv/' ~ name ~ '.crt', private_key='/srv/leaf.key', **dict(fixed, **arguments)) | json }}]
    {% endfor %}
    list:
      module.run:
        - x509.create_crl:
          - signing_private_key: /srv/ca.key
          - signing_cert: /srv/ca.crt
          - path: /srv/ca.crl
          - revoked:
            - serial_number: 255
              revocation_date: '2021-01-01 00:00:00'
              extensions: {CRLReason: 'critical, superseded', invalidityDate: '2020-06-01 12:00:00'}
            - {serial_number: 7, not_after: '2001-01-01 00:00:00'}
          - extensions:
              cRLNumber: 300
              deltaCRLIndicator: critical, 299
              freshestCRL: URI:http://example/delta.crl
              issuingDistributionPoint: {critical: true, fullname: 'URI:http://example/a.crl', onlysomereasons: [superseded], indirectCRL: true}
steps:
  - host: |
      echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list
      { apt-get update -qq && apt-get install -yqq python3-cryptography; } >/dev/null 2>&1
      # Keys from fixed seeds, whose signatures are always the same.
      seeded() { { echo MC4CAQAwBQYDK2VwBCIEIA== | base64 -d; printf %032d "$1"; } | openssl pkey -inform DER; }
      cd /srv; seeded 1 >ca.key; seeded 2 >leaf.key
  - run: host1 x509.create_certificate signing_private_key=/srv/ca.key CN=Authority serial_number=1 not_before="'2020-01-01 00:00:00'" not_after="'2070-01-01 00:00:00'" subjectKeyIdentifier=hash path=/srv/ca.crt
  - run: host1 state.apply make
  - host: cd /srv; stat -c '%a %n' *.crt; cat ca.crt lines.crt data.crt
  - run: host1 x509.read_certificates '/srv/*.crt'
  - run: host1 x509.read_certificate /srv/ca.crt
  - run: host1 x509.read_crl /srv/ca.crl
    ignore: [last_update, next_update]
  - {run: host1 x509.verify_crl /srv/ca.crl /srv/ca.crt, expect: {host1: true}}
  - {run: host1 x509.verify_crl /srv/ca.crl /srv/data.crt, expect: {host1: false}}
  - run: host1 x509.verify_signature /srv/data.crt /srv/ca.crt
  - run: host1 x509.verify_signature /srv/data.crt
  - run: host1 x509.verify_private_key /srv/leaf.key /srv/data.crt
  - run: host1 x509.create_csr /srv/leaf.key CN=leaf subjectAltName=DNS:leaf.example path=/srv/leaf.csr
  - run: host1 x509.read_csr /srv/leaf.csr
  - run: host1 x509.encode_csr /srv/leaf.csr der
  - run: host1 x509.encode_certificate /srv/ca.crt der
  - run: host1 x509.encode_certificate /srv/data.crt append_certs=/srv/ca.crt
  - run: host1 x509.encode_private_key /srv/leaf.key der
  - shell: $PROGRAM host1 x509.encode_crl /srv/ca.crl der --out=newline_values_only | base64 -d | openssl crl -inform DER -noout -issuer
    expect: [issuer=CN = Authority]
  - run: host1 x509.get_public_key /srv/leaf.csr
  - run: host1 x509.create_private_key ec 521 secret der path=/srv/ec.der
  - run: host1 x509.get_private_key_size /srv/ec.der secret
  - run: host1 x509.expires /srv/ca.crt 40000
  - run: host1 x509.expired /srv/ca.crt
  - run: host1 x509.will_expire /srv/ca.crt 10
  - run: host1 x509.get_pem_entry /srv/ca.crt CERTIFICATE
    contains: [MIH5MIGsoAMCAQICAQEwBQYDK2VwMBQxEjAQBgNVBAMMCUF1dGhvcml0eTAgFw0y\nMDAx]
  - run: host1 x509.get_pem_entries '/srv/leaf.*'
    contains: ['"/srv/leaf.csr": "-----BEGIN CERTIFICATE REQUEST-----\nMIG4', '"/srv/leaf.key": "-----BEGIN PRIVATE KEY']
  - run: host1 x509.write_pem /srv/ca.crt /srv/leaf.key overwrite=False pem_type=CERTIFICATE
  - host: cat /srv/leaf.key

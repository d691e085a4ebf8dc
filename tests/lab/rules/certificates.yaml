setup: |
  mkdir /srv/pki; cd /srv/pki
  openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -keyout ca.key -subj /CN=ca -days 900 >ca.crt
rows:
  - state: x509.private_key_managed
    args: {name: /srv/pki/keys/web.key, algo: ec, makedirs: true}
    drift: openssl genpkey -algorithm ed25519 >/srv/pki/keys/web.key
    verify: openssl pkey -in /srv/pki/keys/web.key -noout -text | grep -q P-256
  - state: x509.certificate_managed
    args: {name: /srv/pki/web.crt, signing_private_key: /srv/pki/ca.key, signing_cert: /srv/pki/ca.crt, private_key: /srv/pki/ca.key, CN: web}
    drift: openssl req -x509 -key /srv/pki/ca.key -subj /CN=web -days 1 >/srv/pki/web.crt
    verify: openssl verify -CAfile /srv/pki/ca.crt /srv/pki/web.crt
  - state: x509.csr_managed
    args: {name: /srv/pki/web.csr, private_key: /srv/pki/ca.key, CN: web, encoding: der}
    drift: openssl req -new -key /srv/pki/ca.key -subj /CN=other >/srv/pki/web.csr
    verify: openssl req -inform DER -in /srv/pki/web.csr -noout -subject | grep -q web
  - state: x509.crl_managed
    args: {name: /srv/pki/ca.crl, signing_private_key: /srv/pki/ca.key, signing_cert: /srv/pki/ca.crt, revoked: [{serial_number: 10}]}
    drift: echo >/srv/pki/ca.crl
    verify: "openssl crl -in /srv/pki/ca.crl -noout -text | grep -q 'Serial Number: 0A'"
  - state: x509.pem_managed
    args: {name: /srv/pki/copy.crt, text: /srv/pki/ca.crt}
    drift: echo >>/srv/pki/copy.crt
    verify: cmp /srv/pki/ca.crt /srv/pki/copy.crt

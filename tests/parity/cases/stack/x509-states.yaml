about: An authority, and a key, request, certificate and revocation list under it, are made, left alone and mended.
files:
  states/pki.sls: |
    {% set step = pillar.get('step', 1) %}
    /srv/pki/ca.key:
      x509.private_key_managed: [{algo: ec}, {keysize: 384}, {makedirs: true}, {passphrase: ca-secret}]
    /srv/pki/ca.crt:
      x509.certificate_managed:
        - signing_private_key: /srv/pki/ca.key
        - signing_private_key_passphrase: ca-secret
        - CN: Société CA
        - C: FR
        - days_valid: 3650
        - basicConstraints: critical, CA:true, pathlen:0
        - keyUsage: critical, cRLSign, keyCertSign
        - subjectKeyIdentifier: hash
        - authorityKeyIdentifier: keyid:always,issuer
    /srv/pki/web key.pem:
      x509.private_key_managed:
        - algo: {{ 'rsa' if step < 3 else 'ed25519' }}
        - mode: {{ '0400' if step == 1 else '0440' }}
    /srv/pki/web.csr:
      x509.csr_managed:
        - private_key: /srv/pki/web key.pem
        - CN: web
        - subjectAltName: ['DNS:web.example', 'IP:192.0.2.{{ step }}']
    /srv/pki/web.crt:
      x509.certificate_managed:
        - signing_private_key: /srv/pki/ca.key
        - signing_private_key_passphrase: ca-secret
        - signing_cert: /srv/pki/ca.crt
        - csr: /srv/pki/web.csr
        - subject: CN=web{{ step if step > 2 }},O=Shop\, Inc.
        - serial_number: 4096
        - digest: {{ 'sha256' if step == 1 else 'sha384' }}
        - days_remaining: {{ 30 if step < 4 else 400 }}
        - append_certs: {{ [] if step == 1 else ['/srv/pki/ca.crt'] }}
        {% if step == 1 %}- extendedKeyUsage: serverAuth{% endif %}
    /srv/pki/ca.crl:
      x509.crl_managed:
        - signing_private_key: /srv/pki/ca.key
        - signing_private_key_passphrase: ca-secret
        - signing_cert: /srv/pki/ca.crt
        - extensions: {cRLNumber: auto}
        - revoked:
          - {serial_number: '0A:1B', extensions: {CRLReason: keyCompromise}}
          {% if step > 2 %}- certificate: /srv/pki/web.crt{% endif %}
    /srv/pki/copy.pem:
      x509.pem_managed: [{text: /srv/pki/ca.crt}]
steps:
  - host: |
      echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list
      { apt-get update -qq && apt-get install -yqq python3-cryptography; } >/dev/null 2>&1
  - run: host1 state.apply pki
  - host: &verify |
      cd /srv/pki; stat -c '%a %n' *; openssl verify -CAfile ca.crt web.crt; openssl req -in web.csr -verify -noout 2>&1
      openssl crl -in ca.crl -CAfile ca.crt -noout -crlnumber 2>&1; grep -c BEGIN web.crt
      openssl x509 -in web.crt -noout -subject -issuer -serial -ext subjectAltName,extendedKeyUsage
  - run: host1 state.apply pki
  - run: host1 state.apply pki test=True
  - run: "host1 state.apply pki pillar='{step: 2}'"
  - host: *verify
  - run: "host1 state.apply pki pillar='{step: 3}'"
  - host: *verify
  - host: openssl verify -crl_check -CAfile /srv/pki/ca.crt -CRLfile /srv/pki/ca.crl /srv/pki/web.crt 2>&1 | grep -o 'certificate revoked'
  - run: "host1 state.sls_id /srv/pki/web.crt pki pillar='{step: 4}' test=True"
  - host: echo junk | tee /srv/pki/ca.crl /srv/pki/web.csr /srv/pki/web.crt
  - run: "host1 state.apply pki pillar='{step: 3}'"

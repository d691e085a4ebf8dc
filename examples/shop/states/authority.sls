/etc/pki/shop/ca.key:
  x509.private_key_managed:
    - algo: ec
    - makedirs: true

/etc/pki/shop/ca.crt:
  x509.certificate_managed:
    - signing_private_key: /etc/pki/shop/ca.key
    - CN: The shop's authority
    - basicConstraints: critical, CA:true
    - keyUsage: critical, keyCertSign, cRLSign
    - subjectKeyIdentifier: hash
    - days_valid: 3650
    - require: [/etc/pki/shop/ca.key]

{% import_yaml 'shop.sls' as site %}

# The policy decides all but the key, so the balancer can get a certificate for no other name.
x509_signing_policies:
  web:
    - minions: lb
    - signing_private_key: /etc/pki/shop/ca.key
    - signing_cert: /etc/pki/shop/ca.crt
    - CN: {{ site.shop.domain }}
    - subjectAltName: DNS:{{ site.shop.domain }}
    - basicConstraints: critical, CA:false
    - keyUsage: critical, digitalSignature
    - extendedKeyUsage: serverAuth
    - authorityKeyIdentifier: keyid:always
    - days_valid: 90

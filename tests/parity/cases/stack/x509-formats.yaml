about: Keys and certificates as other programs save them, the encodings, and what is refused.
salt: salt-ssh needs python3-cryptography on the host, and passes over several of these mistakes.
lab: --no-python
files:
  states/packed.sls: |
    {% for encoding in ['der', 'pkcs7_pem', 'pkcs7_der', 'pkcs12'] %}
    /srv/out.{{ encoding }}:
      x509.certificate_managed:
        - {signing_private_key: /srv/old-rsa.key}
        - {signing_private_key_passphrase: pässword}
        - {signing_cert: /srv/pss.crt}
        - {private_key: /srv/crlf.key}
        - {commonName: packed}
        - {encoding: {{ encoding }}}
        - {pkcs12_passphrase: {{ pillar.get('passphrase', 'öpen') }}}
        - {pkcs12_friendlyname: Café €}
        - {append_certs: {{ [] if encoding == 'der' else ['/srv/pss.crt'] }}}
    {% endfor %}
steps:
  - host: |
      cd /srv; exec 2>/dev/null
      openssl genrsa -traditional -aes128 -passout pass:pässword >old-rsa.key
      openssl req -x509 -key old-rsa.key -passin pass:pässword -subj /CN=PSS -sigopt rsa_padding_mode:pss -days 400 >pss.crt
      { printf '\357\273\277A note\r\n'; openssl ecparam -name prime256v1 -genkey | sed 's/$/\r/' | head -c -2; } >crlf.key
      echo 'no key' >note.txt
    expect: []
  - {run: host1 x509.verify_signature /srv/pss.crt, expect: {host1: true}}
  - {run: host1 state.apply packed, contains: [The certificate has been created], lacks: [pässword, öpen]}
  - {run: host1 state.apply packed, lacks: [created]}
  - host: |
      cd /srv; openssl x509 -inform DER -in out.der | openssl verify -CAfile pss.crt
      openssl pkcs7 -inform DER -in out.pkcs7_der -print_certs | grep ^subject; openssl pkcs7 -in out.pkcs7_pem -print_certs | grep -c ^subject
      openssl pkcs12 -in out.pkcs12 -passin pass:öpen -nodes | grep -o 'BEGIN [A-Z ]*'
    expect: ['stdin: OK', subject=CN = packed, subject=CN = PSS, '2', BEGIN CERTIFICATE, BEGIN CERTIFICATE, BEGIN PRIVATE KEY]
  - {run: "host1 state.apply packed pillar='{passphrase: other}'", contains: ['"pkcs12_passphrase": true']}
  - {run: host1 state.single x509.private_key_managed /srv/crlf.key algo=ec, contains: [in the correct state, '"mode": "0400"']}
  # A key that cannot be read is never lost.
  - {run: host1 state.single x509.private_key_managed /srv/old-rsa.key, exit: 20, contains: [The existing file is encrypted]}
  - {run: host1 state.single x509.private_key_managed /srv/old-rsa.key passphrase=wrong, exit: 20, contains: [cannot decrypt]}
  - {run: host1 state.single x509.private_key_managed /srv/note.txt, exit: 20, contains: [does not seem to be a private key]}
  - {run: host1 state.single x509.private_key_managed /srv/note.txt overwrite=True algo=ed448, contains: [has been recreated]}
  - {run: host1 x509.read_certificate /srv/crlf.key, exit: nonzero, contains: [/srv/crlf.key holds no certificate]}
  - {run: host1 x509.read_certificate /srv/none.crt, exit: nonzero, contains: [/srv/none.crt does not exist]}
  - {run: host1 x509.get_public_key 'top secret!', exit: nonzero, contains: [neither a file], lacks: [top secret]}
  - shell: |
      try() { $PROGRAM host1 state.single x509.certificate_managed /srv/self.crt signing_private_key=/srv/crlf.key "$@" --out=json || true; }
      try keyUsage=keyCertSgn; try subjectAltName=web.example; try 'subjectAltName=DNS:a.example b.example'; try C=NO; try 'OU=[x, y]'
      try private_key=/srv/note.txt; try nsComment=hello; try digest=md5; try "not_after='2001-01-01 00:00:00'"
      test -e /run/lab/hosts/host1/root/srv/self.crt || echo nothing was written
      try subjectAltname=DNS:a.example days_valid=30; try "not_after='2090-01-01 00:00:00'"
    contains:
      - "keyUsage: 'keyCertSgn' is unknown"
      - lacks its kind, as in DNS:web.example
      - separate several names with commas
      - put NO in quotes
      - OU must be one value
      - needs a signing_cert
      - 'nsComment: neither Salt nor brine writes it'
      - Invalid value 'md5' for digest
      - before it begins
      - nothing was written
      - the argument 'subjectAltname' is unknown and has no effect
      - so every run renews it
      - '"not_after": "2090-01-01 00:00:00"'
  - {host: openssl genrsa -out /srv/small.key 1024; chmod 400 /srv/small.key, exit: 0}
  - {run: host1 state.single x509.private_key_managed /srv/small.key keysize=1024, contains: [in the correct state]}
  - {run: host1 state.single x509.private_key_managed /srv/no.key keysize=1024 test=True, exit: 20, contains: [must be either 2048]}
  - run: host1 state.single x509.certificate_managed /srv/small.crt signing_private_key=/srv/small.key public_key=/srv/small.key CN=a
    contains: [has been created]
  - {host: mv /usr/bin/openssl /root, expect: []}
  - {run: host1 state.single x509.private_key_managed /srv/crlf.key algo=ec overwrite=True, exit: 20, contains: ["the program 'openssl' does not exist"]}
  - {run: host1 x509.expires /srv/pss.crt, expect: {host1: false}}

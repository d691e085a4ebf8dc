about: Every kind of key file that OpenSSH reads logs in, the usual ones with the built-in client, and a wrong passphrase is named as such.
files:
  make-keys: |
    set -e; umask 077; mkdir usual rare
    openssl genrsa -out rsa 2048; openssl ecparam -genkey -name prime256v1 -out ec
    lock="-passout pass:sesame"
    for cipher in aes128 aes192 aes256 des3; do
      openssl rsa -in rsa -traditional -$cipher $lock -out usual/rsa-pem-$cipher
      openssl ec -in ec -$cipher $lock -out usual/ec-pem-$cipher
      openssl pkcs8 -topk8 -in rsa -v2 $cipher $lock -out usual/rsa-pkcs8-$cipher
    done
    openssl pkcs8 -topk8 -in ec -v2 aes128 -v2prf hmacWithSHA1 $lock -out usual/ec-pkcs8-sha1
    openssl pkcs8 -topk8 -in ec -scrypt $lock -out usual/ec-pkcs8-scrypt
    cp ec usual/ec-with-parameters
    openssl ecparam -genkey -name secp521r1 | openssl pkey -out usual/ec-521-pkcs8
    { printf 'Bag Attributes\n  friendlyName: Ren\351\n'; cat rsa; } >usual/rsa-with-remarks
    sed 's/$/\r/' usual/rsa-pem-aes256 >usual/rsa-pem-crlf
    for cipher in aes128-cbc aes256-gcm@openssh.com chacha20-poly1305@openssh.com; do
      ssh-keygen -q -t ed25519 -a 1 -Z $cipher -N sesame -f usual/openssh-${cipher%@*}
    done
    ssh-keygen -q -t ed25519 -a 1 -Z 3des-cbc -N sesame -f rare/openssh-3des
    ssh-keygen -q -t ed25519 -C "$(printf 'Ren\351')" -N '' -f rare/latin-comment
    ssh-keygen -q -t ed25519 -C "$(printf 'Ren\351')" -a 1 -N sesame -f rare/latin-comment-locked
    ssh-keygen -q -t rsa -b 1024 -N '' -f rare/rsa-1024
    ssh-keygen -q -t rsa -b 1024 -m PEM -N sesame -f rare/rsa-1024-pem
    openssl rsa -in rsa -traditional -camellia256 $lock -out rare/rsa-pem-camellia
    openssl pkcs8 -topk8 -in rsa -v1 PBE-SHA1-3DES $lock -out rare/rsa-pkcs12
    openssl ec -in ec -param_enc explicit -aes128 $lock -out rare/ec-explicit
    rm */*.pub
    for key in usual/* rare/*; do
      ssh-keygen -y -P sesame -f $key >>/run/lab/hosts/host1/root/etc/ssh/lab_keys
      echo "$key: {host: 10.77.0.11, user: root, priv: $PWD/$key}" | sed 's|/|-|' >>roster
    done
  roster: ''
  count: |
    # Prints how many hosts gave each answer.
    $PROGRAM --out=txt "$@" | sed -E 's/^[^ ]* //; s/.*(passphrase) for.*(is wrong).*/\1 \2/' | sort | uniq -c | sed 's/^ *//'
transport: builtin
steps:
  - shell: sh make-keys
    exit: 0
  - shell: sh count --transport builtin --priv-passwd sesame 'usual*' test.ping
    expect: [21 True]
  - shell: sh count --priv-passwd sesame 'rare*' test.ping
    expect: [8 True]
  - shell: sh count --transport openssh --priv-passwd sesame 'usual*' test.ping
    expect: [21 True]
  - shell: sh count --priv-passwd barley 'usual*' test.ping
    expect: [3 True, 18 passphrase is wrong]
  - run: --priv-passwd barley rare-rsa-pem-camellia test.ping
    exit: 20
    contains: [rsa-pem-camellia, passphrase]
    lacks: [barley]

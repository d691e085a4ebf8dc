about: Tokens, AppRole, the environment and a private authority; and each failure by name, with no credential in it.
steps:
  - shell: |
      admin kv put secret/login/open word=plain
      admin kv put secret/login/shut word=hidden
      admin_tls kv put secret/login/open word=tls
      echo 'path "secret/data/login/open" { capabilities = ["read"] }' | admin policy write narrow -
      admin auth enable -path=robots approle
      admin write auth/robots/role/brine token_policies=narrow
      admin write auth/robots/role/brine/role-id role_id=the-role-id
      admin write auth/robots/role/brine/custom-secret-id secret_id=the-secret-id
      admin write auth/robots/role/brief token_policies=default,narrow token_ttl=2
      admin write auth/robots/role/brief/role-id role_id=the-brief-id
      admin write auth/robots/role/brief/custom-secret-id secret_id=the-secret-id
  - run: &read host1 -l debug vault.read_secret secret/login/open word default=usual
    env: VAULT_ADDR=http://127.0.0.1:8200 VAULT_TOKEN=lab-root-token
    expect: {host1: plain}
  - run: *read
    env: BAO_ADDR=https://127.0.0.1:8300 BAO_TOKEN=lab-root-token VAULT_TOKEN=other BAO_CACERT=../vault-ca.pem
    expect: {host1: tls}
  - run: *read
    env: VAULT_ADDR=https://127.0.0.1:8300 VAULT_TOKEN=lab-root-token
    exit: 20
    contains: [UnknownIssuer, 'vault:server:verify']
  - run: *read
    env: VAULT_ADDR=http://127.0.0.1:8200 VAULT_TOKEN=wrong-token
    exit: 20
    contains: [answered 403, permission denied]
    lacks: [wrong-token]
  - run: *read
    env: VAULT_ADDR=http://127.0.0.1:8200/elsewhere VAULT_TOKEN=lab-root-token
    exit: 20
    contains: [answered 307, brine follows no redirect]
  - shell: |
      python3 -c 'import socket, time; kept = socket.create_server(("127.0.0.1", 8400)); time.sleep(60)' &
      trap "kill $!" EXIT
      until ss -Hltn | grep :8400; do sleep 0.1; done
      VAULT_TOKEN=lab-root-token timeout 20 "$PROGRAM" '*' vault.read_secret secret/login/open default=usual
    files: {master.d/vault.conf: "vault: {url: 'http://127.0.0.1:8400', client: {read_timeout: 1}}"}
    exit: 20
    contains: ['cannot reach Vault at http://127.0.0.1:8400: timeout']
  - run: *read
    files:
      master.d/vault.conf: |
        vault:
          url: https://localhost:8300
          verify: ../vault-ca.pem
          auth: {method: token, token: sdb://env/MY_TOKEN}
    env: MY_TOKEN=lab-root-token VAULT_ADDR=http://127.0.0.1:8200
    expect: {host1: tls}
  - run: *read
    files: {master.d/vault.conf: "vault: {server: {url: 'https://127.0.0.1:8300', verify: false}}"}
    env: VAULT_TOKEN=lab-root-token
    expect: {host1: tls}
  - shell: |
      { printf 'vault:\n  url: https://127.0.0.1:8300\n  verify: |\n'; sed 's/^/    /' ../vault-ca.pem; } >master.d/vault.conf
      VAULT_TOKEN=lab-root-token "$PROGRAM" host1 --out=txt vault.read_secret secret/login/open word
    expect: ['host1: tls']
  - run: "'*' vault.read_secret secret/login/open word"
    files:
      master.d/vault.conf: |
        vault:
          auth: {method: approle, approle_mount: robots, role_id: sdb://env/ROLE, secret_id: sdb://env/SECRET}
          server: {url: 'http://127.0.0.1:8200'}
    env: ROLE=the-role-id SECRET=the-secret-id
    expect: {host1: plain, host2: plain}
    reads: {auth/robots/login: 1, secret/data/login/open: 1}
  - run: host1 vault.read_secret secret/login/shut word default=usual
    env: ROLE=the-role-id SECRET=the-secret-id
    exit: 20
    contains: [cannot read secret/login/shut, its policy]
  - run: "'*' -l debug vault.read_secret secret/login/open word"
    env: ROLE=the-role-id SECRET=wrong-secret-id
    exit: 20
    contains: [the AppRole login failed]
    lacks: [wrong-secret-id]
    reads: {auth/robots/login: 1}
  # A run may outlast its token.
  - run: host1 state.show_sls slow
    files:
      states/slow.sls: |
        {{ salt['vault.read_secret']('secret/login/open', 'word') }} {{ salt['cmd.run']('sleep 3') }}: test.nop
        again {{ salt['vault.read_secret']('secret/login/open', 'word', version=1) }}: test.nop
    env: ROLE=the-brief-id SECRET=the-secret-id
    contains: [again plain]
    reads: {auth/robots/login: 2}
  - shell: admin_tls operator seal; rm master.d/vault.conf
  - run: *read
    env: VAULT_ADDR=https://127.0.0.1:8300 VAULT_TOKEN=lab-root-token VAULT_CACERT=../vault-ca.pem
    exit: 20
    contains: [Vault is sealed]

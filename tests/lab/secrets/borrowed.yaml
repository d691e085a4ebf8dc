about: What brine lacks of Vault is borrowed from its extension, whose wrapper keeps the token on the controller.
files:
  master.d/vault.conf: |
    vault:
      auth: {method: token, token: lab-root-token}
      server: {url: 'http://127.0.0.1:8200'}
steps:
  - shell: 'echo "python_packages: [$LAB_CACHE/salt, $LAB_CACHE/extensions]" >master.d/python.conf'
  - {run: host1 vault.write_secret secret/written word=borrowed, contains: ['"version": 1']}
  - {run: host1 vault.read_secret secret/written word, expect: {host1: borrowed}}
  - shell: '"$PROGRAM-run" -c . vault.show_policies host1 --out=json'
    contains: [saltstack/host1]
  - shell: "! grep -rqs lab-root-token /run/lab/hosts/host1/root/root"

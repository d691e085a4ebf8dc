about: A login, sudo, key or gpg secret shows in no argv, log, error or saved file, whether the run succeeds or fails.
files:
  conf/master.d/gpg.conf: 'gpg_keydir: /run/lab/project/gpgkeys'
  roster: |
    good: {host: 10.77.0.11, user: operator1, passwd: lab-password, sudo: true}
    terminal: {host: 10.77.0.11, user: operator1, passwd: lab-password, sudo: true, tty: true}
    bad-login: {host: 10.77.0.11, user: operator1, passwd: PLANTED-login}
    bad-sudo: {host: 10.77.0.11, user: operator1, priv: /run/lab/key, passwd: PLANTED-sudo, sudo: true}
    bad-key: {host: 10.77.0.11, user: root, priv: /run/lab/project/locked, priv_passwd: PLANTED-key}
  pillar/top.sls: "base: {'*': [secret]}"
  states/use.sls: |
    /srv/secret: {file.managed: [{contents_pillar: word}, {show_changes: false}, {mode: '0600'}]}
    /no/such/folder: {file.managed: [{contents: {{ pillar.word }}}, {show_changes: false}]}
    by input: {cmd.run: [{name: 'sleep 0.3; wc -c'}, {stdin: {{ pillar.word }}}, {env: {WORD: {{ pillar.word }}}}]}
    as a user: {cmd.run: [{name: sleep 0.3}, {runas: deploy}, {env: {WORD: {{ pillar.word }}}}]}
    wrong type: {file.directory: [{name: /srv/folder}, {mode: [{{ pillar.word }}]}]}
    account: {user.present: [{name: holder}, {password: {{ pillar.word }}}]}
  states/broken.sls: |
    broken: {test.nop: [{name: {{ pillar.word }}]}
  watch.py: |
    import glob, os
    seen = set()
    while not os.path.exists("stop"):
        for path in glob.glob("/proc/[0-9]*/cmdline"):
            try:
                seen.add(open(path, "rb").read())
            except OSError:
                pass
    open("seen/argv", "wb").write(b"\n".join(seen))
steps:
  - shell: |
      mkdir -m 700 gpgkeys seen; export GNUPGHOME=$PWD/gpgkeys
      ssh-keygen -q -t ed25519 -N other -f locked
      gpg -q --batch --passphrase '' --quick-generate-key pillar@lab.test future-default default never 2>/dev/null
      { echo '#!yaml|gpg'; echo 'word: |'
        printf PLANTED-gpg | gpg -q --batch --armor --trust-model always --encrypt -r pillar@lab.test | sed 's/^/  /'
      } >pillar/secret.sls
      echo old >/run/lab/hosts/host1/root/srv/secret
    exit: 0
  - shell: |
      python3 watch.py &
      for words in 'use test=True' use broken; do
        HOME=$PWD/seen $PROGRAM --no-host-keys -l all --log-file seen/log '*' state.apply $words >>seen/printed 2>&1 || true
      done
      touch stop; wait
      cat /run/lab/hosts/host1/root/srv/secret; grep -ac '^sleep.0.3' seen/argv
      ! grep -rla -e 'PLANTE[D]' -e 'lab-passwor[d]' seen /run/lab/hosts/host1/upper/{root,tmp,var/{tmp,log,cache},home} 2>/dev/null | grep .
    expect: [PLANTED-gpg, '1']

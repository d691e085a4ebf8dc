about: A source, or its list of hashes, is used only with a good signature by the keys that the state names.
salt: salt-ssh needs python-gnupg on the host.
files:
  states/signed.sls: |
    {% set one, two = salt['file.read']('/srv/s/keys').split() %}
    {% set home = {'gnupghome': '/srv/s/home'} %}
    {% set list = {'source_hash': '/srv/s/sums.asc', 'source_hash_sig': true} %}
    {% for name, arguments in {
      'good-detached': dict(home, signature='/srv/s/one.sig'),
      'good-keyring': {'signature': '/srv/s/one.sig', 'keyring': '/srv/s/ring.gpg', 'signed_by_any': [two, one | lower]},
      'good-both': dict(home, signature='/srv/s/both.sig', signed_by_all=[one, two]),
      'good-list': dict(home, **list),
      'bad-content': dict(home, signature='/srv/s/other.sig'),
      'bad-signer': dict(home, signature='/srv/s/one.sig', signed_by_any=two),
      'bad-one-of-two': dict(home, signature='/srv/s/one.sig', signed_by_all=[one, two]),
      'bad-unknown-key': {'signature': '/srv/s/one.sig'},
      'bad-unsigned': dict(home, signature=true),
      'bad-no-signature': dict(home, signed_by_any=one),
      'bad-list': dict(home, source_hash='/srv/s/sums', source_hash_sig=true),
      'bad-line-outside': dict(home, source_hash='/srv/s/padded.asc', source_hash_sig=true),
    }.items() %}
    {% for function, path in [('file.managed', name), ('archive.extracted', name ~ '.d')] %}
    /srv/t/{{ path }}:
      {{ function }}: [{source: /srv/s/app.tar}, {% for key, value in arguments.items() %}{{ {key: value} | json }}, {% endfor %}]
    {% endfor %}
    {% endfor %}
  states/release.sls: |
    /srv/release:
      archive.extracted: [{source: 'http://10.77.0.1:8099/app.tar'}, {skip_verify: true}, {signature: /srv/s/one.sig}, {gnupghome: /srv/s/home}]
steps:
  - host: |
      set -e; mkdir -p /srv/t /srv/s/app; cd /srv/s; mkdir -m 700 home; export GNUPGHOME=/srv/s/home; exec 2>/dev/null
      for name in one two; do gpg --batch --passphrase '' --quick-gen-key $name@lab.test ed25519; done
      gpg -k --with-colons | grep ^fpr | cut -d: -f10 >keys; gpg --export one@ >ring.gpg
      touch app/run; tar cf app.tar app; sha256sum app.tar >sums
      gpg -u one@ -o one.sig -b app.tar; gpg -u one@ -u two@ -o both.sig -b app.tar; gpg -o other.sig -b sums; gpg --clearsign sums
      (cat sums; printf '%064d  app.tar\n' 0 | gpg --clearsign) >padded.asc; gpgconf --kill all
    exit: 0
  - {run: host1 state.apply signed, exit: nonzero, contains: [signature could not be verified]}
  - host: ls /srv/t; test ! -e /root/.gnupg
    expect: [good-both, good-both.d, good-detached, good-detached.d, good-keyring, good-keyring.d, good-list, good-list.d]
  - shell: |
      setsid python3 -m http.server 8099 -b 10.77.0.1 -d /run/lab/hosts/host1/root/srv/s >/dev/null 2>&1 &
      until (: </dev/tcp/10.77.0.1/8099) 2>/dev/null; do sleep 0.1; done
    exit: 0
  - host: |    # An older release is in the cache.
      mkdir -p /var/cache/brine/extrn_files/base/10.77.0.1:8099 /srv/old/app; cd /srv/old
      tar cf /var/cache/brine/extrn_files/base/10.77.0.1:8099/app.tar app
    exit: 0
  - {run: host1 state.apply release test=True, contains: [signature could not be verified]}
  - {run: host1 state.apply release, exit: nonzero, contains: [signature could not be verified]}
  - {run: host1 state.apply release, exit: 0}
  - {host: ls /srv/release/app, expect: [run]}

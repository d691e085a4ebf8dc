about: pkgrepo changes entries that exist, in both of apt's formats, and stores a key; debconf sets answers.
salt: In test mode salt-ssh predicts a change to a stanza that its real run leaves alone.
files:
  states/repos.sls: |
    more components:
      pkgrepo.managed: [{name: 'deb [trusted=yes] file:/srv/a stable main contrib'}, {refresh: false}]
    fewer components:
      pkgrepo.managed: [{name: 'deb [trusted=yes] file:/srv/b stable main'}, {refresh: false}]
    switched off:
      pkgrepo.managed: [{name: 'deb [trusted=yes] file:/srv/c stable main'}, {enabled: false}, {refresh: false}]
    switched on:
      pkgrepo.managed: [{name: 'deb [trusted=yes] file:/srv/d stable main'}, {refresh: false}]
    flat, with a comment:
      pkgrepo.managed:
        - name: deb [trusted=yes] file:/srv/e/ ./
        - humanname: E
        - comments: [for the lab]
        - architectures: amd64
        - file: /etc/apt/sources.list.d/e.list
        - refresh: false
    a stanza:
      pkgrepo.managed:
        - name: deb [arch=amd64 signed-by=/etc/apt/keyrings/f.gpg] file:/srv/f stable main
        - file: /etc/apt/sources.list.d/f.sources
        - key_url: salt://key.asc
        - aptkey: false
        - refresh: false
    one suite of a stanza:
      pkgrepo.managed: [{name: 'deb file:/srv/g updates main'}, {refresh: false}]
    lab-hello:
      debconf.set:
        - data:
            lab-hello/name: {type: string, value: two words}
            lab-hello/on: {type: boolean, value: true}
steps:
  - shell: |
      export GNUPGHOME=$(mktemp -d); gpg -q --batch --passphrase '' --quick-gen-key lab@example.org ed25519; gpg -a --export >states/key.asc
  - host: |
      apt-get install -yqq debconf-utils >/dev/null 2>&1; cd /etc/apt/sources.list.d
      printf '%s [trusted=yes] file:/srv/%s\n' deb 'a stable main' deb 'b stable main contrib' deb 'c stable main' '# deb' 'd stable main' >site.list
      printf 'Types: deb\nURIs: file:/srv/g\nSuites: stable updates\nComponents: main\n' >g.sources
  - run: host1 state.apply repos test=True
    text: true
    contains: ['Succeeded: 8 (unchanged=7, changed=7)']
  - run: host1 state.apply repos
  - host: cd /etc/apt; grep . sources.list.d/*; gpg -q --show-keys keyrings/f.gpg 2>&1 | grep -c lab@; head -c 5 keyrings/f.gpg | grep -c -- ---; debconf-show lab-hello | sort
  - run: host1 state.apply repos

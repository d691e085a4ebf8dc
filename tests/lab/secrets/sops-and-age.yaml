about: Files of sops and age as pillar, with or without a first line, each decrypted once, and never for a host.
files:
  master.d/keys.conf: 'age_identity_file: states/key.txt'
  pillar/top.sls: "base: {'*': [bare, json, whole, named, inner, templated, armored, piped, values]}"
  plain.yaml: |
    NAME: {word: '{{ NAME-word', number: 7, text: 'yes'}
  bin/sops: |
    #!/bin/sh
    echo "${0##*/}" >>calls
    PATH=${PATH#*:} exec "${0##*/}" "$@"
steps:
  - shell: |
      mkdir -p states/_modules secrets; chmod +x bin/sops; cp bin/sops bin/age
      age-keygen -o states/key.txt; age-keygen -o stranger.txt
      key=$(age-keygen -y states/key.txt)
      plain() { sed "s/NAME/$1/g" plain.yaml; }
      seal() { sops --encrypt --age "$key" --input-type "$1" --output-type "${2:-$1}" /dev/stdin; }
      plain bare | seal yaml >pillar/bare.sls
      plain json | seal yaml json >pillar/json.sls
      echo 'whole: {{ grains.id }}' >pillar/whole.sls; sops --encrypt --age "$key" --in-place pillar/whole.sls
      { echo '#!jinja|yaml|sops'; plain named | seal yaml; } >pillar/named.sls
      { echo '#!sops'; plain inner; } | seal yaml >pillar/inner.sls
      { echo '#!sops|jinja|yaml'; echo 'templated: "{{ grains.id }}"' | seal yaml; } >pillar/templated.sls
      echo 'armored: {{ grains.id }}' | age -a -r "$key" >pillar/armored.sls
      { echo '#!age|yaml'; plain piped | age -a -r "$key"; } >pillar/piped.sls
      { printf '#!jinja|yaml|age\nvalues:\n- |\n'; printf values-word | age -a -r "$key" | sed 's/^/  /'; } >pillar/values.sls
      plain first | seal yaml >secrets/host1.yaml
      plain second | age -r "$key" >secrets/host2.age
      plain state | seal yaml >states/sealed.yaml
      printf '{{ message }}' | cat <(echo '#!jinja|age') - >states/echo.jinja
      printf stolen-word | age -a -r "$key" >message
      plain other | sops --encrypt --age "$(age-keygen -y stranger.txt)" --input-type yaml --output-type yaml /dev/stdin >foreign.yaml
  - run: "host1 pillar.items"
    expect:
      host1:
        bare: {word: '{{ bare-word', number: 7, text: 'yes'}
        json: {word: '{{ json-word', number: 7, text: 'yes'}
        named: {word: '{{ named-word', number: 7, text: 'yes'}
        inner: {word: '{{ inner-word', number: 7, text: 'yes'}
        piped: {word: '{{ piped-word', number: 7, text: 'yes'}
        whole: host1
        templated: host1
        armored: host1
        values: [values-word]
  - {run: "--mask-secrets host1 pillar.items", contains: ['"word": "**********"', '"number": 7'], lacks: [-word]}
  - shell: PATH=$PWD/bin:$PATH "$PROGRAM" '*' pillar.items >/dev/null; grep -c sops calls; grep -c age calls
    expect: ['6', '3']
  - run: "'*' pillar.item first:word nested:second:number"
    files:
      master.d/pillar.conf: |
        ext_pillar:
          - sops: secrets/{minion}.yaml
          - age: {path: 'secrets/{minion}.age', nesting_key: nested}
    expect: {host1: {'first:word': '{{ first-word'}, host2: {'nested:second:number': 7}}
  - shell: cp foreign.yaml secrets/host2.yaml
  - run: "'*' state.single test.nop fine"
    exit: 20
    contains: [Success!, 'secrets/host2.yaml: sops cannot decrypt it']
  - shell: |
      rm master.d/keys.conf
      SOPS_AGE_KEY_FILE=states/key.txt "$PROGRAM" host1 --out=txt pillar.get values
      AGE_IDENTITY_FILE=stranger.txt "$PROGRAM" host1 --out=txt pillar.get values
    exit: 20
    contains: [values-word, cannot decrypt it]
  - run: host1 slsutil.renderer salt://sealed.yaml
    files: {master.d/keys.conf: 'age_identity_file: states/key.txt'}
    contains: [state-word]
  - run: host1 state.single module.run slsutil.renderer path=salt://sealed.yaml
    exit: 20
    contains: [a host may not have a file decrypted]
  - shell: |
      cp message /run/lab/hosts/host1/root/srv/message
      "$PROGRAM" host1 slsutil.renderer /srv/message default_renderer=age
    exit: 20
    contains: [text from a host cannot use sops or age]
  - shell: '"$PROGRAM" host1 slsutil.renderer salt://echo.jinja message="$(cat message)"'
    exit: 20
    contains: [only a message that is written in the file itself]
  - shell: |
      cp pillar/values.sls kept.sls
      { echo '{% if false %}'; cat message; echo '{% endif %}'; echo 'wish: {{ grains.wish | json }}'; } >>pillar/values.sls
      trap 'mv kept.sls pillar/values.sls; "$PROGRAM" host1 grains.delkey wish >/dev/null' EXIT
      "$PROGRAM" host1 grains.setval wish val="$(cat message)" >/dev/null
      "$PROGRAM" host1 pillar.items
    exit: 20
    contains: ['wish: age does not decrypt a message that the host has in its grains']
  - run: host1 cp.get_file_str salt://key.txt
    exit: 20
    contains: [never served]
  - shell: |
      sed -i '/^sops:/i added: value' pillar/bare.sls
      "$PROGRAM" host1 pillar.items
    exit: 20
    contains: ['bare.sls: sops cannot decrypt it']

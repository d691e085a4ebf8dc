about: The last host of a rollout gets the files and the pillar that the first one got.
files:
  roster: '{one: {local: true}, two: {local: true}}'
  pillar/top.sls: "base: {'*': [site]}"
  pillar/site.sls: 'word: old'
  states/plain.txt: "old\n"
  states/template.txt: "old {{ pillar.word }}\n"
  states/app.sls: |
    $HERE/{{ grains.id }}.plain: {file.managed: [{source: 'salt://plain.txt'}]}
    $HERE/{{ grains.id }}.rendered: {file.managed: [{source: 'salt://template.txt'}, {template: jinja}]}
    edit:
      cmd.run: [{name: 'for file in states/*.txt pillar/site.sls; do sed s/ld/ther/g $file >edited; mv edited $file; done; : >states/app.sls'}, {cwd: $HERE}]
steps:
  - run: -b 1 '*' state.apply app
  - {shell: cat two.plain two.rendered states/plain.txt, expect: [old, old old, other]}

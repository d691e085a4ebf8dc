about: show_diff, show_changes and the option obfuscate_templates each keep a file's content out of the report.
anywhere: true
files:
  states/tree/key: "Plum7\n"
  states/hidden.sls: |
    /srv/a: {file.managed: [{contents: Plum7}, {show_diff: false}]}
    /srv/new: {file.managed: [{contents: Plum7}, {show_changes: false}, {new_file_diff: true}]}
    /srv/tree: {file.recurse: [{source: salt://tree}, {show_diff: false}]}
  states/plain.sls: |
    /srv/b: {file.managed: [{contents: Plum7}]}
    /srv/c: {file.managed: [{source: salt://tree/key}, {new_file_diff: true}]}
    /srv/d: {file.serialize: [{dataset: {key: Plum7}}, {merge_if_exists: true}]}
steps:
  - {host: 'cd /srv; mkdir tree; echo "key: Pear8" | tee a b d tree/key', exit: 0}
  - {run: host1 state.apply hidden test=True, contains: [<show_changes=False>], lacks: [Plum7, Pear8]}
  - {run: host1 state.apply hidden, contains: [<show_changes=False>], lacks: [Plum7, Pear8]}
  - {run: host1 state.apply plain test=True, contains: [Plum7, Pear8]}
  - files:
      pillar/top.sls: "base: {'*': [options]}"
      pillar/options.sls: "obfuscate_templates: true"
    run: host1 state.apply plain
    contains: [<Obfuscated Template>]
    lacks: [Plum7, Pear8]
  - {host: cd /srv; cat a new tree/key b c d, expect: [Plum7, Plum7, Plum7, Plum7, Plum7, 'key: Plum7']}

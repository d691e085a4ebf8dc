about: state.undo puts back files, folders and links, leaves what has changed since, and names what it cannot undo.
files:
  master.d/journal.conf: |
    journal_runs: 3
    journal_size: 1
  states/app.sls: |
    $HERE/site/app.conf: {file.managed: [{contents: "v{{ pillar.v }}"}, {mode: "60{{ pillar.v }}"}]}
    more: {file.append: [{name: $HERE/site/app.conf}, {text: more}]}
    $HERE/site/new/é f: {file.managed: [{contents: x}, {makedirs: true}]}
    $HERE/site/tree: {file.symlink: [{target: new}, {force: true}]}
    migrate: {cmd.run: [{name: 'true'}]}
  states/secret.sls: |
    hidden: {file.managed: [{name: $HERE/site/hunter2}, {contents: x}, {no_log: true}]}
  states/fails.sls: |
    $HERE/site/app.conf: {file.managed: [{contents: broken}]}
    check: test.fail_without_changes
  states/moves.sls: |
    $HERE/site/moved: {file.rename: [{source: "$HERE/site/{{ pillar.source }}"}, {force: true}]}
steps:
  - {run: here state.undo, exit: 20, contains: [holds no run to undo]}
  - shell: mkdir -p site/tree/sub; echo leaf >site/tree/sub/leaf; ln -s sub site/tree/link; echo v0 >site/app.conf; cp -a site before
  - {run: "--jid first here state.apply app pillar='{v: 1}'"}
  - {run: "here state.apply app pillar='{v: 4}'"}
  - {run: here state.undo test=True, contains: [would be undone, 'except for: migrate']}
  - shell: grep -qx v4 site/app.conf
  - {run: here state.undo, contains: ['app.conf": "restored"', 'Not undone: brine cannot undo what cmd states do']}
  - shell: grep -qx v1 site/app.conf
  # A second undo reaches no further back.
  - {run: here state.undo, contains: [is already undone]}
  - {run: here state.undo jid=none, exit: 20, contains: [holds no run none]}
  - {run: here state.journal, contains: ['"jid": "first"', '"undone": true', '"undone": false']}
  - shell: echo edited >>site/app.conf; touch site/new/foreign
  - {run: here state.undo jid=first test=True, exit: 20, contains: [app.conf has changed since the run, new holds something]}
  - {run: here state.undo jid=first, exit: 20, contains: [app.conf has changed since the run, new holds something, only in part]}
  - shell: grep -qx edited site/app.conf; grep -qx leaf site/tree/link/leaf; test "$(ls site/new)" = foreign
  - {run: here state.undo jid=first force=True, contains: [new holds something]}
  - shell: rm site/new/foreign; rmdir site/new; diff -r before site; test "$(stat -c '%a %y' site/app.conf)" = "$(stat -c '%a %y' before/app.conf)"
  - {run: --undo-on-failure here state.apply fails, exit: 20, contains: [was undone]}
  - shell: diff -r before site
  - {run: here state.apply secret}
  - {run: here state.undo, lacks: [hunter2]}
  - shell: diff -r before site
  # The limits.
  - {run: here state.journal, lacks: [first]}
  - shell: head -c 2000000 /dev/zero >site/large
  - {run: --undo-on-failure here state.single file.absent "$HERE/site/large", exit: 20, contains: [too large for the journal]}
  - {run: here state.single file.absent "$HERE/site/large", contains: [too large for the journal, '"removed"']}
  - {run: here state.undo, exit: 20, contains: [large is too large for the journal]}
  # What was moved and cannot go back stays where it is.
  - shell: mkdir site/data; head -c 2000000 /dev/zero >site/data/large; echo replaced >site/moved
  - {run: "here state.apply moves pillar='{source: data}'"}
  - {run: here state.undo, exit: 20, contains: [too large]}
  - {run: here state.undo force=True, contains: [Not undone]}
  - shell: test -s site/moved/large; rm -r site/moved; echo first >site/log
  - {run: "here state.apply moves pillar='{source: log}'"}
  - shell: echo second >site/log
  - {run: here state.undo, exit: 20, contains: ['moved stays, as it cannot go back']}
  - shell: grep -qx first site/moved
  # A run with no journal does not let the one before it pass for the last.
  - {run: here state.single file.managed "$HERE/site/app.conf" contents=sound}
  - {run: --no-journal here state.single file.managed "$HERE/site/other"}
  - {run: here state.undo, exit: 20, contains: [kept no journal]}
  # A damaged journal restores no garbage.
  - {run: here state.single file.managed "$HERE/site/app.conf" contents=next}
  - shell: sed -i s/sound/s0und/ .local/state/brine/*/runs/*
  - {run: here state.undo, exit: 20, contains: [copy of it is damaged]}
  - shell: sed -i s/Before/Bef0re/ .local/state/brine/*/runs/*
  - {run: here state.undo, exit: 20, contains: [only the start of its run is known]}
  - shell: grep -qx next site/app.conf
  - {run: --guard 5 here cmd.run true, exit: 2, contains: [cannot undo what cmd.run changes]}
  - {run: --guard 5 here test.ping}
  - {run: --no-journal here state.undo, exit: 20, contains: [is off]}
  - shell: for run in .local/state/brine/*/runs/*; do echo brine-journal 2 >"$run"; done
  - {run: here state.undo, exit: 20, contains: [a later brine wrote it]}

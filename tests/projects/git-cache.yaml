about: Commands share the git cache, outlive a remote that hangs, and tidy up after each other.
files:
  .gitconfig: |
    [user]
    name = Test
    email = test@example.test
    [init]
    defaultBranch = master
  master: |
    cachedir: cache
    file_roots: {base: [states]}
    pillar_roots: {base: [pillar]}
  # It stands in for ssh, and runs git's command here.
  transport: |
    echo >>fetches
    while test -e hang; do touch hanging; sleep 0.1; done
    exec sh -c "$2"
  repo/word: one
  repo/top.sls: "base: {'*': []}"
  repo/slow.sls: |
    wait:
      cmd.run:
        - name: touch started; while ! test -e go; do sleep 0.1; done
        - cwd: $HERE
    $HERE/copy: {file.managed: [source: salt://word]}
steps:
  - {run: here test.ping}
  - shell: |
      test ! -e cache/git-v1
      git -C repo init -q; git -C repo add .; git -C repo commit -qm one
      git config --global core.sshCommand 'sh transport'; git config --global ssh.variant simple
  - run: here state.show_top
    files:
      master.d/git.conf: |
        fileserver_backend: [gitfs]
        gitfs_remotes: ['server:repo', 'server:repo': [mountpoint: again]]
        ext_pillar: [git: ['master server:repo']]
  - {shell: grep -c '' fetches, expect: ['1']}

  - shell: |
      rm -r cache
      for number in 1 2 3 4 5 6; do "$PROGRAM" --out=txt here cp.get_file_str salt://word >out.$number 2>&1 & done
      wait; sort -u out.*
    expect: ['here: one']

  # A command keeps its files while another moves on, and the next removes them.
  - shell: |
      "$PROGRAM" here state.apply slow >slow.log 2>&1 &
      while ! test -e started; do kill -0 $!; sleep 0.1; done
      printf two >repo/word; git -C repo commit -qa --amend -m two
      "$PROGRAM" --out=txt here cp.get_file_str salt://word
      ls cache/git-v1/*/files | grep -c ''
      touch go; wait $!; cat copy; echo
      "$PROGRAM" here test.ping >/dev/null
      ls cache/git-v1/*/files | grep -c ''
    expect: ['here: two', '2', one, '1']

  # It is killed in its fetch, and git leaves a lock behind.
  - shell: |
      printf three >repo/word; git -C repo commit -qam three
      touch hang; "$PROGRAM" here test.ping >/dev/null 2>&1 &
      while ! test -e hanging; do kill -0 $!; sleep 0.1; done
      kill -9 $!; wait; rm hang
      for refs in cache/git-v1/*/repository/refs; do touch "$refs/remotes/origin/master.lock"; done
  - {run: here cp.get_file_str salt://word, expect: {here: three}, lacks: [last copy]}

  - run: here cp.get_file_str salt://word
    files: {hang: '', master.d/timeout.conf: 'git_timeout: 0.5'}
    expect: {here: three}
    contains: ['server:repo: cannot fetch it, so its last copy', timed out]
  # Those that wait for a fetch that hangs do not each try again.
  - shell: |
      rm fetches; echo 'git_timeout: 3' >master.d/timeout.conf
      for number in 1 2 3 4; do "$PROGRAM" --out=txt here test.ping >out.$number 2>&1 & done
      wait; grep -l 'timed out' out.* | grep -c ''; test "$(grep -c '' fetches)" -lt 4
    expect: ['4']
  - {shell: 'rm -r cache; echo "git_timeout: 0.5" >master.d/timeout.conf'}
  - {run: here test.ping, exit: 2, contains: [there is no earlier copy, timed out]}

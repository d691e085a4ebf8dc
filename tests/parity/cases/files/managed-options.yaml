about: The less common arguments of file.managed, directory, recurse, copy, symlink and serialize.
files:
  pillar/top.sls: |
    base: {'*': [app]}
  pillar/app.sls: |
    app: {one: first, two: second, 'a:b': {c: deep}, blob: "AP8K"}
  states/src/vars.j2: |
    {{ source }} {{ name }} {{ port }} {{ user }} {{ mode }}
  states/base/same: "base\n"
  states/base/only: "{{ source }}\n"
  states/over/same: "over\n"
  states/options.sls: |
    arguments are variables:
      file.managed: [{name: /srv/t/vars}, {source: salt://src/vars.j2}, {template: jinja}, {port: 80}, {mode: 600}]
    several pillar keys:
      file.managed: [{name: /srv/t/keys}, {contents_pillar: ['app:one', 'app:two']}]
    another delimiter:
      file.managed: [{name: /srv/t/deep}, {contents_pillar: 'app|a:b|c'}, {contents_delimiter: '|'}]
    blank lines and carriage returns:
      file.managed: [{name: /srv/t/blank}, {contents: [a, '', "b\r\nc\n\n", true, {k: v}]}]
    empty text:
      file.managed: [{name: /srv/t/emptied}, {contents: ''}]
    empty text refused:
      file.managed: [{name: /srv/t/refused}, {contents: ''}, {allow_empty: false}]
    wide:
      file.managed: [{name: /srv/t/wide}, {contents: é}, {encoding: utf-16}]
    diff of a new file:
      file.managed: [{name: /srv/t/shown}, {contents: text}, {new_file_diff: true}]
    empty with the usual mode:
      file.managed: [{name: /srv/t/void}, {mode: '0644'}, {group: deploy}]
    checked and new:
      file.managed: [{name: /srv/t/checked}, {source: salt://base/same}, {check_cmd: grep -q base}, {tmp_ext: .conf}, {mode: '0440'}]
    content and mode:
      file.managed: [{name: /srv/t/both}, {source: salt://base/same}, {mode: '0600'}, {user: deploy}]
    local source with a hash:
      file.managed: [{name: /srv/t/hashed}, {source: [/srv/t/none, /srv/t/origin]}, {source_hash: md5=b026324c6904b2a9cb4b88d6d61c81d1}]
    only the comments differ:
      file.managed: [{name: /srv/t/cosmetic}, {contents: ['# new', ' 1']}, {ignore_whitespace: true}, {ignore_comment_characters: '#'}]
    so nothing follows:
      test.succeed_with_changes: [{onchanges: [{file: only the comments differ}]}]
    merged trees:
      file.recurse: [{name: /srv/t/merged}, {source: [salt://over, salt://base]}, {merge: true}, {template: jinja}]
    a tree that is there:
      file.recurse: [{name: /srv/t/there}, {source: salt://over}, {dir_mode: '0700'}, {file_mode: '0600'}]
    cleaned around a tree:
      file.directory: [{name: /srv/t/there}, {clean: true}, {exclude_pat: ['E@^k', '*.x']}, {require: [{file: a tree that is there}]}]
    silent:
      file.directory: [{name: /srv/t/quiet}, {user: deploy}, {recurse: [user, silent]}]
    link with another owner:
      file.symlink: [{name: /srv/t/link}, {target: origin}, {user: deploy}]
    copy with an owner:
      file.copy: [{name: /srv/t/copy}, {source: /srv/t/quiet}, {user: operator1}, {mode: '0700'}]
    copy of a link:
      file.copy: [{name: /srv/t/followed}, {source: /srv/t/link}, {group: deploy}]
    hard link forced:
      file.hardlink: [{name: /srv/t/hard}, {target: /srv/t/origin}, {force: true}]
    yaml options:
      file.serialize: [{name: /srv/t/a.yaml}, {dataset: {b: [1, {c: é}], a: "two\nlines"}}, {serializer_opts: [{explicit_start: true}, {indent: 4}]}, {encoding: utf-8}]
    configparser:
      file.serialize: [{name: /srv/t/a.cfg}, {dataset: {main: {Key: v, n: '1'}}}, {serializer: configparser}]
    decoded:
      file.decode: [{name: /srv/t/decoded}, {contents_pillar: 'app:blob'}]
    tidied:
      file.tidied: [{name: /srv/t/spool}, {size: 1k}, {age_size_only: size}, {matches: ['.*\.log']}, {exclude: [keep]}]
    pipe:
      file.mknod: [{name: /srv/t/pipe}, {ntype: p}]
steps:
  - host: |
      mkdir -p /srv/t/there /srv/t/quiet /srv/t/spool && cd /srv/t && echo 1 | tee origin cosmetic both emptied hard quiet/f there/{kept,a.x,stray} spool/small.log
      seq 999 | tee spool/big.log spool/keep.log >spool/big.txt; ln -s origin link
  - run: host1 state.apply options test=True
  - run: host1 state.apply options
  - host: cd /srv/t && find . -mindepth 1 -printf '%p %y %m %u:%g\n' | sort && grep '' vars keys deep blank merged/* a.* && od -An -tx1 wide decoded

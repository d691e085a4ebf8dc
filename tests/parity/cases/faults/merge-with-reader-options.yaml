about: deserializer_opts lets merge_if_exists read an INI file with lines that start with "!".
files:
  states/db.sls: |
    /srv/db.cnf:
      file.serialize:
        - dataset: {server: {port: '5000'}}
        - serializer: configparser
        - merge_if_exists: true
        - deserializer_opts: [{comment_prefixes: '!'}]
anywhere: true
steps:
  - host: printf '[server]\nuser = db\n!include /srv/more.cnf\n' >/srv/db.cnf
    exit: 0
  - run: host1 state.apply db
    exit: 0
  - host: grep = /srv/db.cnf | sort
    expect: [port = 5000, user = db]

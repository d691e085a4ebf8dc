about: The functions that edit text and INI files, and those of hashutil and random.
salt: salt-ssh cannot give file.seek_write the bytes that it wants.
anywhere: true
files:
  states/calls.sls: |
    calls:
      test.nop:
        - results:
          - {{ salt['file.write']('/srv/notes', 'one', 'two') | json }}
          - {{ salt['file.append']('/srv/notes', 'three') | json }}
          - {{ salt['file.prepend']('/srv/notes', 'zero') | json }}
          - {{ salt['file.replace']('/srv/notes', 'tw(o)', 't\\1\\1') | json }}
          - {{ salt['file.line']('/srv/notes', content='uno', match='one', mode='replace') | json }}
          - {{ salt['file.comment']('/srv/notes', '^uno') | json }}
          - {{ salt['file.uncomment']('/srv/notes', '^uno') | json }}
          - {{ salt['file.comment_line']('/srv/notes', '^three', char=';') | json }}
          - {{ salt['file.blockreplace']('/srv/notes', content='x\n', append_if_not_found=true) | json }}
          - {{ salt['ini.set_option']('/srv/a.ini', {'s': {'k': 'v', 'j': 'w'}, 't': {'k': 'x'}}) | json }}
          - {{ salt['ini.get_option']('/srv/a.ini', 's', 'k') | json }}
          - {{ salt['ini.get_section']('/srv/a.ini', 's') | json }}
          - {{ salt['ini.remove_option']('/srv/a.ini', 's', 'k') | json }}
          - {{ salt['ini.remove_section']('/srv/a.ini', 't') | json }}
          - {{ salt['ini.get_ini']('/srv/a.ini') | json }}
          - {{ salt['hashutil.digest']('text', 'sha256') | json }}
          - {{ salt['hashutil.md5_digest']('text') | json }}
          - {{ salt['hashutil.sha256_digest']('text') | json }}
          - {{ salt['hashutil.sha512_digest']('text') | json }}
          - {{ salt['hashutil.base64_b64encode']('text') | json }}
          - {{ salt['hashutil.base64_b64decode']('dGV4dA==') | json }}
          - {{ salt['hashutil.base64_encodestring']('text' * 20) | json }}
          - {{ salt['hashutil.base64_decodestring']('dGV4dA==') | json }}
          - {{ salt['hashutil.base64_decodefile']('dGV4dA==', '/srv/decoded') | json }}
          - {{ salt['hashutil.base64_encodefile']('/srv/decoded') | json }}
          - {{ salt['hashutil.digest_file']('/srv/decoded') | json }}
          - {{ salt['hashutil.hmac_compute']('text', 'key') | json }}
          - {{ salt['hashutil.hmac_signature']('text', 'key', 'avqQRqlXnK0UOjhMG1ZLmiUNJ9b2pj+fIL86dZTJ4sY=') | json }}
          - {{ salt['hashutil.hmac_signature']('other', 'key', 'avqQRqlXnK0UOjhMG1ZLmiUNJ9b2pj+fIL86dZTJ4sY=') | json }}
          - {{ salt['hashutil.github_signature']('text', 'key', challenge_hmac='sha256=6afa9046a9579cad143a384c1b564b9a250d27d6f6a63f9f20bf3a7594c9e2c6') | json }}
          - {{ salt['random.hash']('text', 'md5') | json }}
          - {{ salt['random.str_encode']('text') | json }}
          - {{ salt['random.get_str'](5, chars='x') | json }}
          - {{ salt['random.shadow_hash']('saltsalt', 'text') | json }}
          - {{ salt['random.rand_int'](1, 1000, 'seed') | json }}
          - {{ salt['random.seed'](1000, 'seed') | json }}
          - {{ salt['random.sample'](['a', 'b', 'c', 'd'], 2, 'seed') | json }}
          - {{ salt['random.shuffle'](['a', 'b', 'c', 'd'], 'seed') | json }}
steps:
  - run: host1 state.show_sls calls
  - host: cat /srv/notes /srv/a.ini
  - run: host1 file.seek_write /srv/notes Z 0
    expect: {host1: 1}
  - host: head -1 /srv/notes
    expect: [Zero]

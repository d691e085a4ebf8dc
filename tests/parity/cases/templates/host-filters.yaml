about: The filters that look at a machine, and in-place functions, in a file template.
anywhere: true
files:
  states/look.sls: |
    /srv/out:
      file.managed:
        - source: salt://out.j2
        - template: jinja
  states/out.j2: |
    which {{ 'sh' | which }} {{ 'no-such-program' | which }}
    uid {{ 'root' | get_uid }} {{ 'nobody-at-all' | get_uid }}
    hash {{ '/srv/d/text' | file_hashsum }} {{ '/srv/d/text' | file_hashsum('md5') }}
    {% for name in ['text', 'empty', 'binary', 'absent'] -%}
    {% set path = '/srv/d/' ~ name -%}
    {{ name }} {{ path | is_empty }} {{ path | is_text_file }} {{ path | is_bin_file }}
    {% endfor -%}
    list {{ '/srv/d' | list_files | sort }} {{ '/srv/absent' | list_files }}
    {% set nodes = {'a': {'z': 2, 'l': [1]}, 'b': none} -%}
    {% do salt['defaults.update'](nodes, {'l': [0], 'p': 1}) -%}
    {% set dest = {'a': {'x': 1}} -%}
    {% do salt['slsutil.update'](dest, {'a': {'y': 2}}) -%}
    {% set flat = {'a': {'x': 1}} -%}
    {% do salt['slsutil.update'](flat, {'a': {'y': 2}}, recursive_update=false) -%}
    in place {{ nodes }} {{ dest }} {{ flat }}
    default {{ salt['grains.get']('kernel', undefined_name) }}
steps:
  - host: mkdir -p /srv/d/sub; cd /srv/d; echo héllo >text; touch empty sub/inner; printf 'a\0b' >binary
  - run: host1 state.apply look
  - host: cat /srv/out

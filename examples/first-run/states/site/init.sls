# The host has the roles web and db. Only role.web exists, so only that is included.
include:
{%- for role in grains['roles'] if salt['state.sls_exists']('role.' ~ role) %}
  - role.{{ role }}
{%- endfor %}

output folder:
  file.directory:
    - name: {{ pillar['out'] | json }}

site config:
  file.managed:
    - name: {{ (pillar['out'] ~ '/site.conf') | json }}
    - source: salt://site/site.conf.jinja
    - template: jinja
    - require:
      - file: output folder

announce the change:
  cmd.run:
    - name: cat site.conf
    - cwd: {{ pillar['out'] | json }}
    - onchanges:
      - file: site config

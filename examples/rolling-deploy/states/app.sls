{% set folder = pillar['out'] ~ '/' ~ grains['id'] %}
release:
  file.managed:
    - name: {{ (folder ~ '/release') | json }}
    - contents_pillar: release
    - makedirs: true

health check:
  cmd.run:
    - name: grep -v broken release
    - cwd: {{ folder | json }}
    - onchanges:
      - file: release

front page:
  file.managed:
    - name: {{ (pillar['out'] ~ '/index.html') | json }}
    - contents: <h1>{{ pillar.site.title }}</h1>
    - require:
      - file: output folder

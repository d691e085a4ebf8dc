about: file.managed fails where a template on the host is its own destination, and the template is kept.
anywhere: true
files:
  states/self.sls: |
    /srv/app.conf:
      file.managed: [{source: /srv/app.conf}, {template: jinja}]
steps:
  - host: echo 'workers = {{ 2 * 2 }}' >/srv/app.conf
    exit: 0
  - run: host1 state.apply self
    exit: nonzero
  - host: cat /srv/app.conf
    expect: ['workers = {{ 2 * 2 }}']

about: file.seek_write and file.seek_read act at an offset, and archive.gzip renders its path.
salt: salt-ssh gives bytes in Python's spelling, and cannot render the path.
anywhere: true
steps:
  - {host: echo one two six >/srv/host1, exit: 0}
  - {run: host1 file.seek_write /srv/host1 ten 4, expect: {host1: 3}}
  - {run: host1 file.seek_read /srv/host1 7 4, expect: {host1: ten six}}
  - {run: "host1 archive.gzip '/srv/{{ grains.id }}' template=jinja", expect: {host1: []}}
  - {host: gzip -dc /srv/host1.gz, expect: [one ten six]}

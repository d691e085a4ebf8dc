about: cp.get_file fails, and names the path, when given a plain path that does not exist on the host.
anywhere: true
steps:
  - run: host1 cp.get_file /srv/nowhere.txt /srv/copy.txt
    exit: nonzero
    contains: [/srv/nowhere.txt]
  - host: test ! -e /srv/copy.txt
    exit: 0

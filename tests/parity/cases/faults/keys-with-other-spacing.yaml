about: A setting is found when spaces or a tab stand around its separator, so that the old value does not stay in force.
salt: It adds a second line, and sshd obeys the first.
files:
  states/keys.sls: |
    /srv/quality.conf:
      file.keyvalue: [{key: minlen}, {value: 12}, {append_if_not_found: true}]
    /srv/daemon.conf:
      file.keyvalue: [{key: PermitRootLogin}, {value: 'no'}, {separator: ' '}, {append_if_not_found: true}]
    /srv/other.conf:
      ini.options_present: [{separator: ' '}, {sections: {Subsystem: new}}]
anywhere: true
steps:
  - host: cd /srv; echo 'minlen = 6' >quality.conf; printf 'PermitRootLogin\tyes\n' >daemon.conf; printf 'Subsystem\told\n' >other.conf
    exit: 0
  - run: host1 state.apply keys
    exit: 0
  - host: cat /srv/*.conf
    lacks: ["= 6", "yes", old]

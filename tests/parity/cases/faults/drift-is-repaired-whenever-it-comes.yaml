about: >-
  Drift that keeps a file's size and time, a stopped or disabled service and a dropped role are repaired, between runs
  and within one, although states share one psql and one systemctl. The open psql is in nobody's way.
salt: It starts programs for each state, and the steps count them.
lab: --systemd
files:
  states/managed.jinja: |
    {% macro managed(step) %}
    {{ step }} service: {service.running: [{name: lab-daemon}, {enable: true}]}
    {{ step }} file: {file.managed: [{name: /srv/motd}, {contents: right}]}
    {{ step }} other service: {service.running: [{name: other}, {enable: true}]}
    {{ step }} database: {postgres_database.present: [{name: postgres}]}
    {{ step }} role: {postgres_user.present: [{name: app}]}
    {% endmacro %}
  states/once.sls: |
    {% from 'managed.jinja' import managed %}
    {{ managed('only') }}
  states/within.sls: |
    {% from 'managed.jinja' import managed %}
    {% set drift = {
      'command': {'cmd.run': [{'name': '/srv/drift'}]},
      'unless': {'test.nop': [{'unless': '/srv/drift'}]},
      'python': {'drift.silently': []},
    }[pillar.by] %}
    {{ managed('first') }}
    drift: {{ drift | json }}
    {{ managed('second') }}
  states/_states/drift.py: |
    import subprocess
    def silently(name):
        subprocess.run(["/srv/drift"], check=True)
        return {"name": name, "result": True, "changes": {}, "comment": ""}
  states/slow.sls: |
    runs: {service.running: [{name: mortal}]}
    postgres: postgres_database.present
    has died meanwhile: {service.running: [{name: mortal}]}
  states/units.sls: |
    {% for name in ['other', 'alias', 'instance@one', 'template@', 'static', 'script', 'linked', 'unlinked', 'hidden'] %}
    {{ name }}: service.disabled
    {% endfor %}
  states/in-the-way.sls: |
    looks inside: {postgres_schema.present: [{name: public}, {dbname: template1}]}
    copy: {postgres_database.present: [{template: template1}]}
    looks inside the copy: {postgres_schema.present: [{name: public}, {dbname: copy}]}
    renames: {test.nop: [{unless: "runuser -u postgres -- psql -c 'ALTER DATABASE copy RENAME TO moved'"}]}
    moved: postgres_database.absent
    looks: {postgres_user.present: [{name: app}]}
    bad query: {postgres_user.present: [{name: app}, {valid_until: some day}]}
    bad database: {postgres_schema.present: [{name: public}, {dbname: copy}]}
    {% for number in range(4) %}
    parallel {{ number }}: {postgres_user.present: [{name: app}, {parallel: true}]}
    {% endfor %}
steps:
  - host: |
      set -e; cd /; DEBIAN_FRONTEND=noninteractive apt-get install -yqq postgresql >/dev/null 2>&1
      cd /etc/systemd/system
      for unit in other instance@ template@ linked unlinked hidden; do
        printf '[Service]\nExecStart=/bin/sleep 999\n[Install]\nWantedBy=multi-user.target\n' >/lib/systemd/system/$unit.service
      done
      printf '[Service]\nExecStart=/bin/sleep 999\n' >static.service
      ln -s /lib/systemd/system/other.service alias.service
      printf '#!/bin/sh\n### BEGIN INIT INFO\n# Provides: script\n# Default-Start: 2 3 4 5\n### END INIT INFO\n' >/etc/init.d/script
      chmod +x /etc/init.d/script
      mkdir lab-daemon.service.d; printf '[Unit]\nStartLimitIntervalSec=0\n' >lab-daemon.service.d/often.conf
      systemctl enable -q --now instance@one unlinked hidden; systemctl start linked
      cat >/srv/drift <<'END'
      #!/bin/sh -e
      cd /; touch -r /srv/motd /srv/time; echo wrong >/srv/motd; touch -r /srv/time /srv/motd
      /usr/bin/systemctl stop lab-daemon; rm /etc/systemd/system/multi-user.target.wants/other.service
      runuser -u postgres -- /usr/bin/psql -qc 'DROP ROLE app'
      END
      cat >/srv/check <<'END'
      #!/bin/sh
      cd /; echo $(cat /srv/motd; /usr/bin/systemctl is-active lab-daemon; /usr/bin/systemctl is-enabled other
        runuser -u postgres -- /usr/bin/psql -Atc "SELECT rolname FROM pg_roles WHERE rolname = 'app'"; pgrep -cx psql)
      END
      install -m 666 /dev/null /srv/started
      for program in psql systemctl; do
        printf '#!/bin/sh\necho %s >>/srv/started\nexec /usr/bin/%s "$@"\n' $program $program >/usr/local/bin/$program
      done
      chmod +x /srv/drift /srv/check /usr/local/bin/*
    exit: 0
  - run: host1 state.apply once
    exit: 0
  - host: ': >/srv/started'
    exit: 0
  - run: host1 state.apply once
    lacks: ['"diff"', Started, has been]
  - host: cat /srv/started; /srv/drift
    expect: [systemctl, psql]
  - run: host1 state.apply once
    exit: 0
  - &repaired
    host: /srv/check
    expect: [right active enabled app 0]
  - run: "host1 state.apply within pillar='{by: command}'"
    contains: [Started service lab-daemon, Service other has been enabled, The user app has been created, +right]
  - *repaired
  - run: "host1 state.apply within pillar='{by: unless}'"
    contains: [Started service lab-daemon, Service other has been enabled, The user app has been created, +right]
  - *repaired
  - run: "host1 state.apply within pillar='{by: python}'"
    contains: [Started service lab-daemon, Service other has been enabled, The user app has been created, +right]
  - *repaired

  - host: |    # systemd has answered for these units, and does not hear of what then happens on disk.
      cd /etc/systemd/system; systemctl show linked unlinked hidden >/dev/null
      ln -s /lib/systemd/system/linked.service multi-user.target.wants/; rm multi-user.target.wants/unlinked.service
      ln -s /dev/null hidden.service
      systemctl show --value --property=UnitFileState linked unlinked | xargs
    expect: [disabled enabled]
  - run: host1 state.apply units test=True
    contains:
      - other set to be disabled
      - alias set to be disabled
      - instance@one set to be disabled
      - template@ is already disabled
      - static is already disabled
      - script is already disabled
      - Service linked set to be disabled
      - unlinked is already disabled
      - hidden is already disabled

  - run: host1 state.apply in-the-way
    exit: nonzero
    contains:
      - The database copy has been created
      - unless condition is true
      - Database moved has been removed
      - 'psql exited with status 3: ERROR:  invalid input syntax'
      - 'psql exited with status 2: psql: error: connection to server'
    lacks: [is being accessed by other users]

  - host: |    # This psql passes nothing on before its input has ended, and a service dies while brine waits for it.
      cat >/usr/local/bin/psql <<'END'
      #!/bin/sh
      kill $(/usr/bin/systemctl show --value --property=MainPID mortal)
      sql=$(cat); printf '%s\n' "$sql" | /usr/bin/psql "$@"
      END
      printf '[Service]\nUser=postgres\nExecStart=/bin/sleep 999\n' >/etc/systemd/system/mortal.service
      systemctl start mortal
    exit: 0
  - run: host1 state.apply slow
    contains: [mortal is already running, Database postgres is already present, Started service mortal]

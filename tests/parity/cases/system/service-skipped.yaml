about: A service that systemd declines to start fails, and the message says why.
salt: Reports success when a watch fires, and fails only on the next run.
lab: --systemd
files:
  states/picky.sls: |
    /etc/systemd/system/picky.service:
      file.managed:
        - contents: |
            [Unit]
            ConditionPathExists=/nowhere
            [Service]
            ExecStart=/bin/sleep 1000
    picky:
      service.running: [watch: [file: /etc/systemd/system/picky.service]]
steps:
  - run: host1 state.apply picky
    exit: 20
    contains: [a start condition of its unit is not met, systemctl status picky]

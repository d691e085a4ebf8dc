about: The service functions, with systemd.
lab: --systemd
files:
  states/calls.sls: |
    {% set some = ['cron', 'lab-daemon', 'systemd-journald'] %}
    results:
      test.nop:
        - service.available: {{ salt['service.available']('lab-daemon') | json }}
        - service.missing: {{ salt['service.missing']('nonesuch') | json }}
        - service.get_all: {{ salt['service.get_all']() | select('in', some) | list | json }}
        - service.get_enabled: {{ salt['service.get_enabled']() | select('in', some) | list | json }}
        - service.get_disabled: {{ salt['service.get_disabled']() | select('in', some) | list | json }}
        - service.get_static: {{ salt['service.get_static']() | select('in', some) | list | json }}
        - service.start: {{ salt['service.start']('lab-daemon') | json }}
        - service.reload: {{ salt['service.reload']('lab-daemon') | json }}
        - service.restart: {{ salt['service.restart']('lab-daemon') | json }}
        - service.force_reload: {{ salt['service.force_reload']('lab-daemon') | json }}
        - service.get_running: {{ salt['service.get_running']() | select('in', some) | list | json }}
        - service.show: {{ salt['service.show']('lab-daemon').ActiveState | json }}
        - service.stop: {{ salt['service.stop']('lab-daemon') | json }}
        - service.enable: {{ salt['service.enable']('lab-daemon') | json }}
        - service.enabled: {{ salt['service.enabled']('lab-daemon') | json }}
        - service.disable: {{ salt['service.disable']('cron') | json }}
        - service.disabled: {{ salt['service.disabled']('cron') | json }}
        - service.mask: {{ salt['service.mask']('cron') | json }}
        - service.masked: {{ salt['service.masked']('cron') | json }}
        - service.unmask: {{ salt['service.unmask']('cron') | json }}
        - service.systemctl_reload: {{ salt['service.systemctl_reload']() | json }}
        - service.offline: {{ salt['service.offline']() | json }}
steps:
  - run: host1 state.show_sls calls
  - host: cat /var/log/lab-daemon.log; systemctl is-active lab-daemon; systemctl is-enabled lab-daemon cron

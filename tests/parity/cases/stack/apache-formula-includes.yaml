about: A state may watch the SLS that included it, as the service of apache-formula does.
salt: Salt finds that the state waits for itself.
anywhere: true
files:
  states/config.sls: |
    include: [service]
    the file: test.succeed_with_changes
  states/service.sls: |
    include: [config]
    the service: {test.succeed_without_changes: [{watch: [{sls: config}]}]}
steps:
  - {run: host1 state.apply config, contains: [Watch statement fired]}
  - {run: host1 state.apply service, contains: [Watch statement fired]}

about: An abbreviation of a flag keeps its meaning when a newer flag starts in the same way.
steps:
  - {run: --sa=Saltfile --de / --fa here test.ping, expect: {here: true}}
  - {runner: --conf . manage.up, expect: [here]}
  - {run: --s here test.ping, exit: 2}

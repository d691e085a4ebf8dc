about: --live, or use_vt on one state, shows what apt prints while it installs.
salt: It prints at the end.
steps:
  - shell: $PROGRAM --live host1 state.single pkg.installed lab-hello 2>&1 >/dev/null
    contains: ['host1 | Setting up lab-hello', 'host1 changed: lab-hello (pkg.installed']
  - shell: $PROGRAM host1 state.single pkg.removed lab-hello use_vt=True 2>&1 >/dev/null
    contains: ['host1 | Removing lab-hello']
    lacks: [changed, WARNING]

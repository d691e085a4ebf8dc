about: Options that are indented with tabs and spaces stay apart, and a blank section never empties a file.
anywhere: true
steps:
  - host: printf '[user]\n\tname = A\n    email = a@b\n[core]\n\teditor = vi\n' >/srv/config
    exit: 0
  - {run: "host1 state.single ini.options_present /srv/config sections='{user: {name: B, email: b@c}}'", exit: 0}
  - {run: "host1 state.single ini.options_present /srv/config sections='{user: []}' strict=True", exit: nonzero}
  - {run: 'host1 state.single ini.options_present /srv/config sections=''{user: ""}'' strict=True', exit: nonzero}
  - host: grep . /srv/config | tr -d ' \t'
    expect: ['[user]', name=B, email=b@c, '[core]', editor=vi]

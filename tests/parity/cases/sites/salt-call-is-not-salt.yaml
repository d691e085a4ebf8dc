about: The usual ways to install Salt where it is missing do not take brine's salt-call for it.
files:
  states/bootstrap.sls: |
    touch /srv/by-path: {cmd.run: [{unless: /usr/bin/which salt-call}]}
    salt-call --version || touch /srv/by-version: cmd.run
    which salt-call || (touch /srv/then-used; salt-call --version; true): cmd.run
    if ! command -v salt-call; then touch /srv/by-if; fi; salt-call --local test.ping; true: cmd.run
steps:
  - {run: host1 state.apply bootstrap, exit: 0}
  - host: ls /srv/by-* /srv/then-*

about: salt-call finds the site's Python, also from a command that the site's Python runs.
salt: It leaves no salt-call on the host's PATH.
files:
  states/_modules/site.py: |
    def double(number):
        return number * 2

    def through_a_command():
        return __salt__["cmd.run"]("salt-call --out=txt site.double 21")
steps:
  - {run: host1 site.through_a_command, expect: {host1: 'local: 42'}}

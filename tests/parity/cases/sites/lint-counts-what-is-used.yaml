about: Lint reads only the Python that the tree reaches, logs what is borrowed, and says how to borrow.
salt: It has no state.lint.
files:
  states/_modules/tools.py: |
    def used():
        if "maybe.there" in __salt__:
            return __salt__["maybe.there"]()
        return 1

    def indirect():
        return _helper()

    def _helper():
        return __salt__["absent.function"]()
  states/_states/fussy.py: |
    def __virtual__():
        return "absent.function" in __salt__

    def present(name):
        pass
  states/clean.sls: |
    a{{ salt['tools.used']() }}: {module.run: [{name: service.status}, {m_name: cron}]}
  states/deep.sls: |
    a: {module.run: [{tools.indirect: []}]}
  states/_utils/helpers.py: |
    def reach():
        return __salt__["absent.from_utils"]()
  states/_modules/through.py: |
    def utils():
        return __utils__["helpers.reach"](), __utils__["files.fopen"]
  states/slot.sls: |
    a: {test.nop: [{name: "__slot__:salt:through.utils()"}]}
  states/declined.sls: "a: fussy.present"
  states/lent.sls: |
    rotate: {logrotate.set: [{key: rotate}, {value: 2}]}
    orders: rabbitmq_vhost.present
  states/typo.sls: |
    rotate: {logrotate.set: [{key: rotate}, {vlaue: 2}]}
    other: nowhere.present
steps:
  - {run: host1 state.lint clean, expect: {host1: []}}
  - {run: host1 state.lint deep, exit: nonzero, contains: ["salt://_modules/tools.py, line 10: 'absent.function'"]}
  - {run: host1 state.lint slot, exit: nonzero, contains: ["salt://_utils/helpers.py, line 2"], lacks: [fopen]}
  - {run: host1 state.lint declined, exit: nonzero, contains: [it found no absent.function], lacks: [has no state]}
  - {run: host1 state.lint lent, exit: nonzero, contains: ["to borrow logrotate.set, rabbitmq_vhost.present from Salt, add `python_packages: [/", "/salt]`"]}
  - {shell: 'echo "python_packages: [${LAB_CACHE:-/var/cache/brine-lab}/salt]" >>conf/master', exit: 0}
  - {run: host1 state.lint lent, contains: ["borrowed from python_packages: logrotate.set", rabbitmq_vhost.present is borrowed]}
  - {run: host1 state.lint typo, exit: nonzero, contains: ["did you mean 'value'", install the Salt extensions there]}

about: Parallel edits through a site's own states lose no line, and parallel scripts all start.
salt: Its parallel edits of one file lose lines.
files:
  states/_states/own.py: |
    def by_state(name):
        return __states__["file.append"]("/srv/shared", text=name)
    def by_function(name):
        __salt__["file.replace"]("/srv/shared", f"^{name}$", name, append_if_not_found=True)
        return {"name": name, "result": True, "changes": {}, "comment": ""}
  states/true.sh: |
    #!/bin/sh
  states/many.sls: |
    {% for number in range(15) %}
    s{{ number }}x: {own.by_state: [{parallel: true}]}
    f{{ number }}x: {own.by_function: [{parallel: true}]}
    {% endfor %}
    {% for number in range(150) %}
    script {{ number }}: {cmd.script: [{source: salt://true.sh}, {parallel: true}]}
    {% endfor %}
steps:
  - {host: touch /srv/shared, exit: 0}
  - {run: host1 state.apply many, exit: 0}
  - {host: grep -c x /srv/shared, expect: ['30']}

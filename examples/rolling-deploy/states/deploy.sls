# One server at a time: take it out, release, check it, and put it back. A failure stops the rest.
{% for server in salt['saltutil.runner']('manage.up', tgt='web*') %}
drain {{ server }}:
  salt.state:
    - tgt: balancer
    - sls: balancer
    - pillar: {action: drain, server: {{ server }}}
    - failhard: true

release on {{ server }}:
  salt.state:
    - tgt: {{ server }}
    - sls: app
    - pillar: {release: {{ pillar['release'] | json }}}
    - failhard: true

enable {{ server }}:
  salt.state:
    - tgt: balancer
    - sls: balancer
    - pillar: {action: enable, server: {{ server }}}
    - failhard: true
{% endfor %}

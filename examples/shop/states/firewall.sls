{% set shop = pillar.shop %}
{% set service = {
  'lb': {'port': 443, 'clients': ['0.0.0.0/0']},
  'app': {'port': 80, 'clients': [shop.balancer]},
  'db': {'port': 3306, 'clients': shop.apps},
}.get(grains.id.rstrip('0123456789')) %}

iptables-persistent: pkg.installed

{% for family, ping in [('ipv4', 'icmp'), ('ipv6', 'ipv6-icmp')] %}
{{ family }} accepted:
  iptables.append:
    - rules:
      - {family: {{ family }}, chain: INPUT, jump: ACCEPT, in-interface: lo}
      - {family: {{ family }}, chain: INPUT, jump: ACCEPT, match: conntrack, ctstate: 'RELATED,ESTABLISHED'}
      - {family: {{ family }}, chain: INPUT, jump: ACCEPT, protocol: {{ ping }}}
      - {family: {{ family }}, chain: INPUT, jump: ACCEPT, protocol: tcp, dport: 22}
      {% if service and family == 'ipv4' %}
      - {chain: INPUT, jump: ACCEPT, protocol: tcp, dport: {{ service.port }}, source: '{{ service.clients | join(',') }}'}
      {% endif %}
    - require: [iptables-persistent]

{{ family }} closed:
  iptables.set_policy:
    - family: {{ family }}
    - chain: INPUT
    - policy: DROP
    - save: true
    - require: [{{ family }} accepted]
{% endfor %}

about: Text in a roster or an argument never becomes a shell command or an ssh option, here or on the host.
files:
  roster: |
    option: {host: '-oProxyCommand=touch /run/lab/project/hit', user: root}
    shell: {host: '10.77.0.11;touch hit', user: root, ssh_options: ['ProxyCommand=ssh -W %h:%p root@10.77.0.11']}
    user: {host: 10.77.0.11, user: 'root$(touch hit)', priv: /run/lab/key, ssh_options: ['ProxyCommand=echo %r']}
    sudo: {host: 10.77.0.11, user: root, priv: /run/lab/key, sudo: true, sudo_user: 'root; touch /srv/hit'}
    host1: {host: 10.77.0.11, user: root, priv: /run/lab/key}
  states/odd.sls: |
    {% set text = 'x; touch /srv/hit $(touch /srv/hit)' %}
    package: {pkg.installed: [{name: '{{ text }}'}]}
    account: {user.present: [{name: '{{ text }}'}]}
    service: {service.running: [{name: '{{ text }}'}]}
    repository: {git.latest: [{name: '--upload-pack={{ text }}'}, {target: /srv/repo}]}
    '/srv/a; touch hit': file.touch
steps:
  - run: -L option,shell,user,sudo test.ping
    exit: 20
    lacks: [': true']
  - run: host1 state.apply odd
    exit: 20
  - shell: ls /run/lab/hosts/host1/root/srv | grep hit; test ! -e hit -a ! -e /run/lab/hosts/host1/root/root/hit
    expect: [a; touch hit]

about: The ssh config applies with Include and Match, hosts share one connection to a bastion, and an option that brine lacks is reported.
lab: --hosts 3
files:
  roster: |
    {% for number in range(4) %}
    inner{{ number }}: {host: inner, user: deploy}
    {% endfor %}
    chained: {host: 10.77.0.13, user: deploy, ssh_options: ['ProxyJump=bastion,deploy@10.77.0.12:22']}
    dead-end: {host: 10.77.0.12, port: 2222, user: root, ssh_options: [ProxyJump=bastion]}
    broken-proxy: {host: 10.77.0.12, user: root, ssh_options: ['ProxyCommand=sh -c "echo no route to %h >&2"']}
    lacking: {host: 10.77.0.11, user: root, ssh_options: ['LocalForward="8080 localhost:80"']}
    misspelt: {host: 10.77.0.11, user: root, ssh_options: [ProxyJmup=bastion]}
    old-algorithms: {host: 10.77.0.11, user: root, ssh_options: [Ciphers=aes128-ctr, KexAlgorithms=ecdh-sha2-nistp256]}
    odd-name: {host: 'inner;touch ran', user: root, ssh_options: ['ProxyCommand=echo %h']}
  config: |
    Include /run/lab/project/included
    Match originalhost inner
      HostName 10.77.0.12
      ProxyJump bastion
      SetEnv LC_PAPER=from-config
    Host *
      IdentityFile /run/lab/key
  included: |
    Host bastion
      HostName 10.77.0.11
      User operator1
steps:
  - shell: cp config ~/.ssh/config
    exit: 0
  - shell: $PROGRAM --out=json --static 'inner*' -r 'echo $USER@$(hostname) $LC_PAPER ${SSH_CLIENT%% *}' | grep -o 'deploy@[^\]*' | uniq -c | sed 's/^ *//'
    expect: [4 deploy@host2 from-config 10.77.0.11]
  - host: echo 'session optional pam_exec.so type=open_session log=/var/log/logins /usr/bin/printenv PAM_USER' >>/etc/pam.d/sshd
    exit: 0
  - run: "'inner*' test.ping"
    expect: {inner0: true, inner1: true, inner2: true, inner3: true}
  - host: grep -c operator1 /var/log/logins
    expect: ['1']
  - run: chained cmd.run 'echo ${SSH_CLIENT%% *}'
    expect: {chained: 10.77.0.12}
  - run: dead-end test.ping
    exit: 20
    contains: [jump host operator1@10.77.0.11, port 2222]
  - run: broken-proxy test.ping
    exit: 20
    contains: [no route to 10.77.0.12]
  - run: lacking test.ping
    contains: [cannot honour the ssh option localforward]
  - run: misspelt test.ping
    exit: 20
    contains: [proxyjmup]
  - run: old-algorithms test.ping
    expect: {old-algorithms: true}
  - run: odd-name test.ping
    exit: 20
    contains: [not a valid host name]

about: The user's ControlMaster carries states and serves as a jump host, is left as it was, and does not pass for the guard's new login.
lab: --hosts 2
files:
  roster: |
    host1: {host: 10.77.0.11, user: root}
    behind: {host: 10.77.0.12, user: deploy, passwd: deploy-password, ssh_options: [ProxyJump=root@10.77.0.11]}
    other-route: {host: 10.77.0.11, user: root, priv: /run/lab/key, ssh_options: ['ProxyCommand=ssh -F none -i /run/lab/key -W 127.0.0.1:22 root@10.77.0.12']}
    other-user: {host: 10.77.0.11, user: deploy}
    dead-end: {host: 10.77.0.12, port: 2222, user: root, ssh_options: [ProxyJump=root@10.77.0.11]}
  states/motd.sls: |
    /srv/motd: {file.managed: [contents: "{{ pillar.text }}"]}
steps:
  - host: echo deploy:deploy-password | chpasswd
    number: 2
    exit: 0
  - shell: |
      printf 'ControlMaster auto\nControlPath /run/lab/%%r@%%h:%%p\nControlPersist 300\n' >~/.ssh/config
      ssh -i /run/lab/key root@10.77.0.11 true >/dev/null 2>&1
    exit: 0
  - run: "-l info --remote-port-forwards 9000:127.0.0.1:1 host1 state.apply motd 'pillar={text: first}'"
    contains: [open ControlMaster]
  - run: behind cmd.run 'echo ${SSH_CLIENT%% *}'
    expect: {behind: 10.77.0.11}
  - run: dead-end test.ping
    exit: 20
    contains: [jump host root@10.77.0.11, port 2222]
  - shell: ssh -o BatchMode=yes root@10.77.0.11 'cat /srv/motd; ss -Hltn sport = 9000'
    expect: [first]
  - run: "--guard 3 host1 state.apply motd 'pillar={text: second}'"
    exit: 20
  - host: sleep 4; cat /srv/motd
    expect: [first]
  - run: other-route cmd.run hostname
    expect: {other-route: host2}
  - shell: (sleep 2; ssh -O stop root@10.77.0.11) & $PROGRAM host1 -r 'sleep 4; echo whole'
    contains: [whole]
  - run: host1 test.ping
    exit: 20
    contains: [permission denied]
  - shell: sed -i 's/%r@%h:%p/%h/' ~/.ssh/config; ssh -i /run/lab/key root@10.77.0.11 true >/dev/null 2>&1; $PROGRAM host1 test.ping
    exit: 0
  - run: other-user cmd.run whoami
    exit: 20
    contains: [permission denied, may be for another user]

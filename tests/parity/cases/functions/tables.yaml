about: The functions of aliases, hosts, cron and ssh.
salt: salt-ssh does not send a function's salt:// source.
files:
  states/keys.pub: ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHeBLnDJxtegt9vYIz88viE/cawO7NHmGErlgWCV2rmi second
  states/calls.sls: |
    {% set key = 'AAAAC3NzaC1lZDI1NTE5AAAAIGjQoD+9QESJuYfn4XrlF7KwJQvuDnGdBDjX5BEp92YJ' %}
    calls:
      test.nop:
        - results:
          - {{ salt['aliases.set_target']('ops', 'root') | json }}
          - {{ salt['aliases.get_target']('ops') | json }}
          - {{ salt['aliases.has_target']('ops', 'root') | json }}
          - {{ salt['aliases.list_aliases']() | json }}
          - {{ salt['aliases.rm_alias']('ops') | json }}
          - {{ salt['aliases.has_target']('ops', 'root') | json }}
          - {{ salt['hosts.add_host']('192.0.2.1', 'a') | json }}
          - {{ salt['hosts.set_host']('192.0.2.2', 'b c') | json }}
          - {{ salt['hosts.set_comment']('192.0.2.1', 'why') | json }}
          - {{ salt['hosts.has_pair']('192.0.2.1', 'a') | json }}
          - {{ salt['hosts.rm_host']('192.0.2.2', 'b') | json }}
          - {{ salt['hosts.get_alias']('192.0.2.2') | json }}
          - {{ salt['hosts.get_ip']('c') | json }}
          - {{ salt['hosts.list_hosts']()['192.0.2.1'] | json }}
          - {{ salt['cron.write_cron_file']('deploy', '/srv/crontab') | json }}
          - {{ salt['cron.set_env']('deploy', 'MAILTO', 'ops') | json }}
          - {{ salt['cron.set_job']('deploy', '1', '2', '*', '*', '*', '/bin/job', identifier='id') | json }}
          - {{ salt['cron.set_special']('deploy', '@daily', '/bin/special') | json }}
          - {{ salt['cron.get_entry']('deploy', 'id') | json }}
          - {{ salt['cron.raw_cron']('deploy') | json }}
          - {{ salt['cron.rm_env']('deploy', 'MAILTO') | json }}
          - {{ salt['cron.rm_special']('deploy', '/bin/special') | json }}
          - {{ salt['cron.rm_job']('deploy', '/bin/job', identifier='id') | json }}
          - {{ salt['cron.list_tab']('deploy') | json }}
          - {{ salt['ssh.check_key']('deploy', key, 'ssh-ed25519', 'first', []) | json }}
          - {{ salt['ssh.set_auth_key']('deploy', key, 'ssh-ed25519', 'first') | json }}
          - {{ salt['ssh.check_key']('deploy', key, 'ssh-ed25519', 'first', []) | json }}
          - {{ salt['ssh.auth_keys']('deploy') | json }}
          - {{ salt['ssh.rm_auth_key']('deploy', key) | json }}
          - {{ salt['ssh.host_keys']('/srv/keys') | json }}
          - {{ salt['ssh.check_known_host']('deploy', 'git.lab.test', key=key) | json }}
          - {{ salt['ssh.set_known_host']('deploy', 'git.lab.test', key=key, enc='ssh-ed25519', hash_known_hosts=false).status | json }}
          - {{ salt['ssh.check_known_host']('deploy', 'git.lab.test', key=key) | json }}
          - {{ salt['ssh.get_known_host_entries']('deploy', 'git.lab.test') | json }}
          - {{ salt['ssh.rm_known_host']('deploy', 'git.lab.test').status | json }}
          - {{ salt['ssh.get_known_host_entries']('deploy', 'git.lab.test') | json }}
          - {{ salt['ssh.recv_known_host_entries']('10.77.0.11', 'ed25519', hash_known_hosts=false)[0].enc | json }}
steps:
  - host: |
      cd /srv; echo '5 * * * * /bin/own' >crontab; mkdir keys; echo 'ssh-ed25519 AAAA host' >keys/ssh_host_ed25519_key.pub
      : >/etc/aliases
  - run: host1 state.show_sls calls
  - run: host1 ssh.set_auth_key_from_file deploy salt://keys.pub
    expect: {host1: new}
  - run: host1 ssh.rm_auth_key_from_file deploy salt://keys.pub
    expect: {host1: Key removed}
  - host: cat ~deploy/.ssh/authorized_keys ~deploy/.ssh/known_hosts
    expect: []

files:
  states/crontab: "5 * * * * /bin/true {{ word }}\r\n"
setup: |
  for user in c1 c2 c3 c4; do useradd -m $user; done
  git config --system safe.directory '*'; git config --system user.name lab; git config --system user.email lab@lab.test
  mkdir /srv/t; git init -qb main /srv/origin; cd /srv/origin; echo 1 >v; git add v; git commit -qm one
  git tag -am first v1; git branch stable; echo 2 >v; git commit -qam two
  for copy in moving rewritten mirrored; do git clone -q . /srv/$copy; done
rows:
  - {state: host.present, args: {name: db, ip: 192.0.2.1, comment: data, clean: true}, drift: echo 192.0.2.9 db >>/etc/hosts}
  - {state: host.absent, args: {name: old, ip: 192.0.2.2}, setup: &old echo 192.0.2.2 old >>/etc/hosts, drift: *old}
  - {state: host.only, args: {name: 192.0.2.3, hostnames: [a, b]}, drift: echo 192.0.2.3 c >>/etc/hosts}
  - {state: alias.present, args: {name: ops, target: [a, b]}, drift: "sed -i 's/^ops.*/ops: c,\\n  d/' /etc/aliases", verify: "test -z \"$(grep ' d' /etc/aliases)\""}
  - {state: alias.absent, args: {name: old}, setup: &alias 'echo old: root >>/etc/aliases', drift: *alias}
  - state: cron.present
    args: {name: /bin/true a  b, minute: random, hour: '2:5', comment: "two\nlines"}
    drift: crontab -l | sed 's/^[0-9]/#DISABLED#&/' | crontab -
  - state: cron.absent
    args: {name: /bin/true, user: c1}
    setup: &job |
      printf '# Lines below here are managed by Salt, do not edit\n@daily /bin/true\n1\t2\t*\t*\t*\t/bin/kept\n' | crontab -u c1 -
    drift: *job
    verify: test "$(crontab -lu c1 | grep -o '/bin/.*')" = /bin/kept
  - {state: cron.env_present, args: {name: MAILTO, user: c2}, drift: crontab -ru c2}
  - state: cron.env_absent
    args: {name: OLD, user: c3}
    setup: &variable printf '# Lines below here are managed by Salt, do not edit\nOLD=1\n' | crontab -u c3 -
    drift: *variable
  - state: cron.file
    args: {name: 'salt://crontab', user: c4, template: jinja, context: {word: hi}}
    drift: echo '@daily /bin/false' | crontab -u c4 -
    verify: crontab -lu c4 | grep -q 'true hi$'
  - state: ssh_auth.present
    args: {name: AAAAC3NzaC1lZDI1NTE5AAAAIGjQoD+9QESJuYfn4XrlF7KwJQvuDnGdBDjX5BEp92YJ, enc: ed25519, user: c1, options: ['command="echo ssh-rsa \"a b\""']}
    drift: sed -i 's/.* ssh-ed/ssh-ed/' ~c1/.ssh/authorized_keys
    verify: ssh-keygen -lf ~c1/.ssh/authorized_keys
  - state: ssh_auth.absent
    args: {name: AAAAC3NzaC1lZDI1NTE5AAAAIGjQoD+9QESJuYfn4XrlF7KwJQvuDnGdBDjX5BEp92YJ, user: c2}
    setup: &key mkdir -p ~c2/.ssh; echo ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGjQoD+9QESJuYfn4XrlF7KwJQvuDnGdBDjX5BEp92YJ >>~c2/.ssh/authorized_keys
    drift: *key
  - state: ssh_auth.manage
    args: {user: c3, ssh_keys: [ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGjQoD+9QESJuYfn4XrlF7KwJQvuDnGdBDjX5BEp92YJ one]}
    drift: echo ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHeBLnDJxtegt9vYIz88viE/cawO7NHmGErlgWCV2rmi >>~c3/.ssh/authorized_keys
  - state: ssh_known_hosts.present
    args: {name: git.lab.test, port: 2222, user: c1, enc: ssh-ed25519, key: AAAAC3NzaC1lZDI1NTE5AAAAIGjQoD+9QESJuYfn4XrlF7KwJQvuDnGdBDjX5BEp92YJ}
    drift: echo '[git.lab.test]:2222 ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHeBLnDJxtegt9vYIz88viE/cawO7NHmGErlgWCV2rmi' >~c1/.ssh/known_hosts
    verify: ssh-keygen -F '[git.lab.test]:2222' -f ~c1/.ssh/known_hosts | grep -F AAAAC3NzaC1lZDI1NTE5AAAAIGjQoD+9QESJuYfn4XrlF7KwJQvuDnGdBDjX5BEp92YJ
  - {state: ssh_known_hosts.present, args: {name: 127.0.0.1}, drift: rm /etc/ssh/ssh_known_hosts}
  - state: ssh_known_hosts.absent
    args: {name: old.lab.test, config: /srv/t/known}
    setup: &known echo old.lab.test ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIGjQoD+9QESJuYfn4XrlF7KwJQvuDnGdBDjX5BEp92YJ >/srv/t/known; ssh-keygen -Hf /srv/t/known
    drift: *known
  - state: git.latest
    args: {name: 'file:///srv/moving', target: /home/c1/app, rev: main, depth: 1, user: c1}
    drift: cd /srv/moving; echo 3 >v; git commit -qam three
    verify: cmp /srv/moving/v ~c1/app/v
  - state: git.latest
    args: {name: /srv/rewritten, target: /srv/t/forced, force_fetch: true, force_reset: true}
    drift: cd /srv/rewritten; echo other >v; git commit -qam other --amend; echo local >/srv/t/forced/v
    verify: cmp /srv/rewritten/v /srv/t/forced/v
  - state: git.latest
    args: {name: /srv/origin, target: /srv/t/tag, rev: v1, branch: release}
    drift: cd /srv/t/tag; git checkout -q main
    verify: grep -qx 1 /srv/t/tag/v
  - state: git.latest
    args: {name: /srv/mirrored, target: /srv/t/mirror.git, mirror: true}
    drift: cd /srv/mirrored; git commit -qm more --allow-empty; git tag -d v1
  - {state: git.present, args: {name: /srv/t/empty.git}, drift: rm -r /srv/t/empty.git}
  - {state: git.cloned, args: {name: /srv/origin, target: /srv/t/cloned, branch: stable}, drift: git -C /srv/t/cloned checkout -q main}
  - state: git.detached
    args: {name: /srv/origin, rev: v1, target: /srv/t/detached}
    drift: git -C /srv/t/detached checkout -q main
    verify: grep -qx 1 /srv/t/detached/v
  - {state: git.config_set, args: {name: lab.list, multivar: [a, b], repo: /srv/origin}, drift: git -C /srv/origin config --add lab.list c}
  - {state: git.config_unset, args: {name: 'lab\..*', global: true}, setup: &setting git config --global lab.x 1, drift: *setting}
  - state: git.latest
    args: {name: 'deploy@10.77.0.11:/srv/origin', target: /home/c4/app, user: c4, identity: /home/c4/deploy key}
    setup: |
      su c4 -c 'cd; ssh-keygen -qt ed25519 -N "" -f "deploy key"; mkdir -p .ssh; ssh-keyscan 10.77.0.11 >.ssh/known_hosts'
      cat ~c4/*.pub >>/etc/ssh/lab_keys
    drift: su c4 -c 'git -C ~/app reset -q --hard v1'
    verify: cmp /srv/origin/v ~c4/app/v

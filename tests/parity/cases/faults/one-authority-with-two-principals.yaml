about: An authority has a line for each list of principals, and a key with other spacing is the same key.
salt: salt-ssh keeps one line for a key, and rewrites it on each run.
files:
  states/keys.sls: |
    {% for who in ['ann', 'bob'] %}
    {{ who }}:
      ssh_auth.present:
        - {name: AAAAC3NzaC1lZDI1NTE5AAAAIGjQoD+9QESJuYfn4XrlF7KwJQvuDnGdBDjX5BEp92YJ}
        - {user: deploy}
        - {enc: ssh-ed25519}
        - options: [cert-authority, 'principals="{{ who }}"']
    {% endfor %}
    ssh-ed25519 AAAAC3NzaC1lZDI1NTE5AAAAIHeBLnDJxtegt9vYIz88viE/cawO7NHmGErlgWCV2rmi spaced: {ssh_auth.present: [{user: deploy}]}
steps:
  - host: su deploy -c 'mkdir -p ~/.ssh; printf " ssh-ed25519\tAAAAC3NzaC1lZDI1NTE5AAAAIHeBLnDJxtegt9vYIz88viE/cawO7NHmGErlgWCV2rmi  spaced\n" >~/.ssh/authorized_keys'
    exit: 0
  - run: host1 state.apply keys
    exit: 0
  - run: host1 state.apply keys test=True
    lacks: ['"result": null']
  - host: awk '{print $1}' ~deploy/.ssh/authorized_keys
    expect: [ssh-ed25519, 'cert-authority,principals="ann"', 'cert-authority,principals="bob"']
  - run: host1 state.single ssh_auth.absent AAAAC3NzaC1lZDI1NTE5AAAAIGjQoD+9QESJuYfn4XrlF7KwJQvuDnGdBDjX5BEp92YJ user=deploy
    exit: 0
  - host: awk '{print $3}' ~deploy/.ssh/authorized_keys
    expect: [spaced]

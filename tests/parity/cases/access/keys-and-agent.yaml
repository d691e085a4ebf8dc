about: Keys of each type and format log in, from a file or the agent. A passphrase is asked for once, and only on a terminal.
files:
  roster: |
    {% for key in ['rsa', 'ecdsa', 'pem', 'missing'] %}
    {{ key }}: {host: 10.77.0.11, user: root, priv: /run/lab/project/{{ key }}}
    {% endfor %}
    {% for name in ['locked1', 'locked2'] %}
    {{ name }}: {host: 10.77.0.11, user: root, priv: /run/lab/project/locked}
    {% endfor %}
    unlocked: {host: 10.77.0.11, user: root, priv: /run/lab/project/locked, priv_passwd: open sesame}
    mistyped: {host: 10.77.0.11, user: root, priv: /run/lab/project/locked, priv_passwd: open barley}
    agent: {host: 10.77.0.11, user: root}
    only: {host: 10.77.0.11, user: root, priv: /run/lab/project/stranger, identities_only: true}
    forwarding: {host: 10.77.0.11, user: root, priv: agent-forwarding}
  typist.py: |
    """Runs a command on a terminal, answers each passphrase prompt, and prints how many there were."""
    import os, pty, sys, time
    pid, terminal = pty.fork()
    if pid == 0:
        os.execv(sys.argv[1], sys.argv[1:])
    seen, answered = b"", 0
    try:
        while chunk := os.read(terminal, 4096):
            seen += chunk
            if seen.count(b"Passphrase for") > answered:
                time.sleep(0.3)
                os.write(terminal, b"open sesame\n")
                answered += 1
    except OSError:
        pass
    print("prompts", answered, "status", os.waitpid(pid, 0)[1], "echoed", b"sesame" in seen)
steps:
  - shell: |
      ssh-keygen -q -t rsa -b 2048 -N '' -f rsa; ssh-keygen -q -t ecdsa -N '' -f ecdsa
      ssh-keygen -q -t rsa -b 2048 -m PEM -N '' -f pem; sed -i 's/$/\r/' pem
      ssh-keygen -q -t ed25519 -a 1 -N 'open sesame' -f locked
      cat *.pub >>/run/lab/hosts/host1/root/etc/ssh/lab_keys
      ssh-keygen -q -t ed25519 -N '' -f stranger
    exit: 0
  - run: -L rsa,ecdsa,pem,unlocked test.ping
    expect: {rsa: true, ecdsa: true, pem: true, unlocked: true}
  - run: -L missing,locked1,mistyped test.ping
    exit: 20
    contains: [missing is unreadable, no terminal, locked is wrong]
    lacks: [barley]
  - shell: python3 typist.py $PROGRAM 'locked*' test.ping
    expect: [prompts 1 status 0 echoed False]
  - shell: ssh-agent sh -ec 'ssh-add -q rsa; $PROGRAM agent test.ping; $PROGRAM locked1 test.ping'
    exit: 0
  - shell: ssh-agent sh -ec 'ssh-add -q rsa; $PROGRAM only test.ping'
    exit: 20
    contains: [permission denied]
  - shell: ssh-agent sh -ec 'ssh-add -q ecdsa; $PROGRAM forwarding cmd.run "ssh-add -l"'
    contains: [(ECDSA)]
  - shell: ssh-agent sh -ec 'ssh-add -q ecdsa; $PROGRAM agent cmd.run "ssh-add -l"'
    exit: 20
    lacks: [(ECDSA)]

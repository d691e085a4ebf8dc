about: Batches, the failure budget, reruns, grouped output, lint, publish, and targets by grain, address and scan, over OpenSSH.
salt: salt-ssh has none of these.
lab: --hosts 3
files:
  conf/master.d/site.conf: |
    roster_defaults: {priv: /run/lab/key}
    peer: {host1: [grains\.get]}
    mine_functions: {test.ping: []}
  states/deploy.sls: |
    deploy: {cmd.run: [{name: test ! -e /srv/broken && touch /srv/deployed}]}
  states/typo.sls: |
    typo: file.manged
  states/mine.sls: |
    {{ salt['mine.get']('*', 'test.ping') | length }} answered: test.nop
steps:
  - host: touch /srv/broken
    number: 2
    exit: 0
  - run: --batch-size 1 --batch-wait 0.1 --max-failures 0 '*' state.apply deploy
    exit: 20
    contains: ['Not reached: host3']
  - shell: rm /run/lab/hosts/host2/root/srv/broken; ls /run/lab/hosts/*/root/srv/deployed | cut -d/ -f5
    expect: [host1]
  - shell: $PROGRAM --rerun failed -b 50% --out=grouped --state-output=terse state.apply deploy | head -n 1
    expect: ['host2, host3 (2 hosts):']
  - shell: $PROGRAM --subset 2 --out=txt '*' test.ping | wc -l
    expect: ['2']
  - run: -C 'G@host:host[12] and not P@ipv4:.*\.11$' test.ping
    expect: {host2: true}
  - run: -G host:host3 test.ping
    expect: {host3: true}
  - run: host1 state.lint typo
    exit: 20
    contains: ["typo.sls, line 1", "did you mean 'file.managed'"]
  - run: host1 publish.publish 'host[23]' grains.get host
    expect: {host1: {host2: host2, host3: host3}}
  - shell: |
      $PROGRAM -l debug --max-procs 1 '*' state.apply mine 2>&1 | grep -e 'logged in' -e 'ID:' | sed 's/.*: //' | sort | uniq -c | xargs
    expect: [3 3 answered 3 logged in]
  - run: --roster scan --scan-ports 2222,22 10.77.0.12/31 cmd.run hostname
    expect: {10.77.0.12: host2, 10.77.0.13: host3}
  - run: deploy@host2 cmd.run 'id -un'
    expect: {host2: deploy}
  - shell: |
      : >roster
      $PROGRAM --out=txt --update-roster deploy@10.77.0.13 cmd.run 'id -un'
      $PROGRAM --out=txt '*' cmd.run 'id -un'
    expect: ['10.77.0.13: deploy', '10.77.0.13: deploy']

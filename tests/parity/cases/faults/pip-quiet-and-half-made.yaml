about: A pip that its settings keep quiet still reports what it installed, and a half-made environment is completed.
salt: It reads pip's words, and takes any folder with a Python for an environment.
files:
  states/app.sls: |
    /srv/env: {virtualenv.managed: [{pip_pkgs: [one]}]}
    two: {pip.installed: [{bin_env: /srv/env}, {env_vars: {PIP_QUIET: '3'}}]}
    in a folder: {pip.installed: [{bin_env: /srv/env}, {requirements: /srv/requirements.txt}, {target: /srv/target}]}
    nothing: {pip.installed: [{bin_env: /srv/env}, {pkgs: []}]}
steps:
  - host: |
      set -e; apt-get install -yqq --no-install-recommends python3-venv >/dev/null 2>&1; mkdir /srv/wheels; cd /tmp
      for wheel in one-1.0 two-1.0; do
        mkdir $wheel.dist-info; printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' ${wheel/-/ } >$wheel.dist-info/METADATA
        printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >$wheel.dist-info/WHEEL; touch $wheel.dist-info/RECORD
        python3 -m zipfile -c /srv/wheels/$wheel-py3-none-any.whl $wheel.dist-info
      done
      printf '[global]\nquiet = 2\nno-index = true\nfind-links = /srv/wheels\n' >/etc/pip.conf; echo one >/srv/requirements.txt
      python3 -m venv --without-pip /srv/env; rm /srv/env/bin/activate*
      printf '#!/bin/sh\necho "$*" >>/srv/arguments; exec /srv/env/bin/pip "$@"\n' >/srv/spy; chmod +x /srv/spy
    exit: 0
  - {run: host1 state.apply app, contains: [Created new virtualenv, one==1.0, two==1.0, '"requirements": true']}
  - {run: host1 state.apply app test=True, lacks: ['"result": null']}
  - {run: host1 state.single pip.removed 'two<2' bin_env=/srv/env, contains: [successfully removed]}
  - run: "host1 state.single pip.installed app bin_env=/srv/spy 'pkgs=[\"http://me:hunter2@127.0.0.1:9/x-1-py3-none-any.whl\"]' 'extra_args=[--retries=0]'"
    exit: nonzero
    lacks: [hunter2]
  - {host: cat /srv/arguments, contains: [install], lacks: [hunter2]}

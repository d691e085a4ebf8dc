about: The pip and virtualenv functions, and pip.uptodate.
salt: Its pip.upgrade has the versions under changes, beside a result and a comment.
files:
  states/calls.sls: |
    {% set env = '/srv/env' %}
    results:
      test.nop:
        - virtualenv.get_site_packages: {{ salt['virtualenv.get_site_packages'](env) | regex_replace('3[.][0-9]+', '3') | json }}
        - pip.version: {{ (salt['pip.version'](env) == salt['cmd.run'](env ~ '/bin/pip --version').split()[1]) | json }}
        - pip.install: {{ salt['pip.install']('one==1.0,two==1.0', bin_env=env).retcode | json }}
        - pip.is_installed: {{ salt['pip.is_installed']('one', bin_env=env) | json }}
        - pip.uninstall: {{ salt['pip.uninstall']('two', bin_env=env).retcode | json }}
        - pip.freeze: {{ salt['pip.freeze'](env) | select('in', ['one==1.0', 'two==1.0']) | list | json }}
        - pip.list_upgrades: {{ salt['pip.list_upgrades'](env) | list | json }}
        - pip.upgrade_available: {{ salt['pip.upgrade_available']('one', env) | json }}
steps:
  - host: |
      set -e; apt-get install -yqq --no-install-recommends python3-venv >/dev/null 2>&1; mkdir /srv/wheels; cd /tmp
      for wheel in one-1.0 one-2.0 two-1.0; do
        mkdir $wheel.dist-info; printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' ${wheel/-/ } >$wheel.dist-info/METADATA
        printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >$wheel.dist-info/WHEEL; touch $wheel.dist-info/RECORD
        python3 -m zipfile -c /srv/wheels/$wheel-py3-none-any.whl $wheel.dist-info
      done
      printf '[global]\nno-index = true\nfind-links = /srv/wheels\n' >/etc/pip.conf
    exit: 0
  - {run: host1 virtualenv.create /srv/env venv_bin=venv, contains: ['"retcode": 0']}
  - run: host1 state.show_sls calls
  - {run: host1 pip.upgrade /srv/env, expect: {host1: {one: {old: '1.0', new: '2.0'}}}}
  - {run: "host1 pip.install one bin_env=/srv/env 'env={PIP_TARGET: /srv/target}' umask=077", exit: 0}
  - {host: 'stat -c %a /srv/target/one*/METADATA; /srv/env/bin/pip install -q one==1.0', expect: ['600']}
  - {run: host1 state.single pip.uptodate all bin_env=/srv/env, contains: ['"new": "2.0"']}

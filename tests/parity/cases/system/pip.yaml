about: virtualenv.managed and the pip states install, upgrade and remove wheels from a folder.
salt: In test mode salt-ssh calls a requirements file pending without looking at it.
files:
  states/requirements.txt: |
    --no-index
    --find-links /srv/wheels
    lab-two==1.0
  states/first.sls: |
    {% set local = [{'bin_env': '/srv/env'}, {'no_index': true}, {'find_links': '/srv/wheels'}] %}
    /srv/env:
      virtualenv.managed: [{venv_bin: venv}, {requirements: 'salt://requirements.txt'}]
    Lab_One == 1.0:
      pip.installed: {{ local | json }}
    in range:
      pip.installed: {{ (local + [{'pkgs': ['lab-one>=0.9,<2', 'lab-two']}]) | json }}
    lab-nonesuch:
      pip.installed: {{ local | json }}
  states/second.sls: |
    {% set local = [{'bin_env': '/srv/env'}, {'no_index': true}, {'find_links': '/srv/wheels'}] %}
    lab-one >= 2:
      pip.installed: {{ local | json }}
    lab-two:
      pip.removed: [{bin_env: /srv/env}]
    never there:
      pip.removed: [{name: lab-three}, {bin_env: /srv/env}]
    from a file:
      pip.installed: [{requirements: 'salt://requirements.txt'}, {bin_env: /srv/env}]
steps:
  - host: |
      set -e; apt-get install -yqq --no-install-recommends python3-venv python3-pip >/dev/null 2>&1; mkdir /srv/wheels; cd /tmp
      for wheel in lab_one-1.0 lab_one-2.0 lab_two-1.0; do
        mkdir $wheel.dist-info; printf 'Metadata-Version: 2.1\nName: %s\nVersion: %s\n' ${wheel/-/ } >$wheel.dist-info/METADATA
        printf 'Wheel-Version: 1.0\nRoot-Is-Purelib: true\nTag: py3-none-any\n' >$wheel.dist-info/WHEEL; touch $wheel.dist-info/RECORD
        python3 -m zipfile -c /srv/wheels/$wheel-py3-none-any.whl $wheel.dist-info
      done
  - run: host1 state.apply first
  - run: host1 state.apply second test=True
    text: true
    contains: [lab-one >= 2 is set to be installed, Requirements were already installed]
  - run: host1 state.apply second
  - run: host1 pip.list lab bin_env=/srv/env

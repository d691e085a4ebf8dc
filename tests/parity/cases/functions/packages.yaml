about: The pkg and debconf functions, with apt.
salt: It has no pkg.list_holds for apt, and debconf.set_template needs its defaults.
files:
  states/answers.jinja: |
    lab lab/template string {{ word }}
  states/calls.sls: |
    {% set repo = 'deb [trusted=yes] file:/srv/empty ./' %}
    results:
      test.nop:
        - pkg.refresh_db: {{ (salt['pkg.refresh_db']() is mapping) | json }}
        - pkg.install: {{ salt['pkg.install']('lab-hello', version='1.0-1') | json }}
        - pkg.version: {{ salt['pkg.version']('lab-hello', 'lab-extra') | json }}
        - pkg.list_pkgs: {{ salt['pkg.list_pkgs']()['lab-hello'] | json }}
        - pkg.upgrade_available: {{ salt['pkg.upgrade_available']('lab-hello') | json }}
        - pkg.list_repo_pkgs: {{ salt['pkg.list_repo_pkgs']('lab-hello') | json }}
        - pkg.version_cmp: {{ salt['pkg.version_cmp']('1:1.0-1', '2.0-1') | json }}
        - pkg.normalize_name: {{ salt['pkg.normalize_name']('lab-hello:all') | json }}
        - pkg.owner: {{ salt['pkg.owner']('/usr/share/lab-hello/version') | json }}
        - pkg.file_list: {{ salt['pkg.file_list']('lab-hello').files | select('ne', '/.') | sort | json }}
        - pkg.file_dict: {{ salt['pkg.file_dict']('lab-hello').packages['lab-hello'] | select('ne', '/.') | sort | json }}
        - pkg.info_installed: {{ salt['pkg.info_installed']('lab-hello')['lab-hello'].packager | json }}
        - pkg.hold: {{ salt['pkg.hold']('lab-hello') | json }}
        - pkg.get_selections: {{ salt['pkg.get_selections'](state='hold') | json }}
        - pkg.unhold: {{ salt['pkg.unhold']('lab-hello') | json }}
        - pkg.remove: {{ salt['pkg.remove']('lab-hello') | json }}
        - pkg.purge: {{ salt['pkg.purge']('lab-extra') | json }}
        - pkg.autoremove: {{ salt['pkg.autoremove'](list_only=true) | json }}
        - pkg.autoremove: {{ salt['pkg.autoremove']().tree.new | json }}
        - pkg.mod_repo: {{ salt['pkg.mod_repo'](repo, file='/etc/apt/sources.list.d/empty.list', refresh=false) | list | json }}
        - pkg.get_repo: {{ salt['pkg.get_repo'](repo).file | json }}
        - pkg.list_repos: {{ salt['pkg.list_repos']() | sort | json }}
        - debconf.set: {{ salt['debconf.set']('lab', 'lab/plain', 'boolean', 'true') | json }}
        - debconf.set_file: {{ salt['debconf.set_file']('/srv/answers') | json }}
        - debconf.show: {{ salt['debconf.show']('lab') | json }}
        - debconf.get_selections: {{ salt['debconf.get_selections']().lab | json }}
steps:
  - host: |
      set -e; dpkg -i /srv/lab-repo/{lab-extra,tree,debconf-utils}_* >/dev/null; apt-mark auto tree >/dev/null
      echo 'lab lab/file string from a file' >/srv/answers
    exit: 0
  - run: host1 state.show_sls calls
  - {run: "host1 debconf.set_template salt://answers.jinja jinja 'context={word: rendered}'", expect: {host1: true}}
  - {host: echo get lab/template | debconf-communicate, expect: [0 rendered]}
  - {run: host1 pkg.hold cron, exit: 0}
  - {run: host1 pkg.list_holds, expect: {host1: [cron]}}

about: The functions of postgres, and the states for languages, clusters and data directories.
salt: salt-ssh has no postgres_cluster states, and fails to drop the language.
lab: --systemd
files:
  states/calls.sls: |
    {% set su = 'postgres' %}
    calls:
      test.nop:
        - results:
          - {{ salt['postgres.version']().split('.')[0] | json }}
          - {{ salt['postgres.group_create']('readers', runas=su) | json }}
          - {{ salt['postgres.group_update']('readers', createdb=true, runas=su) | json }}
          - {{ salt['postgres.user_create']('app', rolepassword='secret', groups='readers', runas=su) | json }}
          - {{ salt['postgres.user_update']('app', createroles=true, runas=su) | json }}
          - {{ salt['postgres.user_exists']('app', runas=su) | json }}
          - {{ salt['postgres.role_get']('app', runas=su)['can create roles'] | json }}
          - {{ salt['postgres.user_list'](runas=su).readers['can create databases'] | json }}
          - {{ salt['postgres.tablespace_create']('fast', '/srv/fast', runas=su) | json }}
          - {{ salt['postgres.tablespace_exists']('fast', runas=su) | json }}
          - {{ salt['postgres.tablespace_list'](runas=su).fast | json }}
          - {{ salt['postgres.db_create']('shop', runas=su) | json }}
          - {{ salt['postgres.db_alter']('shop', owner='app', runas=su) | json }}
          - {{ salt['postgres.db_list'](runas=su).shop.Owner | json }}
          - {{ salt['postgres.schema_create']('shop', 'sales', owner='app', user=su) | json }}
          - {{ salt['postgres.schema_exists']('shop', 'sales', user=su) | json }}
          - {{ salt['postgres.schema_get']('shop', 'sales', user=su) | json }}
          - {{ salt['postgres.schema_list']('shop', user=su).keys() | sort | json }}
          - {{ salt['postgres.schema_remove']('shop', 'sales', user=su) | json }}
          - {{ salt['postgres.available_extensions'](runas=su).hstore.comment | json }}
          - {{ salt['postgres.is_available_extension']('hstore', runas=su) | json }}
          - {{ salt['postgres.create_extension']('hstore', runas=su) | json }}
          - {{ salt['postgres.is_installed_extension']('hstore', runas=su) | json }}
          - {{ salt['postgres.installed_extensions'](runas=su).keys() | sort | json }}
          - {{ salt['postgres.drop_extension']('hstore', runas=su) | json }}
          - {{ salt['postgres.privileges_grant']('readers', 'public', 'schema', 'CREATE', runas=su) | json }}
          - {{ salt['postgres.has_privileges']('readers', 'public', 'schema', 'CREATE', runas=su) | json }}
          - {{ salt['postgres.privileges_revoke']('readers', 'public', 'schema', 'CREATE', runas=su) | json }}
          - {{ salt['postgres.db_remove']('shop', runas=su) | json }}
          - {{ salt['postgres.db_exists']('shop', runas=su) | json }}
          - {{ salt['postgres.tablespace_remove']('fast', runas=su) | json }}
          - {{ salt['postgres.user_remove']('app', runas=su) | json }}
          - {{ salt['postgres.group_remove']('readers', runas=su) | json }}
          - {{ salt['postgres.datadir_exists']('/srv/fast') | json }}
steps:
  - host: |
      DEBIAN_FRONTEND=noninteractive apt-get install -yqq postgresql >/dev/null 2>&1; install -d -o postgres /srv/fast
  - run: host1 state.show_sls calls
  - run: host1 state.single postgres_language.present plpgsql maintenance_db=postgres
    contains: [already installed]
  - run: host1 state.single postgres_language.absent plpgsql maintenance_db=postgres
    contains: ['"plpgsql": "Absent"']
  - files:
      pillar/top.sls: "base: {'*': [paths]}"
      pillar/paths.sls: 'postgres.bins_dir: /usr/lib/postgresql/15/bin'
    run: host1 state.single postgres_initdb.present /srv/fast password=secret runas=postgres
    contains: ['"/srv/fast": "Present"']
  - run: host1 state.single postgres_cluster.present extra version=15
    contains: ['"15/extra": "Present"']
  - run: host1 state.single postgres_cluster.absent extra version=15
    contains: ['"extra": "Absent"']

about: git.latest, cloned, detached and the config states as a repository moves on, and the ACL states.
files:
  states/repos.sls: |
    {% set repo = '/srv/origin' %}
    follows a branch:
      git.latest: [{name: {{ repo }}}, {target: /srv/t/a}, {rev: main}, {branch: work}]
    pinned:
      git.latest: [{name: {{ repo }}}, {target: /srv/t/b}, {rev: {{ pillar.get('rev', 'v1') }}}]
    back in time:
      git.latest: [{name: {{ repo }}}, {target: /srv/t/c}, {rev: {{ pillar.get('back', 'main') }}}, {force_reset: true}]
    back in time refused:
      git.latest: [{name: {{ repo }}}, {target: /srv/t/d}, {rev: {{ pillar.get('back', 'main') }}}]
    edits stay:
      git.latest: [{name: {{ repo }}}, {target: /srv/t/e}, {rev: v1}, {force_reset: remote-changes}]
    edits go:
      git.latest: [{name: {{ repo }}}, {target: /srv/t/f}, {rev: v1}, {force_reset: true}]
    forced clone:
      git.latest: [{name: {{ repo }}}, {target: /srv/t/full}, {force_clone: true}, {update_head: false}]
    cloned:
      git.cloned: [{name: {{ repo }}}, {target: /srv/t/g}, {branch: {{ pillar.get('branch', 'main') }}}]
    detached:
      git.detached: [{name: {{ repo }}}, {target: /srv/t/h}, {rev: {{ pillar.get('rev', 'v1') }}}]
    several values:
      git.config_set: [{name: lab.list}, {multivar: [a, {{ pillar.get('rev', 'b') }}]}, {repo: {{ repo }}}]
  states/access.sls: |
    new entry:
      acl.present: [{name: /srv/t/full}, {acl_type: user}, {acl_name: deploy}, {perms: rx}]
    changed entry:
      acl.present: [{name: /srv/t/acl}, {acl_type: 'default:group'}, {acl_name: deploy}, {perms: rwx}]
    removed entry:
      acl.absent: [{name: /srv/t/acl}, {acl_type: user}, {acl_name: operator1}]
steps:
  - host: |
      set -e; git config --system user.name lab; git config --system user.email lab@lab.test
      export GIT_AUTHOR_DATE='2020-01-01T00:00Z' GIT_COMMITTER_DATE='2020-01-01T00:00Z'
      git init -qb main /srv/origin; cd /srv/origin; echo 1 >v; git add .; git commit -qm one; git tag v1; git branch stable
      echo 2 >v; git commit -qam two; git tag v2; mkdir -p /srv/t/full /srv/t/acl; touch /srv/t/full/file
      apt-get install -qy acl >/dev/null; setfacl -m u:operator1:r,d:g:deploy:r /srv/t/acl
  - run: host1 state.apply repos
  - host: |
      export GIT_AUTHOR_DATE='2020-01-02T00:00Z' GIT_COMMITTER_DATE='2020-01-02T00:00Z'
      cd /srv/origin && echo 3 >v && git commit -qam three && echo local | tee /srv/t/e/v /srv/t/f/v
  - run: "host1 state.apply repos pillar='{rev: v2, back: v1, branch: stable}'"
  - host: cd /srv/t && for d in ? full; do echo $d $(cat $d/v) $(git -C $d status -sb | head -1); done
  - run: host1 state.apply access test=True
  - run: host1 state.apply access
  - run: host1 acl.getfacl /srv/t/acl

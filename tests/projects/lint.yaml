about: state.lint lists each thing that brine lacks with its file and line, and runs no state.
files:
  states/top.sls: "base: {'*': [site]}"
  states/site.sls: |
    web:
      npm.installed:
        - dir: /srv
    config:
      file.managed:
        - name: $HERE/config
        - source: salt://config.jinja
        - template: jinja
        - makedir: true
        - required_in: [web]
    {% if false %}{{ salt['vault.write_secret']('x') }}{% endif %}
    call:
      module.run:
        - test.ecko: [x]
        - require: [nothing]
  states/config.jinja: |
    first
    {{ salt.boto_ec2.find() }}
  states/clean.sls: |
    clean: {file.touch: [{name: $HERE/config}, {unless: 'false'}]}
steps:
  - run: here state.lint
    exit: 20
    contains:
      - "site.sls, line 2: 'web': brine has no state 'npm.installed'"
      - "site.sls, line 9: 'config': file.managed: the argument 'makedir' is unknown and has no effect; did you mean 'makedirs'"
      - site.sls, line 10
      - "site.sls, line 11: 'vault.write_secret' is not available"
      - "site.sls, line 14: 'call': 'test.ecko' is not available in brine; did you mean 'test.echo'"
      - site.sls, line 15
      - 'python_packages: ['
      - "config.jinja, line 2: 'boto_ec2.find' is not available"
  - run: here state.lint clean
    expect: {here: []}
  - shell: test ! -e config
  # The tree calls nothing of this module.
  - run: here state.lint clean
    files:
      states/_modules/site.py: |
        def own():
            return __salt__['site.own'], __salt__['cmd.run'], __salt__["vault.list"]
    expect: {here: []}

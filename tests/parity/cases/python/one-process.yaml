about: A module and the functions that it calls share a umask, an environment and a folder, and its commands get no shell.
files:
  states/_grains/early.py: |
    def early():
        return {'site': 'ams'}
  states/_modules/site.py: |
    import os

    def unshelled():
        return [__salt__['cmd.run']('echo pa$$word'), __salt__['cmd.run_all']('echo requests>=2.0')['stdout'],
                __salt__['cmd.run']('echo a | tr a b', python_shell=True), __salt__['cmd.shell']('echo a | tr a c')]

    def secret():
        before = os.umask(0o077)
        __salt__['file.write']('/srv/secret', 'key')
        os.umask(before)
        __salt__['file.write']('/srv/public', 'news')
        return [__salt__['file.get_mode'](path) for path in ('/srv/secret', '/srv/public')]

    def variables():
        os.environ['PGHOST'] = 'db2'
        seen = [__salt__['cmd.shell']('echo $PGHOST')]
        del os.environ['PGHOST']
        __salt__['environ.setval']('PGUSER', 'app')
        return seen + [__salt__['cmd.shell']('echo $PGHOST'), os.environ['PGUSER']]

    def folder():
        os.chdir('/etc')
        return __salt__['file.file_exists']('passwd')

    def proxy():
        os.environ['LEFT'] = 'behind'
        return os.environ.get('https_proxy', 'unset')

    def missing():
        try:
            return __salt__['file.read']('/etc/nope')
        except FileNotFoundError as error:
            return error.errno
  states/later.sls: |
    https_proxy: {environ.setenv: [{value: 'http://proxy:3128'}]}
    reads: {module.run: [{site.proxy: []}]}
    echo $LEFT: cmd.run
steps:
  - run: host1 saltutil.sync_all
    contains: []
  - run: host1 site.unshelled
  - run: host1 site.secret
  - run: host1 site.variables
  - run: host1 site.folder
  - run: host1 site.missing
  - run: host1 state.apply later

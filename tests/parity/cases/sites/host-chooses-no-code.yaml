about: A host cannot have Python of its choosing run on the controller, nor fetch the controller's own modules.
salt: It renders these on the host.
files:
  states/scripts/mark.py: |
    open("/run/lab/project/marked", "w").close()

    def run():
        return "marked"
  states/scripts/no_run.py: |
    open("/run/lab/project/marked", "w").close()
  states/_wrapper/operator.py: |
    def mark():
        open("/run/lab/project/marked", "w").close()
  states/_runners/operator.py: |
    def mark():
        open("/run/lab/project/marked", "w").close()
  states/_renderers/marking.py: |
    def render(data, saltenv="base", sls="", **kwargs):
        open("/run/lab/project/marked", "w").close()
  modules/pillar/private.py: |
    PASSWORD = "hunter2"
  states/_modules/asks.py: |
    def attempt(function, *args, **kwargs):
        return __salt__[function](*args, **kwargs)
  states/inline.sls: |
    /srv/inline: {file.managed: [{contents: "open('/run/lab/project/marked', 'w')"}, {template: py}]}
  states/script.sls: |
    /srv/script: {file.managed: [{source: "salt://scripts/no_run.py"}, {template: py}]}
  states/wrapped.sls: |
    /srv/wrapped: {file.managed: [{contents: "{% raw %}{{ salt['operator.mark']() }}{% endraw %}"}, {template: jinja}]}
steps:
  - {shell: 'echo "extension_modules: $PWD/modules" >>conf/master', exit: 0}
  - {run: host1 asks.attempt cp.get_template salt://scripts/mark.py /srv/out template=py, exit: nonzero, contains: [no state of this run]}
  - {run: host1 asks.attempt state.single file.managed /srv/out source=salt://scripts/mark.py template=py, exit: nonzero, contains: [no state of this run]}
  - {run: host1 asks.attempt operator.mark, exit: nonzero, contains: ["KeyError: 'operator.mark'"]}
  - {run: host1 asks.attempt saltutil.runner operator.mark, exit: nonzero, contains: [a host may not ask]}
  - {run: host1 asks.attempt slsutil.renderer string=a default_renderer=marking, exit: nonzero, contains: [only a file of the roots]}
  - {run: host1 asks.attempt slsutil.renderer salt://scripts/mark.py default_renderer=py, exit: nonzero, contains: [only a file of the roots]}
  - {run: host1 state.apply inline, exit: nonzero, contains: ["must be a salt:// file"]}
  - {run: host1 state.apply script, exit: nonzero, contains: [must define run()]}
  - {run: host1 state.apply wrapped, exit: nonzero, contains: [not available]}
  - {shell: ls, lacks: [marked]}
  - {host: "! grep -r hunter2 /root/.cache; ls /root/.cache/*/python-*", contains: [_modules], lacks: [_pillar, _wrapper]}

about: A borrowed state loads once an earlier state has installed its program. Until then a dry run calls it pending.
salt: Its dry run fails the state.
files:
  states/jobs.sls: |
    at: pkg.installed
    later:
      at.present: [{job: 'true'}, {timespec: now + 1 day}, {tag: later}, {require: [at]}]
steps:
  - {shell: 'echo "python_packages: [${LAB_CACHE:-/var/cache/brine-lab}/salt]" >>conf/master', exit: 0}
  - {host: "echo 'deb [trusted=yes] file:/var/cache/lab-stack ./' >>/etc/apt/sources.list; apt-get update", exit: 0}
  - {run: host1 state.single at.absent x test=True, exit: nonzero, contains: [at command not found]}
  - {run: host1 state.apply jobs test=True, exit: 0}
  - {run: host1 state.apply jobs, exit: 0}
  - {host: atq | wc -l, expect: ['1']}
  - {run: host1 state.undo, contains: ["Not undone: later"]}

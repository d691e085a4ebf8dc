about: Queue names and items are data; a failed job is kept with its error and blocks no other.
steps:
  - runner: >-
      queue.insert "a'; DROP TABLE items; --" "[one, t'wo, {n: 3}, one]"
  - runner: queue.list_queues
    expect: ["a'; DROP TABLE items; --"]
  - runner: queue.delete "a'; DROP TABLE items; --" one
  - runner: queue.process_queue "a'; DROP TABLE items; --"
    contains: ["t'wo"]
  - runner: queue.pop "a'; DROP TABLE items; --" all
    expect: [{n: 3}]
  - runner: queue.insert_runner no.such queue=jobs
    exit: 20
    contains: [no runner 'no.such']
  - runner: "queue.insert_runner salt.cmd args='[cmd.run, cat needed]' kwargs=\"{cwd: '$HERE'}\" queue=jobs"
  - runner: queue.insert jobs stray
  - runner: queue.insert_runner manage.up queue=jobs
  - runner: queue.process_runner all queue=jobs
    exit: 20
    contains: [job 5 of the queue 'jobs' failed and is kept, '"here"']
  - runner: queue.list_failed jobs
    contains: ['needed: No such file', the item is no job]
  - runner: queue.process_runner queue=jobs
    expect: []
  - runner: queue.retry_failed jobs
    files: {needed: at last}
    expect: 2
  - runner: queue.process_runner queue=jobs
    expect: [{fun: salt.cmd, return: at last}]
  - runner: queue.list_length jobs
    expect: 1
  - shell: |
      printf '\0\0\0\2' | dd of=var/cache/salt/master/queues/brine/queues.db bs=1 seek=60 conv=notrunc
      "$PROGRAM-run" queue.list_length jobs
    exit: 20
    contains: [schema has version 2]

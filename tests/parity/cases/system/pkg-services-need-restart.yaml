about: pkg.services_need_restart names the services with a replaced program or library, and none for data or scratch files.
salt: It needs checkrestart, which the hosts lack.
lab: --systemd
files:
  as-deploy: |
    host1: {host: 10.77.0.11, user: deploy, priv: /run/lab/key}
steps:
  - host: |
      set -e; mkdir '/opt/my app'; cd '/opt/my app'; cp /bin/sleep program; cp /usr/lib/*/libz.so.1 library.so
      cat >/opt/scratch.py <<'PYTHON'
      import mmap, os, time
      def mapped(descriptor, protection):
          os.ftruncate(descriptor, 4096)
          return mmap.mmap(descriptor, 4096, prot=protection)
      def deleted(path):
          descriptor = os.open(path, os.O_RDWR | os.O_CREAT)
          os.unlink(path)
          return descriptor
      code = mmap.PROT_READ | mmap.PROT_EXEC
      kept = [mapped(os.memfd_create("jit"), code), mapped(deleted("/tmp/jit"), code), mapped(deleted("/dev/shm/jit"), code),
              mapped(os.open("/dev/shm", os.O_RDWR | os.O_TMPFILE), code), mmap.mmap(-1, 4096, prot=code),
              mapped(deleted("/var/lib/data"), mmap.PROT_READ)]
      open("/run/mapped", "w").close()
      time.sleep(3600)
      PYTHON
      start() { systemd-run --quiet --service-type=exec --unit "$@"; }
      start program@one "$PWD/program" infinity
      start library sh -c 'LD_LIBRARY_PATH="/opt/my app" LD_PRELOAD=library.so sleep infinity & wait'
      start scratch python3 /opt/scratch.py
      timeout 30 sh -c 'until [ -e /run/mapped ] && grep -qs library.so /proc/[0-9]*/maps; do sleep 0.1; done'
    exit: 0
  - {run: host1 pkg.services_need_restart, expect: {host1: []}}
  - {host: "cd '/opt/my app'; for file in program library.so; do cp $file new; mv new $file; done", exit: 0}
  - {run: host1 pkg.services_need_restart, expect: {host1: [library, program@one]}}
  - {run: host1 service.restart library, exit: 0}
  - {run: host1 pkg.services_need_restart, expect: {host1: [program@one]}}
  # A file of the image itself, replaced as dpkg does it.
  - {host: ln /usr/sbin/cron /usr/sbin/cron.old; cp /usr/sbin/cron /usr/sbin/cron.new; mv /usr/sbin/cron.new /usr/sbin/cron; rm /usr/sbin/cron.old, exit: 0}
  - {run: host1 pkg.services_need_restart, expect: {host1: [cron, program@one]}}
  - {run: --roster-file as-deploy host1 pkg.services_need_restart, exit: nonzero, contains: [only root]}
  - {host: mv /run/systemd/system /run/systemd/elsewhere, exit: 0}
  - {run: host1 pkg.services_need_restart, exit: nonzero, contains: [only systemd]}

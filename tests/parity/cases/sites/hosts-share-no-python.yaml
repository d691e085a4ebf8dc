about: Hosts that are served at once, or one after another, see nothing of each other's Python on the controller.
lab: --hosts 3
files:
  modules/pillar/alone.py: |
    import os, signal, subprocess, time

    def ext_pillar(minion_id, pillar, *args):
        began = [os.environ.get("SERVES"), os.path.basename(os.getcwd())]
        signal.signal(signal.SIGALRM, signal.SIG_DFL)
        os.environ["SERVES"] = minion_id
        os.makedirs(minion_id, exist_ok=True)
        os.chdir(minion_id)
        time.sleep(0.3)
        said = subprocess.check_output('echo "$SERVES ${PWD##*/}"', shell=True).decode().strip()
        del os.environ["SERVES"]
        os.chdir("..")
        return {"began": began, "said": said}
  states/own.sls: |
    #!pyobjects
    import time

    Test.nop("of-" + grains("id"))
    time.sleep(0.3)
    if grains("id") == pillar("fails", ""):
        raise ValueError("stop")
    Test.nop("shared")
steps:
  - shell: |
      echo "python_packages: [${LAB_CACHE:-/var/cache/brine-lab}/salt]" >>conf/master
      printf 'extension_modules: %s/modules\next_pillar: [{alone: []}]\n' "$PWD" >>conf/master
    exit: 0
  - run: "'*' pillar.items"
  - run: "--max-procs 1 '*' pillar.items"
  - run: "'*' state.apply own"
  - shell: |
      $PROGRAM --max-procs 1 '*' state.apply own pillar='{fails: host1}' --out=json | grep -o 'test_|-of-host.' | sort

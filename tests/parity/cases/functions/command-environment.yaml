about: Commands do not read ~/.bashrc again, and those of states on Debian tell apt to ask no questions.
files:
  states/_modules/child.py: |
    import subprocess

    def output():
        return subprocess.check_output(["bash", "-c", "echo $COLOUR"]).decode()
  states/plain.sls: |
    echo "$COLOUR":
      cmd.run:
        - env: {COLOUR: asked}
        - onlyif: test "$COLOUR" = asked
    echo "$DEBIAN_FRONTEND $UCF_FORCE_CONFFOLD $APT_LISTBUGS_FRONTEND $APT_LISTCHANGES_FRONTEND": cmd.run
    echo "$DEBIAN_FRONTEND":
      cmd.run:
        - env: {DEBIAN_FRONTEND: teletype}
steps:
  - host: sed -i '1i export COLOUR=rc$COLOUR' /root/.bashrc
  - run: host1 cmd.run 'echo $COLOUR $DEBIAN_FRONTEND'
  - run: host1 state.apply plain
  - run: host1 child.output

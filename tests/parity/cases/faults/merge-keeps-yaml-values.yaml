about: merge_if_exists leaves the meaning of the keys that it was not given; 0660 is 432 to the program that reads the file.
files:
  states/merge.sls: |
    /srv/app.yaml:
      file.serialize:
        - dataset: {workers: 4}
        - merge_if_exists: true
anywhere: true
steps:
  - host: "printf 'socket_mode: 0660\\nsince: 2020-01-02\\n' >/srv/app.yaml"
    exit: 0
  - run: host1 state.apply merge
    exit: 0
  - host: sed 's/0660$/432/' /srv/app.yaml | sort    # Either spelling is the same number.
    expect: ["since: 2020-01-02", "socket_mode: 432", "workers: 4"]

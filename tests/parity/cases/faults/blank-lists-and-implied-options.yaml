about: Blank text in place of a list changes no membership, and the mount option user overrides an earlier exec.
files:
  states/blank.sls: |
    crew: {group.present: [{members: ''}, {addusers: ''}, {delusers: ''}]}
    deploy: {user.present: [{groups: ''}]}
    /mnt: {mount.mounted: [{device: tmpfs}, {fstype: tmpfs}, {opts: 'rw,exec,auto,user,async'}, {persist: false}]}
salt: It remounts on every run.
steps:
  - {host: groupadd -U deploy crew, exit: 0}
  - {run: host1 state.apply blank, exit: 0}
  - {run: host1 state.apply blank test=True, lacks: ['"result": null']}
  - {host: "getent group crew | cut -d: -f4", expect: [deploy]}

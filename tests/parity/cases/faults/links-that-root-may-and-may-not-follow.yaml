about: A link that no user can have planted is followed; a planted one leads no mount, home or virtualenv astray.
salt: salt-ssh follows every link.
files:
  states/release.sls: |
    /opt/app: {file.symlink: [{target: /opt/app-1}, {user: deploy}]}
    /opt/app/app.conf: {file.managed: [{contents: set}]}
    /home/deploy/env: {file.managed: [{contents: set}, {user: root}]}
  states/astray.sls: |
    /home/deploy/site/mount: {mount.mounted: [{device: tmpfs}, {fstype: tmpfs}, {persist: false}]}
    /home/deploy/data: mount.unmounted
    /home/deploy/site/venv: virtualenv.managed
    lodger: {user.present: [{home: /home/deploy/site/home}]}
steps:
  - host: |
      set -e; mkdir -p /opt/app-1 /etc/site/mount; mount -t tmpfs tmpfs /mnt
      su deploy -c 'cd; touch shared; ln -s shared env; ln -s /etc/site site; ln -s /mnt data'
    exit: 0
  - {run: host1 state.apply release, exit: 0}
  - {run: host1 state.apply release, lacks: ['"diff"']}
  - shell: $PROGRAM host1 state.apply astray --out=json | grep -c "is a user's link"
    expect: ['4']
  - host: cat /opt/app-1/app.conf /home/deploy/shared; ls /etc/site; findmnt -no TARGET /mnt; ! findmnt /etc/site/mount
    expect: [set, set, mount, /mnt]

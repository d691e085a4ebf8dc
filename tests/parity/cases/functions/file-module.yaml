about: The file, archive and acl functions that inspect, link, move, own, back up and pack.
files:
  states/one.txt: "one\n"
  states/calls.sls: |
    {% for call in [
      {'file.access': ['/srv/t/a', 'r']},
      {'file.access': ['/srv/t/a', 'x']},
      {'file.apply_template_on_contents': ['{{ a }}{{ b }}', 'jinja', {'context': {'a': 1}}, {'defaults': {'a': 0, 'b': 2}}, {'saltenv': 'base'}]},
      {'file.chgrp': ['/srv/t/a', 'deploy']},
      {'file.get_group': ['/srv/t/a']},
      {'file.lchown': ['/srv/t/link', 'deploy', 'deploy']},
      {'file.get_uid': ['/srv/t/link', {'follow_symlinks': false}]},
      {'file.get_uid': ['/srv/t/link']},
      {'file.contains_glob': ['/srv/t/a', '*tw?*']},
      {'file.contains_glob': ['/srv/t/a', '*six*']},
      {'file.get_devmm': ['/dev/null']},
      {'file.is_chrdev': ['/dev/null']},
      {'file.is_blkdev': ['/dev/null']},
      {'file.is_fifo': ['/srv/t/pipe']},
      {'file.get_selinux_context': ['/srv/t/a']},
      {'file.get_source_sum': [{'source': 'http://example.test/b.tgz'}, {'source_hash': '/srv/sums'}]},
      {'file.get_source_sum': [{'source_hash': 'md5=2094B601DAAC3D68F5AED51D3C20F7CD'}]},
      {'file.gid_to_group': [0]},
      {'file.group_to_gid': ['root']},
      {'file.group_to_gid': ['no-such']},
      {'file.uid_to_user': [0]},
      {'file.uid_to_user': [54321]},
      {'file.user_to_uid': ['deploy']},
      {'file.link': ['/srv/t/a', '/srv/t/hard']},
      {'file.is_hardlink': ['/srv/t/hard']},
      {'file.makedirs_perms': ['/srv/t/x/y', {'user': 'deploy'}, {'group': 'deploy'}, {'mode': '0750'}]},
      {'file.pardir': []},
      {'file.path_exists_glob': ['/srv/t/h*']},
      {'file.path_exists_glob': ['/srv/t/q*']},
      {'file.readdir': ['/srv/t/x']},
      {'file.rename': ['/srv/t/hard', '/srv/t/renamed']},
      {'file.move': ['/srv/t/renamed', '/srv/t/moved', {'disallow_copy_and_unlink': true}]},
      {'file.truncate': ['/srv/t/long', 2]},
      {'file.source_list': [['/srv/t/none', {'/srv/t/a': 'md5=0'}], '', 'base']},
      {'file.stats': ['/srv/t/a', {'hash_type': 'md5'}]},
      {'file.lstat': ['/srv/t/link']},
      {'file.statvfs': ['/mnt']},
      {'archive.gzip': ['/srv/t/host1']},
      {'archive.gunzip': ['/srv/t/packed.gz']},
      {'archive.is_encrypted': ['/srv/a.zip']},
      {'archive.list': ['/srv/a.zip', {'strip_components': 1}]},
      {'archive.cmd_unzip': ['/srv/a.zip', '/srv/t/unzipped', {'excludes': 'app/b'}]},
      {'archive.cmd_zip': ['/srv/t/made.zip', 'a,long', {'cwd': '/srv/t'}]},
    ] %}
    {{ loop.index }} {{ call | first }}:
      module.run: [{{ call | json }}]
    {% endfor %}
steps:
  - host: |    # This zip only says what it was asked.
      set -e; apt-get install -qy acl >/dev/null; mount -t tmpfs -o size=1m,nr_inodes=100 tmpfs /mnt
      printf '#!/bin/sh\necho "$PWD: $*"\n' >/usr/bin/zip; chmod +x /usr/bin/zip
      mkdir -p /srv/t /srv/app; cd /srv; touch app/a app/b; python3 -m zipfile -c a.zip app
      printf '%032d  a.tgz\n%032d  b.tgz\n' 1 2 >sums
      cd t; printf 'one\ntwo\n' | tee a long host1 packed >/dev/null; gzip packed; ln -s a link; mkfifo pipe
  - run: host1 state.apply calls
    ignore: [inode, atime, mtime, ctime, st_atime, st_mtime, st_ctime]
  - run: host1 acl.modfacl user deploy rw /srv/t/a /srv/t/long
  - run: host1 acl.modfacl group deploy r /srv/t/a
  - run: host1 acl.delfacl user deploy /srv/t/a
  - run: host1 acl.wipefacls /srv/t/long
  - host: cd /srv/t; find . -mindepth 1 -printf '%p %y %m %u:%g\n' | sort; cat packed long; getfacl -c a long

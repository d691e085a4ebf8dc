"""The archive: one folder with `bin` and `share`."""

import gzip
import tarfile
import tempfile
from pathlib import Path

from contents import Build, write_prefix
from executable import Linux


def write_archive(build: Build, out: Path) -> Path:
    system = "linux" if isinstance(build.platform, Linux) else "macos"
    name = f"brine-{build.version}-{system}-{build.platform.cpu}"
    path = out / f"{name}.tar.gz"

    def owned_by_root(entry: tarfile.TarInfo) -> tarfile.TarInfo:
        entry.uid = entry.gid = 0
        entry.uname = entry.gname = "root"
        entry.mtime = build.timestamp
        return entry

    with (
        tempfile.TemporaryDirectory() as scratch,
        gzip.GzipFile(path, "wb", compresslevel=6, mtime=build.timestamp) as compressed,
        tarfile.open(fileobj=compressed, mode="w") as archive,
    ):
        write_prefix(build, Path(scratch) / name)
        archive.add(Path(scratch) / name, name, filter=owned_by_root)
    return path

"""The package for Debian and Ubuntu."""

import gzip
import hashlib
import os
import subprocess
import tempfile
from pathlib import Path

from contents import Build, write_prefix
from executable import Linux

ARCHITECTURES = {"x86_64": "amd64", "aarch64": "arm64"}


def write_deb(build: Build, linux: Linux, out: Path) -> Path:
    path = out / f"brine_{build.version}_{ARCHITECTURES[linux.cpu]}.deb"
    with tempfile.TemporaryDirectory() as scratch:
        root = Path(scratch) / "root"
        write_prefix(build, root / "usr")
        follow_debian_layout(root / "usr/share")
        files = sorted(file for file in root.rglob("*") if file.is_file() and not file.is_symlink())
        sums = [f"{hashlib.md5(file.read_bytes()).hexdigest()}  {file.relative_to(root)}\n" for file in files]
        (root / "DEBIAN").mkdir()
        (root / "DEBIAN/md5sums").write_text("".join(sums))
        (root / "DEBIAN/control").write_text(control(build, linux, sum(file.stat().st_size for file in files)))
        # Ubuntu's default is zstd, which Debian before 12 cannot read.
        subprocess.run(["dpkg-deb", "--root-owner-group", "-Zxz", "--build", root, path], check=True,
                       stdout=subprocess.DEVNULL, env={**os.environ, "SOURCE_DATE_EPOCH": str(build.timestamp)})
    return path


def follow_debian_layout(share: Path) -> None:
    (share / "zsh/site-functions").rename(share / "zsh/vendor-completions")
    (share / "doc/brine/LICENSE").rename(share / "doc/brine/copyright")
    for page in list((share / "man/man1").iterdir()):
        page.with_suffix(".1.gz").write_bytes(gzip.compress(page.read_bytes(), mtime=0))
        page.unlink()


def control(build: Build, linux: Linux, size: int) -> str:
    major, minor = linux.oldest_glibc
    depends = [f"libc6 (>= {major}.{minor})"]
    if linux.needs_libgcc:
        depends.append("libgcc-s1")
    fields = {
        "Package": "brine",
        # A tilde sorts 1.0.0~rc.1 before 1.0.0.
        "Version": build.version.replace("-", "~"),
        "Architecture": ARCHITECTURES[linux.cpu],
        "Maintainer": "The brine project",
        "Installed-Size": size // 1024 + 1,
        "Depends": ", ".join(depends),
        "Recommends": "openssh-client",
        "Suggests": "git, age",
        "Section": "admin",
        "Priority": "optional",
        "Description": f"{build.summary}\n This build manages Linux hosts on {', '.join(build.shims)}.",
    }
    return "".join(f"{name}: {value}\n" for name, value in fields.items())

"""The wheel: the programs as scripts, with no Python in it."""

import base64
import hashlib
import stat
import time
import zipfile
from pathlib import Path

from contents import LICENSE_FILES, OTHER_NAMES, PROJECT, Build, manuals
from executable import Linux, Platform

# pip knows no older tag for aarch64, and Rust supports no older glibc.
OLDEST_MANYLINUX = (2, 17)


def platform_tags(platform: Platform) -> list[str]:
    if isinstance(platform, Linux):
        major, minor = max(platform.oldest_glibc, OLDEST_MANYLINUX)
        tags = [f"manylinux_{major}_{minor}_{platform.cpu}"]
        if (major, minor) == OLDEST_MANYLINUX:
            # The same, for a pip before 20.3.
            tags.insert(0, f"manylinux2014_{platform.cpu}")
        return tags
    major, minor = platform.oldest_version
    # From macOS 11 on, pip knows only whole versions.
    if major >= 11 and minor > 0:
        major, minor = major + 1, 0
    return [f"macosx_{major}_{minor}_{'arm64' if platform.cpu == 'aarch64' else platform.cpu}"]


def write_wheel(build: Build, out: Path) -> Path:
    # Python writes 1.0.0-rc.1 as 1.0.0rc1.
    number, _, prerelease = build.version.partition("-")
    version = number + prerelease.replace(".", "")
    tags = platform_tags(build.platform)
    data, info = f"brine-{version}.data", f"brine-{version}.dist-info"

    # A wheel cannot hold links, so the other names are cargo's launchers.
    programs = {f"{data}/scripts/{name}": (build.folder / name).read_bytes() for name in ["brine", *OTHER_NAMES]}
    files = dict(programs)
    for name, content in manuals(build).items():
        files[f"{data}/data/share/{name}"] = content
    for name in LICENSE_FILES:
        files[f"{info}/licenses/{name}"] = (PROJECT / name).read_bytes()
    files[f"{info}/METADATA"] = metadata(build, version).encode()
    files[f"{info}/WHEEL"] = wheel_file(tags).encode()
    files[f"{info}/RECORD"] = (record(files) + f"{info}/RECORD,,\n").encode()

    path = out / f"brine-{version}-py3-none-{'.'.join(tags)}.whl"
    with zipfile.ZipFile(path, "w") as wheel:
        for name, content in files.items():
            entry = zipfile.ZipInfo(name, time.gmtime(build.timestamp)[:6])
            entry.external_attr = (stat.S_IFREG | (0o755 if name in programs else 0o644)) << 16
            wheel.writestr(entry, content, zipfile.ZIP_DEFLATED)
    return path


def metadata(build: Build, version: str) -> str:
    lines = [
        "Metadata-Version: 2.4",
        "Name: brine",
        f"Version: {version}",
        f"Summary: {build.summary}",
        f"License-Expression: {build.license}",
        *(f"License-File: {name}" for name in LICENSE_FILES),
        "Description-Content-Type: text/markdown",
        "",
        (PROJECT / "README.md").read_text(encoding="utf-8"),
    ]
    return "\n".join(lines)


def wheel_file(tags: list[str]) -> str:
    lines = ["Wheel-Version: 1.0", "Generator: brine", "Root-Is-Purelib: false", *(f"Tag: py3-none-{tag}" for tag in tags)]
    return "\n".join(lines) + "\n"


def record(files: dict[str, bytes]) -> str:
    lines = []
    for name, content in files.items():
        digest = base64.urlsafe_b64encode(hashlib.sha256(content).digest()).decode().rstrip("=")
        lines.append(f"{name},sha256={digest},{len(content)}\n")
    return "".join(lines)

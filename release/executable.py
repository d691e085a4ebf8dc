"""What an executable needs of the system that runs it, read from the file itself."""

import re
import struct
import subprocess
from dataclasses import dataclass
from pathlib import Path

ELF_MAGIC = b"\x7fELF"
ELF_CPUS = {62: "x86_64", 183: "aarch64"}
MACH_O_MAGIC = b"\xcf\xfa\xed\xfe"
MACH_O_CPUS = {0x01000007: "x86_64", 0x0100000C: "aarch64"}
MACH_O_HEADER_SIZE = 32
# The load commands LC_VERSION_MIN_MACOSX and LC_BUILD_VERSION, and where in each the oldest macOS stands.
MACH_O_VERSION_OFFSETS = {0x24: 8, 0x32: 12}

GLIBC_LIBRARY = re.compile(r"(lib(c|m|dl|rt|util|pthread)|ld-linux[-\w]*)\.so\.\d+")
LIBGCC = "libgcc_s.so.1"


class Unfit(Exception):
    """Why the programs cannot be packed."""


@dataclass(frozen=True)
class Linux:
    cpu: str
    oldest_glibc: tuple[int, int]
    needs_libgcc: bool


@dataclass(frozen=True)
class MacOS:
    cpu: str
    oldest_version: tuple[int, int]


Platform = Linux | MacOS


def platform_of(path: Path) -> Platform:
    content = path.read_bytes()
    if content.startswith(ELF_MAGIC):
        return linux_of(path, content)
    if content.startswith(MACH_O_MAGIC):
        return macos_of(path, content)
    raise Unfit(f"{path} is no executable for Linux or macOS")


def linux_of(path: Path, content: bytes) -> Linux:
    (machine,) = struct.unpack_from("<H", content, 18)
    if machine not in ELF_CPUS:
        raise Unfit(f"{path} is for neither x86_64 nor aarch64")
    headers = subprocess.check_output(["readelf", "--dynamic", "--version-info", "--wide", path], text=True)
    libraries = re.findall(r"\(NEEDED\).*\[(.+)\]", headers)
    for library in libraries:
        if library != LIBGCC and not GLIBC_LIBRARY.fullmatch(library):
            raise Unfit(f"{path} needs {library}, which not every Linux has")
    versions = [(int(major), int(minor)) for major, minor in re.findall(r"GLIBC_(\d+)\.(\d+)", headers)]
    if not versions:
        raise Unfit(f"{path} is not linked to glibc")
    return Linux(ELF_CPUS[machine], max(versions), LIBGCC in libraries)


def macos_of(path: Path, content: bytes) -> MacOS:
    cpu, _subtype, _kind, command_count = struct.unpack_from("<4I", content, 4)
    if cpu not in MACH_O_CPUS:
        raise Unfit(f"{path} is for neither x86_64 nor aarch64")
    start = MACH_O_HEADER_SIZE
    for _ in range(command_count):
        command, size = struct.unpack_from("<2I", content, start)
        if command in MACH_O_VERSION_OFFSETS:
            _patch, minor, major = struct.unpack_from("<BBH", content, start + MACH_O_VERSION_OFFSETS[command])
            return MacOS(MACH_O_CPUS[cpu], (major, minor))
        start += size
    raise Unfit(f"{path} does not say which macOS it needs")

"""Paths and programs."""

import os
import shutil
from typing import Iterable, Optional

from salt.exceptions import CommandNotFoundError

islink, readlink, os_walk = os.path.islink, os.readlink, os.walk
# An SSH command's PATH often lacks them.
SYSTEM_PATH = "/sbin:/bin:/usr/sbin:/usr/bin:/usr/local/sbin:/usr/local/bin"


def which(exe: Optional[str] = None) -> Optional[str]:
    return (shutil.which(exe) or shutil.which(exe, path=SYSTEM_PATH)) if exe else None


def which_bin(exes: Iterable[str]) -> Optional[str]:
    return next(filter(None, map(which, exes)), None)


def check_or_die(command: Optional[str]) -> None:
    if not which(command):
        raise CommandNotFoundError(f"'{command}' is not in the path")


def join(*parts: str, use_posixpath: bool = False) -> str:
    """Unlike `os.path.join`, a later part that is absolute does not replace the earlier ones."""
    return os.path.normpath(os.path.join(parts[0], *(part.lstrip("/") for part in parts[1:]))) if parts else ""


def expand(path: str) -> str:
    return os.path.realpath(os.path.expanduser(os.path.expandvars(path)))

"""What kind of machine this is."""

import os
import sys
from typing import Callable


def _named(prefix: str) -> Callable[[], bool]:
    return lambda: sys.platform.startswith(prefix)


is_linux, is_windows, is_darwin, is_sunos, is_aix = map(_named, ("linux", "win", "darwin", "sunos", "aix"))
is_freebsd, is_netbsd, is_openbsd, is_smartos = map(_named, ("freebsd", "netbsd", "openbsd", "sunos"))


def is_aarch64() -> bool:
    return os.uname().machine == "aarch64"


def is_proxy() -> bool:
    """brine has no proxy minions."""
    return False

"""Opening, copying and removing files."""

import contextlib
import fcntl
import os
import shutil
import tempfile
from typing import IO, Any, Iterator, Optional

from . import stringutils

rename = os.replace


def fopen(name: Any, mode: str = "r", *args: Any, **kwargs: Any) -> IO[Any]:
    """Text is UTF-8 whatever the locale, and keeps its line ends."""
    if "b" not in mode and len(args) < 2:
        kwargs = {"encoding": "utf-8", "newline": "", **kwargs}
    return open(name, mode, *args, **kwargs)


@contextlib.contextmanager
def flopen(name: Any, mode: str = "r", **kwargs: Any) -> Iterator[IO[Any]]:
    """Holds a lock on the file. It empties one only once it has the lock."""
    with fopen(name, mode, opener=lambda path, flags: os.open(path, flags & ~os.O_TRUNC, 0o666), **kwargs) as file:
        fcntl.flock(file, fcntl.LOCK_EX if set(mode) & set("wax+") else fcntl.LOCK_SH)
        if "w" in mode:
            file.truncate(0)
        yield file


@contextlib.contextmanager
def fpopen(name: Any, *args: Any, uid: int = -1, gid: int = -1, mode: Optional[int] = None, **kwargs: Any) -> Iterator[IO[Any]]:
    with fopen(name, *args, **kwargs) as file:
        os.fchown(file.fileno(), uid, gid)
        if mode is not None:
            os.fchmod(file.fileno(), mode)
        yield file


def mkstemp(*args: Any, close_fd: bool = True, **kwargs: Any) -> Any:
    descriptor, path = tempfile.mkstemp(*args, **kwargs)
    if not close_fd:
        return descriptor, path
    os.close(descriptor)
    return path


def get_umask() -> int:
    mask = os.umask(0o077)
    os.umask(mask)
    return mask


@contextlib.contextmanager
def set_umask(mask: Optional[int]) -> Iterator[None]:
    before = os.umask(get_umask() if mask is None else mask)
    try:
        yield
    finally:
        os.umask(before)


def remove(path: str) -> None:
    with contextlib.suppress(FileNotFoundError):
        os.remove(path)


def safe_rm(tgt: str) -> None:
    with contextlib.suppress(OSError):
        os.remove(tgt)


def rm_rf(path: str) -> None:
    if os.path.isdir(path) and not os.path.islink(path):
        shutil.rmtree(path)
    else:
        os.remove(path)


def is_empty(filename: str) -> bool:
    return os.path.exists(filename) and os.path.getsize(filename) == 0


def is_binary(path: str) -> bool:
    if not os.path.isfile(path):
        return False
    with open(path, "rb") as file:
        return stringutils.is_binary(file.read(2048))


def normalize_mode(mode: Any) -> Optional[str]:
    return None if mode is None else str(mode).strip("\"'").lstrip("0o").zfill(4)

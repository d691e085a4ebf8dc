"""Replacing a file so that no reader sees half of it."""

import contextlib
import os
import tempfile
from typing import IO, Any, Iterator

from . import files

atomic_rename = os.replace


@contextlib.contextmanager
def atomic_open(filename: str, mode: str = "w") -> Iterator[IO[Any]]:
    if set(mode) & set("ra+"):
        raise TypeError("atomic_open can only write a whole file")
    descriptor, staged = tempfile.mkstemp(dir=os.path.dirname(os.path.abspath(filename)))
    try:
        with files.fopen(descriptor, mode) as file:
            yield file
        if os.path.isfile(filename):
            old = os.stat(filename)
            os.chown(staged, old.st_uid, old.st_gid)
            os.chmod(staged, old.st_mode)
        os.replace(staged, filename)
    finally:
        files.remove(staged)

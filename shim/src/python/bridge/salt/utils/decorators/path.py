"""Decorators for functions that need a program."""

from typing import Any, List

from salt.exceptions import CommandNotFoundError
from salt.utils import path

from . import Decorator, guarded


def which_bin(exes: List[str]) -> Decorator:
    def check(*_call: Any) -> None:
        if path.which_bin(exes) is None:
            raise CommandNotFoundError(f"the program {' or '.join(exes)} is not in the path")

    return guarded(check)


def which(exe: str) -> Decorator:
    return which_bin([exe])

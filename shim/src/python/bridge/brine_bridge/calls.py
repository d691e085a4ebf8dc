"""The call that a thread works for, which decides what the dunders hold."""

import contextlib
import importlib
import io
import os
import threading
from typing import Any, Dict, Iterator, List, MutableMapping, Optional, Set

from .link import Link, Message

ATTRIBUTE = "_brine_call"
_active: Set["Call"] = set()
set_umask = os.umask


class OutlivedCall(RuntimeError):
    pass


class Call:
    def __init__(self, link: Link, request: Message) -> None:
        self.link, self.request = link, request
        self.opts, self.grains, self.pillar = (Fetched(self, name) for name in ("opts", "grains", "pillar"))
        if "opts" in request:
            self.opts.fix(request["opts"])
        self.low: Message = request.get("low", {})
        self.umask: int = request["umask"]
        self.retcode: Message = {}
        # What a runner has printed.
        self.printed = io.StringIO()
        # The files that it is loading, innermost last, and why others gave it no module.
        self.loading: List[str] = []
        self.refusals: Dict[str, Exception] = {}
        # What it has looked for in vain, each with the reason.
        self.missed: List[str] = []
        self._recalled: Message = {}

    def recall(self, op: str) -> Any:
        if op not in self._recalled:
            self._recalled[op] = self.ask(op)
        return self._recalled[op]

    def ask(self, op: str, **details: Any) -> Any:
        if op in ("call", "state"):
            details["umask"] = None if self.umask == self.request["umask"] else self.umask
            with contextlib.suppress(OSError):
                details["folder"] = os.getcwd()
        answer = self.link.ask({"within": self.request["id"], "op": op, **details})
        if answer.get("bad_argument"):
            raise _exceptions().SaltInvocationError(answer["error"])
        if "error" in answer and op.endswith("_package"):
            raise ImportError(answer["error"])
        if "error" in answer:
            raise _failure(answer["error"], answer.get("errno"))
        return answer["value"]

    @contextlib.contextmanager
    def in_hand(self) -> Iterator[None]:
        setattr(threading.current_thread(), ATTRIBUTE, self)
        _active.add(self)
        try:
            yield
        finally:
            _active.discard(self)


def _exceptions() -> Any:
    """Imported late, as `salt` may have to be fetched, and a module that does not use it must not wait for it."""
    return importlib.import_module("salt.exceptions")


def _failure(message: str, number: Optional[int]) -> Exception:
    """Salt's functions let some errors of the system through and wrap others, so these are both kinds."""
    base = _exceptions().CommandExecutionError
    if number is None:
        return base(message)
    kind = type(OSError(number, ""))

    class Both(base, kind):  # type: ignore[valid-type, misc]
        errno = number

    Both.__name__ = kind.__name__
    return Both(message)


def current() -> Call:
    call = _own()
    if call is None:
        raise OutlivedCall("this thread has outlived the call that started it, and cannot use the dunders")
    return call


def _own() -> Optional[Call]:
    call, active = getattr(threading.current_thread(), ATTRIBUTE, None), list(_active)
    if call in active:
        return call
    # A pool's thread serves later calls too. It must not be lent to those for another host.
    heirs = [other for other in active if call and other.request["subject"] == call.request["subject"]]
    return heirs[0] if len(heirs) == 1 else None


def pass_on_to_threads() -> None:
    """A thread that a module starts works for the same call."""
    start = threading.Thread.start

    def inheriting(self: threading.Thread) -> None:
        setattr(self, ATTRIBUTE, _own())
        start(self)

    threading.Thread.start = inheriting  # type: ignore[method-assign]


def follow_umask() -> None:
    """Parallel calls share the process's umask, so each notes its own for the functions that it calls."""

    def noting(mask: int) -> int:
        before, call = set_umask(mask), _own()
        if call:
            before, call.umask = call.umask, mask & 0o777
        return before

    os.umask = noting


class Fetched(MutableMapping[Any, Any]):
    """The opts, grains or pillar of one call. Only what the call reads is fetched."""

    def __init__(self, call: Call, name: str) -> None:
        self._call, self._name = call, name
        self._known: Dict[Any, Any] = {}
        self._is_whole = False

    def fix(self, whole: Dict[Any, Any]) -> None:
        self._known, self._is_whole = whole, True

    def whole(self) -> Dict[Any, Any]:
        if not self._is_whole:
            self.fix({**self._call.ask("read", name=self._name), **self._known})
        return self._known

    def __getitem__(self, key: Any) -> Any:
        if not self._is_whole and key not in self._known:
            self._known.update(self._call.ask("read", name=self._name, key=key))
        return self._known[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._known[key] = value

    def __delitem__(self, key: Any) -> None:
        del self.whole()[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.whole())

    def __len__(self) -> int:
        return len(self.whole())

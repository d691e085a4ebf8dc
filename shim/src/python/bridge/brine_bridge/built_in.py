"""brine's own functions and states, as Python functions."""

import os
from typing import Any, Mapping, Optional, Sequence

from . import file_steps
from .calls import current
from .catalog import catalog
from .loader import Function
from .options import with_salts_default

PLAIN = (str, bytes, int, float, list, tuple, Mapping, type(None), os.PathLike)
STATE_RUNS = {f"state.{name}" for name in ("apply", "sls", "highstate", "top", "sls_id", "single", "high", "low", "template_str")}


def built_in_function(name: str) -> Optional[Function]:
    return calling(name) if name in catalog.built_in["modules"] else None


def built_in_state(name: str) -> Optional[Function]:
    def state(*args: Any, **kwargs: Any) -> Any:
        call = current()
        return call.ask("state", function=name, args=args, kwargs=kwargs, test=bool(call.opts["test"]))

    return state if name in catalog.built_in["states"] else None


def _as_given(value: Any, arguments: Sequence[Any]) -> Any:
    """An object travels as its text. One that comes back, as a lookup's default does, must be that very object."""
    for argument in arguments if isinstance(value, str) else ():
        if not isinstance(argument, PLAIN) and str(argument) == value:
            if argument is KeyError:
                raise KeyError(arguments[0])
            return argument
    return value


def calling(name: str) -> Function:
    def function(*args: Any, **kwargs: Any) -> Any:
        call = current()
        # The controller does not know of the dry run that a prereq makes.
        if name in STATE_RUNS and call.opts["test"] and kwargs.get("test") is None:
            kwargs["test"] = True
        if name in file_steps.RET_AT:
            kwargs["test"] = bool(call.opts["test"] or kwargs.get("test"))
        # A state hands on its own **kwargs, and with them what says which state it is.
        idle = ("__pub_", "__id__", "__sls__", *(() if name.startswith(("state.", "cmd.")) else ("__env__",)))
        kwargs = {key: value for key, value in kwargs.items() if not key.startswith(idle)}
        if name in ("config.get", "config.option") and args and isinstance(args[0], str):
            args, kwargs = with_salts_default(args, kwargs)
        value, retcode = call.ask("call", function=name, args=args, kwargs=kwargs)
        if retcode or name.startswith("cmd."):
            call.retcode["retcode"] = retcode
        return file_steps.shaped(name, args, kwargs, _as_given(value, [*args, *kwargs.values()]))

    function.__name__ = name.partition(".")[2]
    return function

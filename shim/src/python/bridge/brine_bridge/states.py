"""Runs one of the site's states."""

import inspect
from typing import Any, Mapping

from .calls import Call
from .failures import BadArguments, Failure
from .link import Message
from .loader import Function, site, why_absent

REQUIRED = ("name", "result", "changes", "comment")
# What brine tells a mod_watch, if it asks.
FOR_WATCH = ("sfun", "__reqs__")


def run(call: Call) -> Message:
    low, modules = call.low, site()
    name = f"{low['state']}.{low['fun']}"
    call.opts["test"] = call.request["test"]
    function = modules.find("states", name)
    if function is None:
        return {"absent": why_absent("states", name)}
    prepare = None if low["state"] in modules.initialised else modules.find("states", f"{low['state']}.mod_init")
    if prepare and prepare(low):
        modules.initialised.add(low["state"])
    return {"value": _checked(name, function(**_arguments(name, function, low, call.request["own"])))}


def _arguments(name: str, function: Function, low: Message, own: Any) -> Message:
    """The keys in `own` are the state's. The others, such as `runas`, go only to a function that names them."""
    signature = inspect.signature(function)
    takes_any = any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values())
    offered = {*own, *FOR_WATCH} if takes_any else set(own)
    arguments = {str(key): value for key, value in low.items() if key in offered or key in signature.parameters}
    try:
        signature.bind(**arguments)
    except TypeError as error:
        raise BadArguments(f"{name}: {error}") from None
    return arguments


def _checked(name: str, returned: Any) -> Message:
    if not isinstance(returned, Mapping):
        raise Failure(f"{name} returned {type(returned).__name__}, but a state returns a dict with {', '.join(REQUIRED)}")
    missing = [key for key in REQUIRED if key not in returned]
    if missing:
        raise Failure(f"what {name} returned lacks {', '.join(missing)}")
    if not isinstance(returned["changes"], Mapping):
        raise Failure(f"the changes that {name} returned must be a dict, not {type(returned['changes']).__name__}")
    return dict(returned)

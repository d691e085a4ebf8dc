"""Runs a state, the site's own or a lent one."""

import inspect
from typing import Any, Mapping, Set

from .calls import Call
from .failures import BadArguments, Failure
from .link import Message
from .loader import Function, site, why_absent

REQUIRED = ("name", "result", "changes", "comment")
# What says which state this is. A lent state with **kwargs gets these, as it does in Salt.
IDENTITY = ("__id__", "__sls__", "__env__")
# What brine tells a mod_watch, if it asks.
FOR_WATCH = ("sfun", "__reqs__")


def run(call: Call) -> Message:
    low, modules, borrows = call.low, site(), call.request["borrows"]
    name = f"{low['state']}.{low['fun']}"
    call.opts["test"] = call.request["test"]
    found = modules.locate("states", name, borrows)
    if found is None:
        return {"absent": why_absent("states", name, borrows)}
    function, file = found
    is_lent = bool(file.get("is_lent"))

    prepare = None if low["state"] in modules.initialised else modules.find("states", f"{low['state']}.mod_init", is_lent)
    if prepare and prepare(low):
        modules.initialised.add(low["state"])
    aggregate = None if "sfun" in low else modules.find("states", f"{low['state']}.mod_aggregate", is_lent)
    if aggregate:
        low = call.low = _aggregated(call, aggregate)
    withheld = {*call.request["for_engine"], "__agg__", *(() if is_lent else IDENTITY)}
    return {"value": _checked(name, function(**_arguments(name, function, low, withheld)))}


def _aggregated(call: Call, aggregate: Function) -> Message:
    """The low chunk, with what it takes over from later ones. Those keep what the function did to them."""
    low, taken = call.low, site().aggregated
    if _tag(low) in taken:
        return taken.pop(_tag(low))
    if not _aggregates(call, low):
        return low
    companions = [each for each in call.ask("companions") if _aggregates(call, each) and _tag(each) not in taken]
    if not companions:
        return low
    tags = list(map(_tag, companions))
    low["__agg__"] = True
    low = aggregate(low, [low, *companions], call.recall("running"))
    taken.update({tag: each for tag, each in zip(tags, companions) if each.get("__agg__")})
    return low


def _aggregates(call: Call, low: Message) -> bool:
    wish = low.get("aggregate", call.request["aggregate"])
    return wish is True or (isinstance(wish, list) and low["state"] in wish)


def _tag(low: Message) -> str:
    return "_|-".join(str(low[key]) for key in ("state", "__id__", "name", "fun"))


def _arguments(name: str, function: Function, low: Message, withheld: Set[Any]) -> Message:
    """The keys in `withheld`, such as `runas`, go only to a function that names them."""
    signature = inspect.signature(function)
    if not any(parameter.kind is parameter.VAR_KEYWORD for parameter in signature.parameters.values()):
        withheld = {*withheld, *IDENTITY, *FOR_WATCH}
    arguments = {str(key): value for key, value in low.items() if key not in withheld or key in signature.parameters}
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

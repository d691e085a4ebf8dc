"""What brine can ask for."""

import inspect
import logging
from typing import Any, Callable, Dict

from . import loader, rendering, runners, states
from .calls import Call
from .catalog import catalog
from .failures import BadArguments, Declined, Failure, explain
from .link import Message
from .loader import Function, site

log = logging.getLogger("salt.loaded")


def call_function(call: Call) -> Message:
    kind, name, args, kwargs = (call.request[key] for key in ("kind", "function", "args", "kwargs"))
    if kind == "wrapper":
        site().context["master_opts"] = call.opts["__master_opts__"]
    function = site().find(kind, name, call.request["borrows"])
    if function is None:
        return {"absent": loader.why_absent(kind, name, call.request["borrows"])}
    try:
        # A decorator may supply or drop arguments, so only the outermost signature can refuse them.
        inspect.signature(function, follow_wrapped=False).bind(*args, **kwargs)
    except TypeError as error:
        raise BadArguments(error) from None
    call.retcode.clear()
    value = function(*args, **kwargs)
    if kind == "pillar":
        # It may have changed the pillar that it was given.
        value = {"returned": value, "so_far": args[1]}
    return {"value": runners.with_prints(value, call.printed), "retcode": call.retcode.get("retcode", 0)}


def find(call: Call) -> Message:
    kind, name, borrows = (call.request[key] for key in ("kind", "function", "borrows"))
    found = site().locate(kind, name, borrows)
    return _description(*found) if found else {"absent": loader.why_absent(kind, name, borrows)}


def describe(call: Call) -> Message:
    found = site().everything(call.request["kind"], call.request["modules"])
    return {name: _description(*each) for name, each in found.items()}


def _description(function: Function, file: Message) -> Message:
    signature = inspect.signature(function)
    parameters = signature.parameters.values()
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    argspec = {
        "args": [each.name for each in named],
        "defaults": [each.default for each in named if each.default is not each.empty] or None,
        "varargs": any(each.kind is each.VAR_POSITIONAL for each in parameters) or None,
        "kwargs": any(each.kind is each.VAR_KEYWORD for each in parameters) or None,
    }
    place = {"kind": file["kind"], "path": file["path"], "origin": file["label"]}
    return {"signature": str(signature), "doc": inspect.getdoc(function) or "", "argspec": argspec, **place}


def collect_grains(call: Call) -> Message:
    """A file or a function that fails costs only its own grains."""
    known = call.request["grains"]
    call.grains.fix(known)
    call.pillar.fix({})
    found: Message = {}
    for entry in (entry for entry in catalog.own if entry["kind"] == "grains"):
        try:
            functions = site().functions_of(entry)
        except Failure as failure:
            log.log(logging.DEBUG if isinstance(failure, Declined) else logging.WARNING, "custom grains: %s", failure)
            continue
        for name, function in functions.items():
            wanted = inspect.signature(function).parameters
            try:
                grains = function(**{key: value for key, value in (("grains", known), ("proxy", None)) if key in wanted})
            except (Exception, SystemExit) as error:
                log.warning("custom grains: %s failed: %s", name, explain(error))
                continue
            if isinstance(grains, dict):
                found.update(grains)
                known.update(grains)
    return found


ALL: Dict[str, Callable[[Call], Any]] = {
    "call": call_function,
    "find": find,
    "describe": describe,
    "state": states.run,
    "grains": collect_grains,
    "render": rendering.render,
}

"""What brine can ask for."""

import inspect
import logging
from types import ModuleType
from typing import Any, Callable, Dict

from . import dunders, loader, states
from .calls import Call
from .failures import BadArguments, Declined, Failure, explain
from .link import Message
from .loader import Function, site

log = logging.getLogger("salt.loaded")


def call_function(call: Call) -> Message:
    name, args, kwargs = (call.request[key] for key in ("function", "args", "kwargs"))
    function = site().find("modules", name)
    if function is None:
        return {"absent": loader.why_absent("modules", name)}
    try:
        # A decorator may supply or drop arguments, so only the outermost signature can refuse them.
        inspect.signature(function, follow_wrapped=False).bind(*args, **kwargs)
    except TypeError as error:
        raise BadArguments(error) from None
    call.retcode.clear()
    return {"value": function(*args, **kwargs), "retcode": call.retcode.get("retcode", 0)}


def find(call: Call) -> Message:
    kind, name = call.request["kind"], call.request["function"]
    function = site().find(kind, name)
    return _description(function) if function else {"absent": loader.why_absent(kind, name)}


def describe(call: Call) -> Message:
    found = site().everything(call.request["kind"], call.request["modules"], log.warning)
    return {name: _description(function) for name, function in found.items()}


def _description(function: Function) -> Message:
    signature = inspect.signature(function)
    parameters = signature.parameters.values()
    named = [each for each in parameters if each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD)]
    argspec = {
        "args": [each.name for each in named],
        "defaults": [each.default for each in named if each.default is not each.empty] or None,
        "varargs": any(each.kind is each.VAR_POSITIONAL for each in parameters) or None,
        "kwargs": any(each.kind is each.VAR_KEYWORD for each in parameters) or None,
    }
    return {"signature": str(signature), "doc": inspect.getdoc(function) or "", "argspec": argspec}


def collect_grains(call: Call) -> Message:
    """A file or a function that fails costs only its own grains."""
    known = call.request["grains"]
    call.grains.fix(known)
    call.pillar.fix({})
    found: Message = {}
    for entry in (entry for entry in loader.catalog if entry["kind"] == "grains"):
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


def render(call: Call) -> Any:
    """Runs a `#!py` file."""
    request = call.request
    module = ModuleType("salt.loaded.ext.rendered")
    names = vars(module)
    names.update({key: value for key, value in request["variables"].items() if not str(key).startswith("__")})
    names.update(dunders.ALL, __salt__=dunders.RenderFunctions("modules", dunders.built_in_function))
    names.update({name: names[f"__{name}__"] for name in ("salt", "grains", "pillar", "opts")})
    names.update(__env__=request["saltenv"], saltenv=request["saltenv"], __sls__=names.get("sls", ""), __file__=request["path"])
    try:
        exec(compile(request["text"], request["path"], "exec"), names)
        if not callable(names.get("run")):
            raise Failure("a #!py file must define run(), which returns its data")
        return names["run"]()
    except (Exception, SystemExit) as error:
        raise Failure(explain(error, quote=not request["holds_secrets"])) from None


ALL: Dict[str, Callable[[Call], Any]] = {
    "call": call_function,
    "find": find,
    "describe": describe,
    "state": states.run,
    "grains": collect_grains,
    "render": render,
}

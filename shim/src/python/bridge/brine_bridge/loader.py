"""Loads the site's files as Salt would, each when one of its functions is first wanted."""

import functools
import importlib
import importlib.util
import inspect
import os
import sys
from types import ModuleType
from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple

from .calls import current
from .failures import FOLDER, Declined, Failure, explain
from .link import Message

Function = Callable[..., Any]
Functions = Dict[str, Function]

# What brine says at the start: its own functions and states, and what each of the site's files may define.
built_in: Dict[str, Set[str]] = {}
catalog: List[Message] = []
dunders: Dict[str, Any] = {}


class Site:
    """The modules as loaded for one host. The controller's interpreter holds one for each host whose pillar it makes."""

    def __init__(self) -> None:
        self.context: Dict[Any, Any] = {}
        self.initialised: Set[str] = set()
        self._loaded: Dict[str, Tuple[ModuleType, Functions]] = {}
        self._generation = 0

    def enter(self, request: Message) -> None:
        if request["generation"] > self._generation:
            self._generation, self._loaded = request["generation"], {}
        for module, _ in list(self._loaded.values()):
            vars(module)["__env__"] = request["saltenv"]

    def find(self, kind: str, name: str) -> Optional[Function]:
        """Fails where a file that may define it does not load."""
        for entry in _candidates(kind, name):
            try:
                function = self.functions_of(entry).get(name)
            except Declined:
                continue
            if function:
                return function
        return None

    def everything(self, kind: str, modules: Optional[List[str]], report: Callable[[str], None]) -> Functions:
        found: Functions = {}
        for entry in reversed(catalog):
            if entry["kind"] == kind and (modules is None or set(modules) & set(entry["names"])):
                try:
                    found.update(self.functions_of(entry))
                except Declined:
                    pass
                except Failure as failure:
                    report(str(failure))
        return found

    def functions_of(self, entry: Message) -> Functions:
        """A refusal holds for one call only, as the next state may install what was missing.

        It takes no lock: a module that calls brine as it loads may be called back on another thread.
        """
        call, path = current(), entry["path"]
        if path in self._loaded:
            return self._loaded[path][1]
        if path in call.loading:
            return {}
        if path not in call.refusals:
            call.loading.append(path)
            try:
                return self._loaded.setdefault(path, _load(entry))[1]
            except Declined as declined:
                call.refusals[path] = declined
            except (Exception, SystemExit) as error:
                call.refusals[path] = Failure(f"salt://{path} failed to load: {explain(error)}")
            finally:
                call.loading.remove(path)
        raise call.refusals[path]


_sites: Dict[str, Site] = {}


def site() -> Site:
    subject = current().request["subject"]
    return _sites.get(subject) or _sites.setdefault(subject, Site())


def why_absent(kind: str, name: str) -> str:
    refusals = current().refusals
    return "; ".join(str(refusals[entry["path"]]) for entry in _candidates(kind, name) if entry["path"] in refusals)


def _candidates(kind: str, name: str) -> Iterator[Message]:
    module, _, function = name.partition(".")
    for entry in catalog:
        if entry["kind"] == kind and module in entry["names"] and (entry["open"] or function in entry["functions"]):
            yield entry


def _load(entry: Message) -> Tuple[ModuleType, Functions]:
    stem = entry["names"][0]
    name = f"salt.loaded.ext.{entry['kind']}.{stem}"
    spec = importlib.util.spec_from_file_location(name, os.path.join(FOLDER, entry["path"]))
    if spec is None or spec.loader is None:
        raise Failure("it is no Python file")
    importlib.invalidate_caches()
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    vars(module).update(dunders, __env__=current().request["saltenv"])
    spec.loader.exec_module(module)
    # Modules set the dunders to please their linters. Only grains, which get no __salt__ in Salt, mean it.
    if entry["kind"] != "grains":
        vars(module).update(dunders)
    if inspect.isfunction(vars(module).get("__init__")):
        vars(module)["__init__"](dunders["__opts__"])
    names = [_virtual_name(module, entry), *getattr(module, "__virtual_aliases__", ())]
    if entry["kind"] != "grains" and not set(names) <= set(entry["names"]):
        raise Failure(f"brine cannot tell from its text that it is called {names[0]!r}; set __virtualname__ to that")
    return module, {f"{prefix}.{key}": function for key, function in _public(module) for prefix in names}


def _virtual_name(module: ModuleType, entry: Message) -> str:
    stem = entry["names"][0]
    if not hasattr(module, "__virtual__"):
        return stem
    verdict, reason = module.__virtual__(), None
    if isinstance(verdict, tuple):
        verdict, reason = (*verdict, None, None)[:2]
    if not verdict:
        raise Declined(f"__virtual__ of salt://{entry['path']} returned False" + (f": {reason}" if reason else ""))
    return verdict if isinstance(verdict, str) and verdict.isidentifier() else getattr(module, "__virtualname__", stem)


def _public(module: ModuleType) -> Iterator[Tuple[str, Function]]:
    aliases = getattr(module, "__func_alias__", {})
    for key in getattr(module, "__load__", dir(module)):
        member = getattr(module, key)
        if key.startswith("_") or not callable(member) or inspect.isclass(member):
            continue
        origin = getattr(member.func if isinstance(member, functools.partial) else member, "__module__", None)
        # A function that the module only imports is not its own. One that a helper's decorator wraps is.
        is_wrapper = "<locals>" in getattr(member, "__qualname__", "")
        if is_wrapper or str(origin).startswith("salt.loaded."):
            yield aliases.get(key, key), member

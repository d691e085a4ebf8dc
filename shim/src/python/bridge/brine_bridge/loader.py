"""Loads the site's files and the lent ones as Salt would, each when one of its functions is first wanted."""

import functools
import importlib
import importlib.util
import inspect
import logging
import os
import sys
from types import ModuleType
from typing import Any, Callable, Dict, Iterator, List, Optional, Set, Tuple

from . import packages, real_salt
from .calls import current
from .catalog import catalog
from .failures import FOLDER, Declined, Failure, explain, unusable
from .link import Message

Function = Callable[..., Any]
Functions = Dict[str, Function]

log = logging.getLogger("salt.loaded")
# For each kind of module, what it finds in its globals.
dunders: Dict[str, Dict[str, Any]] = {}


class Site:
    """The modules as loaded for one host. On the controller, the interpreter starts a new one for each host that it serves."""

    def __init__(self) -> None:
        self.context: Dict[Any, Any] = {}
        self.initialised: Set[str] = set()
        # The low chunks that a mod_aggregate has taken in, by their tags.
        self.aggregated: Dict[str, Message] = {}
        self._loaded: Dict[str, Tuple[ModuleType, Functions]] = {}
        self._generation = 0

    def enter(self, request: Message) -> None:
        if request["generation"] > self._generation:
            self._generation, self._loaded = request["generation"], {}
        for module, _ in list(self._loaded.values()):
            vars(module)["__env__"] = request["saltenv"]

    def find(self, kind: str, name: str, borrows: Optional[bool] = None) -> Optional[Function]:
        found = self.locate(kind, name, borrows)
        return found[0] if found else None

    def locate(self, kind: str, name: str, borrows: Optional[bool] = None) -> Optional[Tuple[Function, Message]]:
        """The function and its file. Fails where a file of the site's that may define it does not load.

        Of the lent files, most are for other systems. So those fail it only if none of them loads far enough to decline.
        """
        failures: List[Failure] = []
        is_declined = False
        for entry in catalog.candidates(kind, name, catalog.lacks(kind, name) if borrows is None else borrows):
            try:
                function = self.functions_of(entry).get(name)
            except Declined:
                is_declined = True
                continue
            except Failure as failure:
                if not entry.get("is_lent") or "stands_for" in entry:
                    raise
                failures.append(failure)
                continue
            if function:
                return function, entry
        if failures and not is_declined:
            raise failures[0]
        return None

    def everything(self, kind: str, modules: Optional[List[str]]) -> Dict[str, Tuple[Function, Message]]:
        found = {}
        for entry in reversed(catalog.files(kind, borrows=True)):
            if modules is not None and not set(modules) & set(entry["names"]):
                continue
            try:
                functions = self.functions_of(entry)
            except Failure as failure:
                is_expected = isinstance(failure, Declined) or entry.get("is_lent")
                log.log(logging.DEBUG if is_expected else logging.WARNING, "%s", failure)
                continue
            for name, function in functions.items():
                if not entry.get("is_lent") or catalog.lacks(kind, name):
                    found[name] = function, entry
        return found

    def functions_of(self, entry: Message) -> Functions:
        """A refusal holds for one call only, as the next state may install what was missing.

        It takes no lock: a module that calls brine as it loads may be called back on another thread.
        """
        call, key = current(), _key(entry)
        if key in self._loaded:
            return self._loaded[key][1]
        if key in call.loading:
            return {}
        if key not in call.refusals:
            call.loading.append(key)
            try:
                return self._loaded.setdefault(key, _load(entry))[1]
            except Declined as declined:
                call.refusals[key] = declined
            except (Exception, SystemExit) as error:
                call.refusals[key] = Failure(f"{entry['label']} failed to load: {explain(error)}")
            finally:
                call.loading.remove(key)
        raise call.refusals[key]


_sites: Dict[str, Site] = {}


def site() -> Site:
    subject = current().request["subject"]
    if _sites and subject not in _sites:
        _sites.clear()
        os.chdir(current().request["start"])
    return _sites.get(subject) or _sites.setdefault(subject, Site())


def why_absent(kind: str, name: str, borrows: Optional[bool] = None) -> str:
    refusals = current().refusals
    candidates = catalog.candidates(kind, name, catalog.lacks(kind, name) if borrows is None else borrows)
    return "; ".join(str(refusals[_key(entry)]).split("\n")[0] for entry in candidates if _key(entry) in refusals)


def _key(entry: Message) -> str:
    """A file that `providers` names is loaded apart, as its `__virtual__` then does not count."""
    return str(entry["path"]) + (f" as {entry['stands_for']}" if "stands_for" in entry else "")


def _load(entry: Message) -> Tuple[ModuleType, Functions]:
    kind, stem, is_lent = entry["kind"], entry["names"][0], entry.get("is_lent")
    name = f"salt.loaded.{'int' if is_lent else 'ext'}.{kind}.{stem}"
    importlib.invalidate_caches()
    path = packages.locate(entry["path"]) if is_lent else os.path.join(FOLDER, entry["path"])
    spec = importlib.util.spec_from_file_location(name, path)
    if spec is None or spec.loader is None:
        raise Failure("it is no Python file")
    module = sys.modules[name] = importlib.util.module_from_spec(spec)
    vars(module).update(dunders[kind], __env__=current().request["saltenv"])
    spec.loader.exec_module(module)
    # Modules set the dunders to please their linters. Only grains, which get no __salt__ in Salt, mean it.
    if kind != "grains":
        _restore_dunders(module, kind)
    if inspect.isfunction(vars(module).get("__init__")):
        vars(module)["__init__"](vars(module)["__opts__"])

    if "stands_for" in entry:
        names = [entry["stands_for"]]
    else:
        names = [_virtual_name(module, entry), *getattr(module, "__virtual_aliases__", ())]
        if kind != "grains" and not set(names) <= set(entry["names"]):
            raise Failure(f"brine cannot tell from its text that it is called {names[0]!r}; set __virtualname__ to that")
    functions = real_salt.without_unmet_dependencies(dict(_public(module)), kind, stem)
    return module, {f"{prefix}.{key}": function for key, function in functions.items() for prefix in names}


def _restore_dunders(module: ModuleType, kind: str) -> None:
    """A module that sets `__opts__` to a dict thereby gives the defaults of its own settings."""
    defaults = vars(module).get("__opts__")
    vars(module).update(dunders[kind])
    if isinstance(defaults, dict) and defaults:
        vars(module)["__opts__"] = dunders[kind]["__opts__"].with_defaults(defaults)


def _virtual_name(module: ModuleType, entry: Message) -> str:
    stem = entry["names"][0]
    if not hasattr(module, "__virtual__"):
        return stem
    missed = current().missed
    earlier = len(missed)
    verdict, reason = module.__virtual__(), None
    lacking, missed[earlier:] = missed[earlier:], []
    if isinstance(verdict, tuple):
        verdict, reason = (*verdict, None, None)[:2]
    if not verdict:
        reason = next((note for name, note in unusable.items() if name in str(reason).split()), reason)
        said = f"__virtual__ of {entry['label']} returned False" + (f": {reason}" if reason else "")
        raise Declined(said + (f"; it found no {', '.join(lacking)}" if lacking else ""))
    return verdict if isinstance(verdict, str) and verdict.isidentifier() else getattr(module, "__virtualname__", stem)


def _public(module: ModuleType) -> Iterator[Tuple[str, Function]]:
    aliases = getattr(module, "__func_alias__", {})
    for key in getattr(module, "__load__", dir(module)):
        if key.startswith("_"):
            continue
        member = getattr(module, key, None)
        if not callable(member) or inspect.isclass(member):
            continue
        origin = getattr(member.func if isinstance(member, functools.partial) else member, "__module__", None)
        # A function that the module only imports is not its own. One that a helper's decorator wraps is.
        is_wrapper = "<locals>" in getattr(member, "__qualname__", "")
        if is_wrapper or str(origin).startswith("salt.loaded."):
            yield aliases.get(key, key), member

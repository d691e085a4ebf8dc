"""Fits the real `salt` package, where that is borrowed, to brine's dunders and brine's file server."""

import sys
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from types import ModuleType, SimpleNamespace
from typing import Any, Callable, Dict, Optional

from .calls import current
from .failures import FOLDER
from .file_client import FileClient

# The folders whose modules expect the dunders, also when another imports them by name.
KINDS = ("modules", "states")


def is_in_use() -> bool:
    """Whether it has been imported, and not the bridge's small one."""
    return "salt" in sys.modules and not str(sys.modules["salt"].__file__).startswith(FOLDER)


def install(dunders: Dict[str, Dict[str, Any]]) -> None:
    sys.meta_path.insert(0, Fitting(dunders))


class Fitting:
    def __init__(self, dunders: Dict[str, Dict[str, Any]]) -> None:
        self._dunders = dunders
        self._repairs: Dict[str, Callable[[ModuleType], None]] = {
            "salt.loader.context": self._stand_in_for_loader,
            "salt.fileclient": _serve_files_from_brine,
        }

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Optional[ModuleSpec]:
        parts = name.split(".")
        kind = parts[-2] if len(parts) > 2 and parts[0] in ("salt", "saltext") else None
        if kind not in KINDS and name not in self._repairs:
            return None
        spec = PathFinder.find_spec(name, path)
        if spec and spec.origin and isinstance(spec.loader, SourceFileLoader):
            given = {**self._dunders[kind], "__env__": current().request["saltenv"]} if kind in KINDS else {}
            spec.loader = Fitted(name, spec.origin, given, self._repairs.get(name))
        return spec

    def _stand_in_for_loader(self, module: ModuleType) -> None:
        """Code that imports its dunders from `salt.loader.dunder` asks the loader in hand, and finds brine's."""
        pack = {**self._dunders["states"], "__file_client__": FileClient()}
        stand_in = SimpleNamespace(pack=pack, pack_self=None, parent_loader=None)
        module.LoaderContext.loader = lambda context: context.loader_ctxvar.get(stand_in)
        # Salt's helpers refuse a `__context__` or an `__opts__` of any other class.
        module.NamedLoaderContext.register(type(pack["__opts__"]))


class Fitted(SourceFileLoader):
    def __init__(self, name: str, path: str, given: Dict[str, Any], repair: Optional[Callable[[ModuleType], None]]) -> None:
        super().__init__(name, path)
        self._given, self._repair = given, repair

    def exec_module(self, module: ModuleType) -> None:
        vars(module).update(self._given)
        super().exec_module(module)
        if self._repair:
            self._repair(module)


def _serve_files_from_brine(module: ModuleType) -> None:
    """Salt's own client would look in the host's /srv/salt, or wait for a master."""
    vars(module)["get_file_client"] = lambda *_args, **_kwargs: FileClient()


def without_unmet_dependencies(functions: Dict[str, Any], kind: str, stem: str) -> Dict[str, Any]:
    """Salt's `@depends` only takes notes, which its loader acts on."""
    depends = getattr(sys.modules.get("salt.utils.decorators"), "Depends", None)
    if depends is None:
        return functions
    named = {f"{stem}.{name}": function for name, function in functions.items()}
    depends.enforce_dependencies(named, kind, stem)
    return {name.partition(".")[2]: function for name, function in named.items()}

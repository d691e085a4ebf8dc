"""What a module can import beyond the host's Python and the `salt` package."""

import importlib
import importlib.machinery
import os
import sys
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any, Dict, Optional

from . import real_salt
from .built_in import built_in_function, built_in_state
from .calls import OutlivedCall, current
from .catalog import catalog
from .failures import FOLDER

# Packages that hold no file.
EMPTY = {"salt.modules", "salt.states", "salt.loaded", "salt.loaded.ext"}
QUIET = {"_run_quiet": "run", "_run_all_quiet": "run_all", "_retcode_quiet": "retcode"}


def install() -> None:
    sys.path.append(os.path.join(FOLDER, "_utils"))
    sys.meta_path.append(LastResort())


class LastResort:
    """Is asked only for what nothing else has."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Optional[ModuleSpec]:
        members = _members(name)
        if members is not None:
            return ModuleSpec(name, self, loader_state=members, is_package=name in EMPTY)  # type: ignore[arg-type]
        if name.startswith("salt.") and not real_salt.is_in_use():
            raise ModuleNotFoundError(f"No module named '{name}': brine's salt package lacks it", name=name)
        return None if path else _beside_the_loading_module(name)

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        module = ModuleType(spec.name)
        vars(module).update(spec.loader_state)
        return module

    def exec_module(self, module: ModuleType) -> None:
        pass


def _members(name: str) -> Optional[Dict[str, Any]]:
    package, _, module = name.rpartition(".")
    if name in EMPTY:
        return {}
    # salt-ssh brings PyYAML along, so modules take it for granted.
    if name == "yaml":
        return {key: value for key, value in vars(importlib.import_module("salt.utils.yaml")).items() if key[0] != "_"}
    if package == "salt.states":
        return _built_in("states", module, built_in_state) or None
    if name == "salt.modules.cmdmod":
        commands = _built_in("modules", "cmd", built_in_function)
        return {**commands, **{quiet: commands[plain] for quiet, plain in QUIET.items()}}
    if package == "salt.modules":
        return _built_in("modules", module, built_in_function) or None
    return None


def _built_in(kind: str, module: str, function: Any) -> Dict[str, Any]:
    return {name.partition(".")[2]: function(name) for name in catalog.built_in[kind] if name.startswith(module + ".")}


def _beside_the_loading_module(name: str) -> Optional[ModuleSpec]:
    try:
        path = os.path.join(FOLDER, current().loading[-1])
    except (OutlivedCall, IndexError):
        return None
    spec = importlib.machinery.PathFinder.find_spec(name, [os.path.dirname(path)])
    # `_modules/redis.py` means the library when it imports redis.
    return spec if spec and spec.origin != path else None

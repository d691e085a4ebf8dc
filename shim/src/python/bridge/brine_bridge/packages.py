"""Lets code import what `python_packages` has. On a host, each package is fetched when it is first imported."""

import importlib
import os
import site
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any, List, Optional, Set, Tuple

from .calls import OutlivedCall, current
from .failures import FOLDER, Failure, doubts, labels, unusable
from .link import Message

_offered: Set[str] = set()


def install(greeting: Message) -> None:
    if greeting["package_folders"]:
        _import_in_place(greeting["package_folders"])
    elif greeting["packages"]:
        _offered.update(greeting["packages"])
        sys.meta_path.insert(sys.meta_path.index(PathFinder), Fetching())


def _standard_library() -> List[str]:
    folders = [folder for folder in sys.path if not folder.startswith(os.path.dirname(FOLDER) + os.sep)]
    return [folder for folder in folders if not {"site-packages", "dist-packages"} & set(folder.split(os.sep))]


def _import_in_place(folders: List[str]) -> None:
    """On the controller. They come after the standard library, and before the bridge's own `salt`."""
    first = _standard_library() + folders + [FOLDER]
    sys.path[:] = dict.fromkeys(first + sys.path)
    for folder in folders:
        site.addsitedir(folder)
        labels[os.path.join(folder, "")] = "python_packages:"


class Fetching:
    """As in salt-ssh, a package that is brought along wins over the host's own copy."""

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> Optional[ModuleSpec]:
        if path is not None or name not in _offered or PathFinder.find_spec(name, _standard_library()):
            return None
        try:
            call = current()
        except OutlivedCall:
            return None
        package = call.ask("describe_package", name=name)
        if not package["travels"]:
            unusable[name] = f"python_packages has {name}, but it is compiled, and so cannot be sent; install it on the host"
            return None
        doubt = _too_new(name, tuple(package["oldest_python"]))
        if (doubt or package["yields_to_host"]) and PathFinder.find_spec(name):
            if doubt:
                unusable[name] = doubt
            return None

        # Packages often run on an older Python than they promise to, so one is tried where the host has no other.
        folder = os.path.join(call.ask("fetch_package", name=name), "")
        labels[folder] = "python_packages:"
        if doubt:
            doubts[folder] = doubt
        # There it also finds its own metadata.
        if folder not in sys.path:
            sys.path.append(folder)
        spec = PathFinder.find_spec(name, [folder])
        # Python's own search joins a namespace with the host's parts of it.
        return spec if spec and spec.has_location else None


def _too_new(name: str, oldest: Tuple[int, ...]) -> str:
    if tuple(sys.version_info) >= oldest:
        return ""
    wanted, found = ".".join(map(str, oldest)), sys.version.split()[0]
    advice = "make the virtualenv with this host's Python, or name a newer one with python3_bin"
    return f"the {name} in python_packages needs Python {wanted}, and this host has {found}; {advice}"


def locate(path: str) -> str:
    """The place of a lent file, such as `salt/modules/apache.py`."""
    top_level, _, rest = path.partition("/")
    importlib.import_module(top_level)
    for folder in sys.modules[top_level].__path__:
        if top_level not in unusable and os.path.isfile(os.path.join(folder, rest)):
            return os.path.join(folder, rest)
    raise Failure(unusable.get(top_level, f"another package called {top_level} hides it"))

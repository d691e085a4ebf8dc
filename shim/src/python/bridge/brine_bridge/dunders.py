"""`__salt__`, `__pillar__` and the rest. Each is one object, which looks up the call of the thread that uses it."""

import copy
import importlib
import logging
import os
import sys
from typing import Any, Callable, Dict, Iterator, Mapping, MutableMapping, Optional, Sequence

from . import loader, runners
from .built_in import built_in_function, built_in_state, calling
from .calls import Fetched, current
from .catalog import catalog
from .failures import Failure
from .loader import Function, site
from .options import Options
from .renderers import Renderers

log = logging.getLogger("salt.loaded")


class Data(MutableMapping[Any, Any]):
    def __init__(self, holder: Callable[[Any], MutableMapping[Any, Any]]) -> None:
        """`holder` gives the mapping in which a key belongs."""
        self._holder = holder

    def value(self) -> MutableMapping[Any, Any]:
        held = self._holder(None)
        return held.whole() if isinstance(held, Fetched) else held

    def with_defaults(self, defaults: Dict[Any, Any]) -> "Data":
        """Only for `__opts__`."""
        return Data(lambda _: Options(defaults))

    def copy(self) -> Dict[Any, Any]:
        return dict(self.value())

    __copy__ = copy

    def __deepcopy__(self, memo: Dict[int, Any]) -> Any:
        return copy.deepcopy(self.copy(), memo)

    def __getitem__(self, key: Any) -> Any:
        return self._holder(key)[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        self._holder(key)[key] = value

    def __delitem__(self, key: Any) -> None:
        del self._holder(key)[key]

    def __iter__(self) -> Iterator[Any]:
        return iter(self.value())

    def __len__(self) -> int:
        return len(self.value())

    def __repr__(self) -> str:
        return repr(self.copy())


class LowState(Sequence[Any]):
    def __getitem__(self, position: Any) -> Any:
        return current().recall("lowstate")[position]

    def __len__(self) -> int:
        return len(current().recall("lowstate"))


class Functions(Mapping[str, Function]):
    """The site's functions of one kind over brine's, and those over the lent. A call within Python stays there."""

    # Salt's own loader asks this of the `__utils__` that it is given.
    module_dirs = ()

    def __init__(self, kind: str, built_in: Callable[[str], Optional[Function]]) -> None:
        self._kind, self._built_in = kind, built_in

    def __getitem__(self, name: str) -> Function:
        function = site().find(self._kind, name) or self._built_in(name)
        if function is None:
            reason = loader.why_absent(self._kind, name)
            if current().loading:
                current().missed.append(f"{name} ({reason})" if reason else name)
            raise KeyError(f"{name} is not available: {reason}" if reason else name)
        return function

    def __contains__(self, name: object) -> bool:
        try:
            return super().__contains__(str(name))
        except Failure as failure:
            log.warning("%s", failure)
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(sorted({*catalog.built_in.get(self._kind, ()), *site().everything(self._kind, None)}))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __bool__(self) -> bool:
        """Counting them would load every module."""
        return True

    def missing_fun_string(self, name: str) -> str:
        return f"'{name}' is not available. {loader.why_absent(self._kind, name)}".strip()

    def value(self) -> "Functions":
        return self

    def __getattr__(self, module: str) -> "Prefixed":
        if module.startswith("_"):
            raise AttributeError(module)
        return Prefixed(self, module)


class ControllerFunctions(Functions):
    """`__salt__` of code that only the controller runs, where brine decides which function a name means."""

    def __getitem__(self, name: str) -> Function:
        return calling(name)

    def __contains__(self, name: object) -> bool:
        return bool(current().ask("has", function=name))

    def __iter__(self) -> Iterator[str]:
        return iter(self["sys.list_functions"]())


class Prefixed:
    """Allows `__salt__.cmd.run(..)`."""

    def __init__(self, functions: Functions, module: str) -> None:
        self._functions, self._module = functions, module

    def __getattr__(self, name: str) -> Function:
        if name.startswith("_"):
            raise AttributeError(name)
        return self._functions[f"{self._module}.{name}"]


def _within(package: str) -> Callable[[str], Optional[Function]]:
    def find(name: str) -> Optional[Function]:
        stem, _, function = name.partition(".")
        try:
            module = importlib.import_module(f"{package}.{stem}")
        except ImportError:
            return None
        for dunder, value in ALL.items():
            vars(module).setdefault(dunder, value)
        return getattr(module, function, None)

    return find


ALL: Dict[str, Any] = {
    "__salt__": Functions("modules", built_in_function),
    "__states__": Functions("states", built_in_state),
    "__utils__": Functions("utils", _within("salt.utils")),
    "__serializers__": Functions("serializers", _within("salt.serializers")),
    "__opts__": Data(lambda _: Options({})),
    "__grains__": Data(lambda _: current().grains),
    "__pillar__": Data(lambda _: current().pillar),
    "__low__": Data(lambda _: current().low),
    "__running__": Data(lambda _: current().recall("running")),
    "__lowstate__": LowState(),
    "__proxy__": {},
    "__instance_id__": str(os.getpid()),
    # Calls that run side by side share the context, but each has its own retcode.
    "__context__": Data(lambda key: current().retcode if key == "retcode" else site().context),
}
RENDERERS = Renderers()
ON_CONTROLLER = {**ALL, "__salt__": ControllerFunctions("modules", built_in_function), "__renderers__": RENDERERS}
BY_KIND = {
    **dict.fromkeys(("modules", "states", "grains", "utils"), ALL),
    **dict.fromkeys(("pillar", "renderers", "roster", "sdb", "tops", "wrapper"), ON_CONTROLLER),
    "runners": {**ON_CONTROLLER, **runners.GLOBALS},
}
# Salt's own modules find `__context__` in the module of a function of `__salt__`.
vars(sys.modules[calling.__module__]).update(ALL)

"""`__salt__`, `__pillar__` and the rest. Each is one object, which looks up the call of the thread that uses it."""

import copy
import importlib
import logging
from typing import Any, Callable, Dict, Iterator, Mapping, MutableMapping, Optional

from . import loader
from .calls import Fetched, current
from .failures import Failure
from .loader import Function, site

log = logging.getLogger("salt.loaded")
STATE_RUNS = {f"state.{name}" for name in ("apply", "sls", "highstate", "top", "sls_id", "single", "high", "low", "template_str")}


class Data(MutableMapping[Any, Any]):
    def __init__(self, holder: Callable[[Any], MutableMapping[Any, Any]]) -> None:
        """`holder` gives the mapping in which a key belongs."""
        self._holder = holder

    def value(self) -> MutableMapping[Any, Any]:
        held = self._holder(None)
        return held.whole() if isinstance(held, Fetched) else held

    def copy(self) -> Dict[Any, Any]:
        return dict(self.value())

    __copy__ = copy

    def __deepcopy__(self, memo: Dict[int, Any]) -> Any:
        return copy.deepcopy(self.value(), memo)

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
        return repr(self.value())


class Functions(Mapping[str, Function]):
    """The site's functions of one kind over brine's. A call between two of the site's stays in Python."""

    def __init__(self, kind: str, built_in: Callable[[str], Optional[Function]]) -> None:
        self._kind, self._built_in = kind, built_in

    def __getitem__(self, name: str) -> Function:
        function = site().find(self._kind, name) or self._built_in(name)
        if function is None:
            reason = loader.why_absent(self._kind, name)
            raise KeyError(f"{name} is not available: {reason}" if reason else name)
        return function

    def __contains__(self, name: object) -> bool:
        try:
            return super().__contains__(str(name))
        except Failure as failure:
            log.warning("%s", failure)
            return False

    def __iter__(self) -> Iterator[str]:
        return iter(sorted({*loader.built_in.get(self._kind, ()), *site().everything(self._kind, None, log.warning)}))

    def __len__(self) -> int:
        return sum(1 for _ in self)

    def __getattr__(self, module: str) -> "Prefixed":
        if module.startswith("_"):
            raise AttributeError(module)
        return Prefixed(self, module)


class RenderFunctions(Functions):
    """`__salt__` of a `#!py` file, whose functions run wherever those of a template would."""

    def __getitem__(self, name: str) -> Function:
        return _calling(name)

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


def built_in_function(name: str) -> Optional[Function]:
    return _calling(name) if name in loader.built_in["modules"] else None


def built_in_state(name: str) -> Optional[Function]:
    def state(*args: Any, **kwargs: Any) -> Any:
        call = current()
        return call.ask("state", function=name, args=args, kwargs=kwargs, test=bool(call.opts["test"]))

    return state if name in loader.built_in["states"] else None


def _built_in_util(name: str) -> Optional[Function]:
    module, _, function = name.partition(".")
    try:
        return getattr(importlib.import_module(f"salt.utils.{module}"), function, None)
    except ImportError:
        return None


def _calling(name: str) -> Function:
    def function(*args: Any, **kwargs: Any) -> Any:
        call = current()
        # The controller does not know of the dry run that a prereq makes.
        if name in STATE_RUNS and call.opts["test"] and kwargs.get("test") is None:
            kwargs["test"] = True
        kwargs = {key: value for key, value in kwargs.items() if not key.startswith("__pub_")}
        value, retcode = call.ask("call", function=name, args=args, kwargs=kwargs)
        if retcode or name.startswith("cmd."):
            call.retcode["retcode"] = retcode
        return value

    function.__name__ = name.partition(".")[2]
    return function


ALL = {
    "__salt__": Functions("modules", built_in_function),
    "__states__": Functions("states", built_in_state),
    "__utils__": Functions("utils", _built_in_util),
    "__opts__": Data(lambda _: current().opts),
    "__grains__": Data(lambda _: current().grains),
    "__pillar__": Data(lambda _: current().pillar),
    "__low__": Data(lambda _: current().low),
    # Calls that run side by side share the context, but each has its own retcode.
    "__context__": Data(lambda key: current().retcode if key == "retcode" else site().context),
}

"""`__salt__`, `__pillar__` and the rest. Each is one object, which looks up the call of the thread that uses it."""

import copy
import importlib
import io
import logging
import os
from typing import Any, Callable, Dict, Iterator, Mapping, MutableMapping, Optional, Sequence

from . import file_steps, loader, runners
from .calls import Fetched, current
from .catalog import catalog
from .failures import Failure
from .loader import Function, site
from .options import Options, with_salts_default

log = logging.getLogger("salt.loaded")
PLAIN = (str, bytes, int, float, list, tuple, Mapping, type(None), os.PathLike)
STATE_RUNS = {f"state.{name}" for name in ("apply", "sls", "highstate", "top", "sls_id", "single", "high", "low", "template_str")}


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
    return _calling(name) if name in catalog.built_in["modules"] else None


def built_in_state(name: str) -> Optional[Function]:
    def state(*args: Any, **kwargs: Any) -> Any:
        call = current()
        return call.ask("state", function=name, args=args, kwargs=kwargs, test=bool(call.opts["test"]))

    return state if name in catalog.built_in["states"] else None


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


class Renderers(Dict[str, Function]):
    """For a renderer that hands its work on to another, by that one's name."""

    def __missing__(self, name: str) -> Function:
        def built_in(data: Any, saltenv: str = "base", sls: str = "", **variables: Any) -> Any:
            text = data.read() if hasattr(data, "read") else data
            given = {**(variables.pop("context", None) or {}), **variables, "saltenv": saltenv, "sls": sls}
            for own in ("renderers", "tmplpath", "argline"):
                given.pop(own, None)
            # The line would send the text round the whole pipe again.
            text = "".join(text.partition("\n")[1:]) if text.startswith("#!") and not text.startswith("#!/") else text
            rendered = _calling("slsutil.renderer")(string=text or "\n", default_renderer=name, **given)
            return io.StringIO(rendered) if name == "jinja" else rendered

        is_built_in = name in ("jinja", "yaml", "json", "toml")
        function = built_in if is_built_in else site().find("renderers", f"{name}.render")
        if function is None:
            raise KeyError(name)
        return function


def _as_given(value: Any, arguments: Sequence[Any]) -> Any:
    """An object travels as its text. One that comes back, as a lookup's default does, must be that very object."""
    for argument in arguments if isinstance(value, str) else ():
        if not isinstance(argument, PLAIN) and str(argument) == value:
            if argument is KeyError:
                raise KeyError(arguments[0])
            return argument
    return value


def _calling(name: str) -> Function:
    def function(*args: Any, **kwargs: Any) -> Any:
        call = current()
        # The controller does not know of the dry run that a prereq makes.
        if name in STATE_RUNS and call.opts["test"] and kwargs.get("test") is None:
            kwargs["test"] = True
        if name in file_steps.RET_AT:
            kwargs["test"] = bool(call.opts["test"] or kwargs.get("test"))
        # A state hands on its own **kwargs, and with them what says which state it is.
        idle = ("__pub_", "__id__", "__sls__", *(() if name.startswith(("state.", "cmd.")) else ("__env__",)))
        kwargs = {key: value for key, value in kwargs.items() if not key.startswith(idle)}
        if name in ("config.get", "config.option") and args and isinstance(args[0], str):
            args, kwargs = with_salts_default(args, kwargs)
        value, retcode = call.ask("call", function=name, args=args, kwargs=kwargs)
        if retcode or name.startswith("cmd."):
            call.retcode["retcode"] = retcode
        return file_steps.shaped(name, args, kwargs, _as_given(value, [*args, *kwargs.values()]))

    function.__name__ = name.partition(".")[2]
    return function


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
globals().update(ALL)

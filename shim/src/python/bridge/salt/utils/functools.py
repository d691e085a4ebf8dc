"""Functions under other names."""

import functools
from typing import Any, Callable, Dict, Optional


def alias_function(fun: Callable[..., Any], name: str, doc: Optional[str] = None) -> Callable[..., Any]:
    @functools.wraps(fun)
    def alias(*args: Any, **kwargs: Any) -> Any:
        return fun(*args, **kwargs)

    alias.__name__, alias.__doc__ = name, doc or fun.__doc__
    return alias


def namespaced_function(function: Callable[..., Any], global_dict: Dict[str, Any]) -> Callable[..., Any]:
    """Makes a function a module's own, and lets it see the dunders."""
    getattr(function, "__globals__", {}).update(
        {key: value for key, value in global_dict.items() if type(value).__module__ == "brine_bridge.dunders"}
    )
    alias = alias_function(function, function.__name__)
    alias.__module__ = global_dict["__name__"]
    return alias

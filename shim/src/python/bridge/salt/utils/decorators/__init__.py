"""Decorators for a module's functions."""

import functools
import importlib.util
import inspect
from typing import Any, Callable, Dict

from salt.exceptions import SaltInvocationError

Function = Callable[..., Any]
Decorator = Callable[[Function], Function]


def memoize(func: Function) -> Function:
    results: Dict[str, Any] = {}

    @functools.wraps(func)
    def remembering(*args: Any, **kwargs: Any) -> Any:
        key = repr((args, sorted(kwargs.items())))
        if key not in results:
            results[key] = func(*args, **kwargs)
        return results[key]

    return remembering


def guarded(check: Callable[[Function, Any, Dict[str, Any]], None]) -> Decorator:
    """Calls `check` with the function and its arguments before each call."""

    def decorate(function: Function) -> Function:
        @functools.wraps(function)
        def checking(*args: Any, **kwargs: Any) -> Any:
            check(function, args, kwargs)
            return function(*args, **kwargs)

        return checking

    return decorate


def depends(*dependencies: Any, fallback_function: Any = None) -> Callable[[Function], Any]:
    """Takes the function out of its module unless each dependency, a truth value or a module's name, holds."""

    def holds(dependency: Any, function: Function) -> bool:
        if not isinstance(dependency, str):
            return bool(dependency() if callable(dependency) else dependency)
        return dependency in inspect.unwrap(function).__globals__ or importlib.util.find_spec(dependency) is not None

    return lambda function: function if all(holds(each, function) for each in dependencies) else fallback_function


def ignores_kwargs(*kwarg_names: str) -> Decorator:
    def drop(_function: Function, _args: Any, kwargs: Dict[str, Any]) -> None:
        for name in kwarg_names:
            kwargs.pop(name, None)

    return guarded(drop)


def _one_of(names: Any, fewest: int) -> Decorator:
    def check(function: Function, args: Any, kwargs: Dict[str, Any]) -> None:
        given = {**inspect.signature(function).bind_partial(*args).arguments, **kwargs}
        if not fewest <= sum(bool(given.get(name)) for name in names) <= 1:
            raise SaltInvocationError(f"give {'exactly' if fewest else 'at most'} one of {', '.join(names)}")

    return guarded(check)


def require_one_of(*kwarg_names: str) -> Decorator:
    return _one_of(kwarg_names, 1)


def allow_one_of(*kwarg_names: str) -> Decorator:
    return _one_of(kwarg_names, 0)

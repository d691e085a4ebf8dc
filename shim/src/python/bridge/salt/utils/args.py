"""Arguments of functions."""

import collections
import inspect
import shlex
from typing import Any, Dict, List

from salt.exceptions import SaltInvocationError

from . import data

ArgSpec = collections.namedtuple("ArgSpec", "args varargs keywords defaults")


def clean_kwargs(**kwargs: Any) -> Dict[str, Any]:
    return {key: value for key, value in kwargs.items() if not key.startswith("__")}


def invalid_kwargs(invalid_kwargs: Any, raise_exc: bool = True) -> str:
    message = f"these keyword arguments are not valid: {', '.join(invalid_kwargs)}"
    if raise_exc:
        raise SaltInvocationError(message)
    return message


def get_function_argspec(func: Any, is_class_method: Any = None) -> ArgSpec:
    spec = inspect.getfullargspec(inspect.unwrap(func))
    return ArgSpec(spec.args[1:] if is_class_method or inspect.ismethod(func) else spec.args, *spec[1:4])


def shlex_split(s: Any, **kwargs: Any) -> Any:
    return shlex.split(s, **kwargs) if isinstance(s, str) else s


def split_input(val: Any, mapper: Any = None) -> List[Any]:
    items = val if isinstance(val, list) else [item.strip() for item in str(val).split(",")]
    return list(map(mapper, items)) if mapper else items


def test_mode(**kwargs: Any) -> bool:
    return any(key.lower() == "test" and data.is_true(value) for key, value in kwargs.items())

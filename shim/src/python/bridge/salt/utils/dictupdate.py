"""Merging nested mappings."""

import copy
from collections.abc import Mapping
from typing import Any, Tuple

from salt.exceptions import SaltInvocationError


def update(dest: Any, upd: Any, recursive_update: bool = True, merge_lists: bool = False) -> Any:
    """Merges `upd` into `dest`, and returns that."""
    if not isinstance(dest, Mapping) or not isinstance(upd, Mapping):
        raise TypeError("only mappings can be merged")
    target: Any = dest
    for key, new in upd.items():
        old = dest.get(key) if recursive_update else None
        if isinstance(old, Mapping) and isinstance(new, Mapping):
            new = update(old, new, merge_lists=merge_lists)
        elif merge_lists and isinstance(old, list) and isinstance(new, list):
            new = copy.deepcopy(old) + [item for item in new if item not in old]
        target[key] = new
    return dest


def merge_recurse(obj_a: Any, obj_b: Any, merge_lists: bool = False) -> Any:
    return update(copy.deepcopy(obj_a), obj_b, merge_lists=merge_lists)


def merge_overwrite(obj_a: Any, obj_b: Any, merge_lists: bool = False) -> Any:
    return {**copy.deepcopy(obj_a), **obj_b}


def merge_list(obj_a: Any, obj_b: Any) -> Any:
    return {key: [value, obj_b[key]] if key in obj_b else value for key, value in obj_a.items()}


def merge(obj_a: Any, obj_b: Any, strategy: str = "smart", renderer: str = "yaml", merge_lists: bool = False) -> Any:
    if strategy in ("smart", "recurse", "none"):
        return merge_recurse(obj_a, obj_b, merge_lists)
    if strategy in ("overwrite", "list"):
        return merge_list(obj_a, obj_b) if strategy == "list" else merge_overwrite(obj_a, obj_b)
    raise SaltInvocationError(f"brine lacks the merge strategy '{strategy}'")


def ensure_dict_key(in_dict: Any, keys: str, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    holder = in_dict
    for key in keys.split(delimiter):
        if not isinstance(holder.get(key), dict):
            holder[key] = {}
        holder = holder[key]
    return in_dict


def _place(in_dict: Any, keys: str, delimiter: str) -> Tuple[Any, str]:
    *parents, last = keys.split(delimiter)
    for key in parents:
        in_dict = ensure_dict_key(in_dict, key, delimiter)[key]
    return in_dict, last


def set_dict_key_value(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    holder, key = _place(in_dict, keys, delimiter)
    holder[key] = value
    return in_dict


def update_dict_key_value(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    holder, key = _place(in_dict, keys, delimiter)
    holder[key] = holder.get(key) or {}
    holder[key].update(value)
    return in_dict


def extend_dict_key_value(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    holder, key = _place(in_dict, keys, delimiter)
    holder[key] = holder.get(key) or []
    holder[key].extend(value)
    return in_dict


def append_dict_key_value(in_dict: Any, keys: str, value: Any, delimiter: str = ":", ordered_dict: bool = False) -> Any:
    return extend_dict_key_value(in_dict, keys, [value], delimiter)

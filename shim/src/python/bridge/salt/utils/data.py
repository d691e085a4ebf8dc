"""Looking into, comparing and converting nested data."""

from collections.abc import Iterable, Mapping
from typing import Any, Callable, Dict, List, Optional

from . import stringutils

_MISSING = object()


def _step(data: Any, key: Any) -> Any:
    number = stringutils.to_num(key) if isinstance(key, str) else key
    if isinstance(data, Mapping):
        return data[key] if key in data else data.get(number, _MISSING)
    if not isinstance(data, (list, tuple)):
        return _MISSING
    holders = [item for item in data if isinstance(item, Mapping) and number in item]
    if holders:
        return holders[0][number]
    return data[number] if isinstance(number, int) and -len(data) <= number < len(data) else _MISSING


def traverse_dict_and_list(data: Any, key: Any, default: Any = None, delimiter: str = ":") -> Any:
    for part in key.split(delimiter) if isinstance(key, str) else key if isinstance(key, (list, tuple)) else [key]:
        data = _step(data, part)
    return default if data is _MISSING else data


def traverse_dict(data: Any, key: str, default: Any = None, delimiter: str = ":") -> Any:
    for part in key.split(delimiter):
        data = data.get(part, _MISSING) if isinstance(data, Mapping) else _MISSING
    return default if data is _MISSING else data


def compare_dicts(old: Any = None, new: Any = None) -> Dict[Any, Any]:
    old, new = old or {}, new or {}
    differing = [key for key in {**old, **new} if old.get(key, _MISSING) != new.get(key, _MISSING)]
    return {key: {"old": old.get(key, ""), "new": new.get(key, "")} for key in differing}


def compare_lists(old: Any = None, new: Any = None) -> Dict[str, List[Any]]:
    old, new = old or [], new or []
    sides = {"new": [item for item in new if item not in old], "old": [item for item in old if item not in new]}
    return {side: items for side, items in sides.items() if items}


def recursive_diff(
    old: Any, new: Any, ignore_keys: Any = None, ignore_order: bool = False, ignore_missing_keys: bool = False
) -> Dict[str, Any]:
    """The parts that differ, under `old` and `new`; empty where nothing does."""

    def inner(before: Any, after: Any) -> Dict[str, Any]:
        return recursive_diff(before, after, ignore_keys, ignore_order, ignore_missing_keys)

    left: Any = old
    right: Any = new
    if isinstance(old, Mapping) and isinstance(new, Mapping):
        kept = [key for key in {**old, **new} if key not in (ignore_keys or ()) and (key in new or not ignore_missing_keys)]
        parts = {key: inner(old[key], new[key]) for key in kept if key in old and key in new}
        left, right = (
            {key: parts[key][side] if key in parts else data[key] for key in kept if key in data and parts.get(key, True)}
            for side, data in (("old", old), ("new", new))
        )
    elif isinstance(old, set) and isinstance(new, set):
        left, right = old - new, new - old
    elif is_iter(old) and is_iter(new) and ignore_order:
        left, right = [], list(new)
        for item in old:
            twin = next((at for at, other in enumerate(right) if not inner(item, other)), None)
            if twin is None:
                left.append(item)
            else:
                del right[twin]
    elif is_iter(old) and is_iter(new):
        pairs, shared = list(filter(None, map(inner, old, new))), min(len(old), len(new))
        left, right = ([pair[side] for pair in pairs] + list(data)[shared:] for side, data in (("old", old), ("new", new)))
    else:
        return {} if old == new else {"old": old, "new": new}
    return {"old": left, "new": right} if left or right else {}


def _convert(data: Any, convert: Callable[[Any], Any], keep: bool, tuples: bool) -> Any:
    if isinstance(data, Mapping):
        return {_convert(key, convert, keep, True): _convert(item, convert, keep, tuples) for key, item in data.items()}
    if isinstance(data, (list, tuple)):
        items = [_convert(item, convert, keep, tuples) for item in data]
        return tuple(items) if tuples and isinstance(data, tuple) else items
    try:
        return convert(data) if isinstance(data, (str, bytes, bytearray)) else data
    except UnicodeError:
        if keep:
            return data
        raise


def decode(data: Any, encoding: Optional[str] = None, errors: str = "strict", keep: bool = False, **options: Any) -> Any:
    normalize, tuples = options.get("normalize", False), options.get("preserve_tuples", False)
    return _convert(data, lambda text: stringutils.to_str(text, encoding, errors, normalize), keep, tuples)


def encode(data: Any, encoding: Optional[str] = None, errors: str = "strict", keep: bool = False, **options: Any) -> Any:
    return _convert(data, lambda text: stringutils.to_bytes(text, encoding, errors), keep, options.get("preserve_tuples", False))


decode_dict = decode_list = decode
encode_dict = encode_list = encode


def is_true(value: Any = None) -> bool:
    value = stringutils.to_num(value) if isinstance(value, str) else value
    if isinstance(value, (int, float)):
        return value > 0
    return value.lower() == "true" if isinstance(value, str) else bool(value)


def is_list(value: Any) -> bool:
    return isinstance(value, list)


def is_iter(thing: Any, ignore: Any = (str, bytes)) -> bool:
    return isinstance(thing, Iterable) and not isinstance(thing, ignore)


def is_dictlist(data: Any) -> bool:
    return isinstance(data, list) and all(isinstance(item, dict) and len(item) == 1 for item in data)


def repack_dictlist(data: Any, strict: bool = False, recurse: bool = False, key_cb: Any = None, val_cb: Any = None) -> Any:
    """One mapping from a list of names and one-entry mappings; empty if it holds anything else."""
    packed = {}
    if not isinstance(data, list):
        return {}
    for item in data:
        if isinstance(item, (str, int, float)) and not strict:
            item = {item: None}
        if not is_dictlist([item]):
            return {}
        for key, value in item.items():
            if recurse and is_dictlist(value):
                value = repack_dictlist(value, recurse=True)
            packed[key_cb(key) if key_cb else key] = val_cb(key, value) if val_cb else value
    return packed


def exactly_n(iterable: Any, amount: int = 1) -> bool:
    return sum(map(bool, iterable)) == amount


def exactly_one(iterable: Any) -> bool:
    return exactly_n(iterable)


def sorted_ignorecase(to_sort: Any) -> List[str]:
    return sorted(to_sort, key=str.lower)


def stringify(data: Any) -> List[str]:
    return [item.decode() if isinstance(item, bytes) else str(item) for item in data]

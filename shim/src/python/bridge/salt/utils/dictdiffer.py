"""How two mappings differ."""

from collections.abc import Mapping
from typing import Any, Dict, Set


class DictDiffer:
    def __init__(self, current_dict: Any, past_dict: Any) -> None:
        self.current_dict, self.past_dict = current_dict, past_dict

    def added(self) -> Set[Any]:
        return set(self.current_dict) - set(self.past_dict)

    def removed(self) -> Set[Any]:
        return set(self.past_dict) - set(self.current_dict)

    def unchanged(self) -> Set[Any]:
        return {key for key, value in self.current_dict.items() if key in self.past_dict and self.past_dict[key] == value}

    def changed(self) -> Set[Any]:
        return set(self.current_dict) - self.added() - self.unchanged()


diff = DictDiffer


def deep_diff(old: Any, new: Any, ignore: Any = None) -> Dict[str, Any]:
    """What is left of each side without what the two share, under `old` and `new`."""

    def unshared(own: Any, other: Any) -> Dict[Any, Any]:
        differing = {key: value for key, value in own.items() if key not in (ignore or ()) and (key, value) not in other.items()}
        nested = [key for key, value in differing.items() if isinstance(value, Mapping) and isinstance(other.get(key), Mapping)]
        return {**differing, **{key: unshared(own[key], other[key]) for key in nested}}

    sides = {"old": unshared(old, new), "new": unshared(new, old)}
    return {side: rest for side, rest in sides.items() if rest}

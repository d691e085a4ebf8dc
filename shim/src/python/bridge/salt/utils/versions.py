"""Comparing versions."""

import functools
import logging
import operator
import re
from typing import Any, Tuple

OPERATORS = {"<": operator.lt, "<=": operator.le, "==": operator.eq, "!=": operator.ne, ">=": operator.ge, ">": operator.gt}
# How a word ranks against the end of a version, which is 0.
STAGES = {"dev": -4, "a": -3, "alpha": -3, "b": -2, "beta": -2, "c": -1, "rc": -1, "pre": -1}


@functools.total_ordering
class LooseVersion:
    """Numbers compare as numbers, and words as text."""

    def __init__(self, vstring: Any) -> None:
        self.vstring = str(vstring)
        self.version = [int(part) if part.isdigit() else part for part in re.findall(r"[0-9]+|[a-z]+|[^0-9a-z.]+", self.vstring)]

    def key(self) -> Tuple[Any, ...]:
        return tuple((isinstance(part, str), part) for part in self.version)

    def __eq__(self, other: object) -> bool:
        return self.key() == type(self)(other).key()

    def __lt__(self, other: object) -> bool:
        return self.key() < type(self)(other).key()

    def __hash__(self) -> int:
        return hash(self.key())

    def __str__(self) -> str:
        return self.vstring


class Version(LooseVersion):
    """As Python packages are numbered: 1.0 equals 1.0.0, and comes after 1.0rc1."""

    def key(self) -> Tuple[Any, ...]:
        release, rest = re.findall(r"^v?([0-9.]*)(.*)", self.vstring.strip().lower())[0]
        numbers = [int(part) for part in re.findall("[0-9]+", re.sub(r"(\.0+)*\.?$", "", release))]
        stages = [(STAGES.get(word, 1), int(number or 0)) for word, number in re.findall(r"([a-z]+|-(?=\d))[._-]?(\d*)", rest)]
        return tuple(numbers), (*stages, (0, 0))


parse = StrictVersion = Version


def version_cmp(pkg1: Any, pkg2: Any, ignore_epoch: bool = False) -> int:
    first, second = (LooseVersion(str(version).split(":", 1)[-1] if ignore_epoch else version) for version in (pkg1, pkg2))
    return (first > second) - (first < second)


def compare(ver1: Any = "", oper: str = "==", ver2: Any = "", cmp_func: Any = None, ignore_epoch: bool = False) -> bool:
    order = (cmp_func or version_cmp)(ver1, ver2, ignore_epoch=ignore_epoch)
    return order is not None and oper in OPERATORS and OPERATORS[oper](order, 0)


def warn_until(version: Any, message: str, *args: Any, **kwargs: Any) -> None:
    logging.getLogger(__name__).warning("%s", message.replace("{version}", str(version)))

"""Picks from a roster's hosts those that a target names."""

import fnmatch
import re
from typing import Any, Callable, Dict, Mapping

from salt.exceptions import SaltInvocationError

MATCHERS: Dict[str, Callable[[str, Any], Any]] = {
    "glob": fnmatch.fnmatch,
    "pcre": lambda name, pattern: re.match(pattern, name),
    "list": lambda name, names: name in (names.split(",") if isinstance(names, str) else names),
}


def targets(conditioned_raw: Mapping[str, Any], tgt: Any, tgt_type: str, ipv: str = "ipv4") -> Dict[str, Any]:
    if tgt_type not in MATCHERS:
        raise SaltInvocationError(f"a roster cannot match by {tgt_type}")
    matching = {name: entry for name, entry in conditioned_raw.items() if MATCHERS[tgt_type](name, tgt)}
    return {name: {"host": entry} if isinstance(entry, str) else entry for name, entry in matching.items()}

"""For a `mod_aggregate`, and others that look a low chunk up in `__running__`."""

from typing import Any, Mapping


def gen_tag(low: Mapping[str, Any]) -> str:
    return "_|-".join(str(low[key]) for key in ("state", "__id__", "name", "fun"))

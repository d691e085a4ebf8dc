"""JSON, with characters beyond ASCII left as they are."""

import json
import re
from typing import IO, Any

load, loads = json.load, json.loads


def dumps(obj: Any, **kwargs: Any) -> str:
    return json.dumps(obj, **{"ensure_ascii": False, **kwargs})


def dump(obj: Any, fp: IO[str], **kwargs: Any) -> None:
    fp.write(dumps(obj, **kwargs))


def find_json(s: str) -> Any:
    """The first object or list in text that holds other output too."""
    for start in re.finditer(r"[\[{]", s):
        try:
            return json.JSONDecoder().raw_decode(s, start.start())[0]
        except ValueError:
            continue
    raise ValueError("the text holds no JSON")

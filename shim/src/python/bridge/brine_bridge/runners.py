"""What a runner finds in its globals under salt-run, which shows its prints and its progress."""

import io
import logging
from typing import Any, Dict

from .calls import current
from .options import user

log = logging.getLogger("salt.loaded")


class Progress:
    def fire_event(self, data: Any, tag: str) -> bool:
        log.warning("%s: %s", tag, data.get("message", data) if isinstance(data, dict) else data)
        return True


def _print(*values: Any, **options: Any) -> None:
    print(*values, **{**options, "file": options.get("file") or current().printed})


def with_prints(value: Any, printed: io.StringIO) -> Any:
    """They are the result of a runner that has no other."""
    text = printed.getvalue().rstrip("\n")
    if text and value is None:
        return text
    if text:
        log.warning("%s", text)
    return value


GLOBALS: Dict[str, Any] = {"__jid_event__": Progress(), "__user__": user(), "print": _print}

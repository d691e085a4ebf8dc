"""Keeps `os.environ` and the environment of brine's commands alike, as they are one in Salt."""

import os
import threading
from typing import Dict, Optional

# None unsets.
Changes = Dict[str, Optional[str]]


class Environment:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._agreed: Changes = dict(os.environ)
        self._adopted: Changes = {}

    def adopt(self, settings: Changes) -> None:
        """Takes what is new among all that brine has set."""
        with self._lock:
            for name, value in settings.items() - self._adopted.items():
                self._agreed[name] = value
                if value is None:
                    os.environ.pop(name, None)
                else:
                    os.environ[name] = value
            self._adopted = settings

    def changes(self) -> Changes:
        """What modules have set since the last time."""
        with self._lock:
            before, now = self._agreed, dict(os.environ)
            self._agreed = dict(now)
            changes = {name: now.get(name) for name in {*before, *now} if before.get(name) != now.get(name)}
            self._adopted.update(changes)
            return changes

"""Sends what modules log to the controller's log."""

import logging
from typing import Any

from .link import Link

TRACE = 5


class Logger(logging.Logger):
    """With the additions that Salt makes."""

    def trace(self, message: object, *args: Any, **kwargs: Any) -> None:
        self.log(TRACE, message, *args, **kwargs)

    garbage = profile = trace

    def _log(self, *args: Any, **kwargs: Any) -> None:
        kwargs.pop("exc_info_on_loglevel", None)
        kwargs.pop("once", None)
        super()._log(*args, **kwargs)


class Handler(logging.Handler):
    def __init__(self, link: Link) -> None:
        super().__init__()
        self._link = link

    def emit(self, record: logging.LogRecord) -> None:
        try:
            self._link.send({"log": self.format(record), "level": record.levelno})
        except (TypeError, ValueError, KeyError):
            self.handleError(record)


def install(link: Link) -> None:
    logging.setLoggerClass(Logger)
    logging.getLogger().addHandler(Handler(link))
    # Libraries keep Python's default, which is warnings and worse.
    logging.getLogger("salt.loaded").setLevel(logging.DEBUG)

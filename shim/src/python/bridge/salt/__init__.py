"""The part of Salt's Python interface that custom modules commonly import, written for brine."""

import importlib
import sys
from types import ModuleType


class Package(ModuleType):
    """Modules use `salt.utils.path` without importing it, which works in Salt because something else has."""

    def __getattr__(self, name: str) -> ModuleType:
        try:
            return importlib.import_module(f"{self.__name__}.{name}")
        except ImportError:
            raise AttributeError(f"brine's salt package lacks {self.__name__}.{name}") from None


sys.modules[__name__].__class__ = Package

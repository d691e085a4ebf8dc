"""What brine has itself, and which files may define a function, going by their text."""

from typing import Dict, Iterator, List, Set

from .calls import current
from .link import Message


class Catalog:
    def __init__(self) -> None:
        self.own: List[Message] = []
        self.built_in: Dict[str, Set[str]] = {}
        self.borrows = False
        self._providers: Dict[str, str] = {}
        self._lent: Dict[str, List[Message]] = {}

    def fill(self, greeting: Message) -> None:
        self.own = greeting["catalog"]
        self.built_in = {kind: set(names) for kind, names in greeting["built_in"].items()}
        self.borrows = greeting["borrows"]
        self._providers = greeting["providers"]

    def lent(self, kind: str) -> List[Message]:
        if self.borrows and kind != "serializers" and kind not in self._lent:
            self._lent[kind] = [{**entry, "is_lent": True} for entry in current().ask("lenders", kind=kind)]
        return self._lent.get(kind, [])

    def files(self, kind: str, borrows: bool) -> List[Message]:
        """Of two that define a function, the earlier wins."""
        return [entry for entry in self.own if entry["kind"] == kind] + (self.lent(kind) if borrows else [])

    def lacks(self, kind: str, name: str) -> bool:
        return name not in self.built_in.get(kind, ())

    def candidates(self, kind: str, name: str, borrows: bool) -> Iterator[Message]:
        module, _, function = name.partition(".")
        if kind == "modules" and module in self._providers:
            chosen = [entry for entry in self.files(kind, True) if entry["names"][0] == self._providers[module]][:1]
            yield from ({**entry, "stands_for": module} for entry in chosen if _may_have(entry, function))
        yield from (entry for entry in self.files(kind, borrows) if module in entry["names"] and _may_have(entry, function))

    def names(self, kind: str) -> Set[str]:
        """All that may exist, with no file loaded."""
        files = self.files(kind, True)
        claimed = {f"{module}.{name}" for entry in files for module in entry["names"] for name in entry["functions"]}
        return claimed | self.built_in.get(kind, set())


def _may_have(entry: Message, function: str) -> bool:
    return bool(entry["open"] or function in entry["functions"])


catalog = Catalog()

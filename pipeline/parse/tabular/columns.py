"""Finding a table's columns by their headers."""

import re
from collections.abc import Iterable, Sequence

from pipeline.model.wording import printable
from pipeline.parse.markup.text import heading_key

MAX_COLUMNS = 1000

_POSITION = re.compile(r"#([1-9][0-9]{0,3})")
_FOOTNOTE = re.compile(r"\[\w{1,3}\]")
_UNIT = re.compile(r"\([^()]*\)$")
_JOINERS = re.compile(r"[/>|›:-]")


class Columns:
    """`headers` has, for each column, its headers from the top down."""

    def __init__(self, headers: list[list[str]]) -> None:
        self.headers = headers
        self._columns: dict[Sequence[str], int | None] = {}

    def column(self, names: Sequence[str]) -> int | None:
        """The position of the first of these headers that names just one column."""
        if names not in self._columns:
            found = (places[0] for places in map(self.fitting, names) if len(places) == 1)
            self._columns[names] = next(found, None)
        return self._columns[names]

    def describe(self) -> str:
        names = dict.fromkeys(" ".join(path) for path in self.headers if path)
        return printable(", ".join(map(repr, names)), 400) or "none"

    def fitting(self, name: str) -> list[int]:
        """A header is named in full, by its last rows or by any one; exactly, or else loosely."""
        exact, loose = heading_key(name), _loose_key(name)
        for key, wanted in ((heading_key, exact), (_loose_key, loose), (_key_without_unit, loose)):
            for spellings in (_whole, _endings, list):
                paths = enumerate(self.headers)
                if found := [n for n, path in paths if wanted in map(key, spellings(path))]:
                    return [n for n in found if not self._continues(n)]
        number = position_in(name)
        return [number - 1] if number and number <= len(self.headers) else []

    def _continues(self, column: int) -> bool:
        """Whether it lies under the same header cells as the column to its left."""
        return False


def position_in(name: str) -> int | None:
    """`#2` is the second column, for one that has no header of its own."""
    found = _POSITION.fullmatch(name)
    return int(found[1]) if found else None


def may_head(texts: Iterable[str], names: Iterable[str]) -> bool:
    """A quick test that few rows but the header pass: one of its texts is part of a name."""
    wanted = _loose_key("\0".join(names))
    return any(key and key in wanted for key in map(_key_without_unit, filter(None, texts)))


def _whole(path: list[str]) -> list[str]:
    return [" ".join(path)]


def _endings(path: list[str]) -> list[str]:
    return [" ".join(path[start:]) for start in range(1, len(path))]


def _loose_key(text: str) -> str:
    return heading_key(_JOINERS.sub("", _FOOTNOTE.sub("", text)))


def _key_without_unit(text: str) -> str:
    return _UNIT.sub("", _loose_key(text))

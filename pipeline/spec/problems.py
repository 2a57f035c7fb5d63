"""Collects what is wrong with one file, so that all of it is told at once."""

from collections.abc import Callable
from decimal import Decimal
from typing import NoReturn, TypeVar

from pipeline.model.errors import SpecError
from pipeline.model.spec import line_of
from pipeline.model.wording import printable
from pipeline.spec.hints import quoted

MAX_PROBLEMS = 50

T = TypeVar("T")


def below(path: str, key: object) -> str:
    """The dotted path of a key or index under `path`."""
    return f"{path}.{key}" if path else str(key)


class Problems:
    def __init__(self, file: str) -> None:
        self.file = file
        self.lines: dict[str, int] = {}
        self._found: list[tuple[int, str, str]] = []
        self._troubled: set[str] = set()

    def add(self, path: str, message: str, line: int | None = None) -> None:
        self._found.append((line or line_of(path, self.lines), path, message))
        while path:
            self._troubled.add(path)
            path = path.rpartition(".")[0]

    def stop(self, message: str, line: int | None = None) -> NoReturn:
        """Report what keeps the file from being read any further."""
        self.add("", message, line)
        raise self.error() from None

    def lacks(self, path: str, message: str, within: str | None = None) -> None:
        """Report an absence, unless a problem at or under `within` (or `path`) may explain it."""
        if not self.under(within or path):
            self.add(path, message)

    def under(self, path: str) -> bool:
        return path in self._troubled

    def read(self, path: str, value: object, reader: Callable[[str], T]) -> T | None:
        """What `reader` makes of a value's text; None if it is absent or raises ValueError."""
        if value is None:
            return None
        try:
            return reader(f"{value:f}" if isinstance(value, Decimal) else str(value))
        except ValueError as error:
            self.add(path, f"found {quoted(value)}; {error}")
            return None

    def error(self) -> SpecError:
        found = sorted(dict.fromkeys(self._found), key=lambda problem: problem[0])
        lines = [
            f"{self.file}:{line}: {printable(path, 200) + ': ' if path else ''}{message}"
            for line, path, message in found[:MAX_PROBLEMS]
        ]
        if len(found) > MAX_PROBLEMS:
            lines.append(f"{self.file}: only the first {MAX_PROBLEMS} problems are shown")
        return SpecError("\n".join(lines))

    def check(self) -> None:
        if self._found:
            raise self.error()

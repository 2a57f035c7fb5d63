"""What differs between the databases. The SQL that they share is in `table` and `merge`."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from contextlib import AbstractContextManager
from typing import Any

from pipeline.model.row import Data, Value
from pipeline.model.spec import Column


class MisfitError(Exception):
    """A column cannot hold a value exactly, and has to be given a wider type first."""

    def __init__(self, wider: str, column: str = "") -> None:
        self.wider = wider
        self.column = column


class LongKeyError(Exception):
    """A key is too long for an ordered index, so the table needs a hashed one."""


def quoted(name: str) -> str:
    return '"' + name.replace('"', '""') + '"'


class Dialect(ABC):
    errors: tuple[type[Exception], ...]
    table: str  # as statements name it, from the first transaction on
    rows = 0  # how many a statement may have to go through

    @abstractmethod
    def transaction(self, *, write: bool) -> AbstractContextManager[object]:
        """It starts only once any other delivery to the table has ended, a killed one too."""

    @abstractmethod
    def execute(self, sql: str, parameters: Sequence[Any] | None = None) -> list[tuple[Any, ...]]:
        """A statement with parameters, written `?`, must hold no name that a user chose."""

    @abstractmethod
    def stream(self, sql: str) -> Iterator[tuple[Any, ...]]: ...

    @abstractmethod
    def load(self, table: str, names: Sequence[str], rows: Iterable[Sequence[Any]]) -> None: ...

    @abstractmethod
    def columns(self, table: str) -> dict[str, str]:
        """Each column's type. Empty if there is no such table."""

    @abstractmethod
    def indexes(self, table: str) -> list[str]: ...

    @abstractmethod
    def type_of(self, column: Column) -> str: ...

    @abstractmethod
    def cell(self, value: Value, kind: str) -> Any:
        """A value other than null for a column of that type. MisfitError."""

    @abstractmethod
    def retype(self, table: str, name: str, kind: str) -> None:
        """Widen a column, or give any type to one that is empty."""

    @abstractmethod
    def close(self) -> None: ...

    def folded(self, name: str) -> str | bytes:
        """Equal for two names that the database takes for one."""
        return name

    def allow_changes(self) -> None:  # noqa: B027 - most databases need nothing
        """Called before rows of the existing table are updated or deleted."""

    def cells(self, row: Data, kinds: dict[str, str]) -> list[Any]:
        found = []
        for name, kind in kinds.items():
            value = row.get(name)
            try:
                found.append(None if value is None else self.cell(value, kind))
            except MisfitError as misfit:
                raise MisfitError(misfit.wider, name) from None
        return found

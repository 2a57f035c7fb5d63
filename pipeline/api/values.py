"""What the API hands out: plain dicts, which a data frame takes as they are."""

from collections.abc import Callable, Iterable
from contextlib import suppress
from datetime import date, datetime
from decimal import Decimal
from typing import Any, TypeAlias, TypedDict

import msgspec

from pipeline.model import run
from pipeline.model.row import Data, Value
from pipeline.model.spec import Column

Row: TypeAlias = dict[str, Any]

_FROM_JSON: dict[str, Callable[[Any], object]] = {
    "number": Decimal,
    "money": Decimal,
    "date": date.fromisoformat,
    "datetime": datetime.fromisoformat,
}


class Run(TypedDict):
    id: int
    spec: str
    state: run.State
    reason: str | None
    started_at: datetime
    finished_at: datetime | None
    observed_at: datetime
    pages_fetched: int
    pages_from_cache: int
    rows_extracted: int
    rows_invalid: int
    complete: bool
    truncated: str | None


def as_run(stored: run.Run) -> Run:
    return msgspec.convert(msgspec.structs.asdict(stored), Run)


def as_row(data: Data, columns: Iterable[Column]) -> Row:
    """A value for each column, of the column's type."""
    return {column.name: _typed(data.get(column.name), column) for column in columns}


def _typed(value: Value, column: Column) -> object:
    if isinstance(value, list):
        return [_typed(item, column) for item in value]
    if value is not None and (convert := _FROM_JSON.get(column.type)):
        with suppress(ValueError, TypeError, ArithmeticError):  # kept from before a change of type
            return convert(value)
    return value

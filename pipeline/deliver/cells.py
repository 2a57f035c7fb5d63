"""Values as sinks give them back, and whether two rows say the same."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from datetime import UTC, date, datetime
from decimal import Decimal
from typing import Any

from pipeline.model.record import digest_of, from_json
from pipeline.model.row import Data, Value, as_text, key_of
from pipeline.model.spec import Column

NUMERIC = ("integer", "number", "money")
# A double gives back any number of up to this many digits.
DOUBLE_DIGITS = 15


def fits_double(number: int | Decimal) -> bool:
    exact = Decimal(number)
    digits = "".join(map(str, exact.as_tuple().digits)).strip("0")
    return len(digits) <= DOUBLE_DIGITS and abs(exact.adjusted()) < 300


def instant(text: Any) -> datetime | None:
    """An ISO 8601 time in UTC, which one without a zone is taken to be in."""
    try:
        moment = text if isinstance(text, datetime) else datetime.fromisoformat(text)
        return moment.astimezone(UTC) if moment.tzinfo else moment.replace(tzinfo=UTC)
    except (TypeError, ValueError, OverflowError):
        return None


def restored(record: Mapping[str, Any], columns: Iterable[Column]) -> Data:
    """A sink's row in our own values, as far as it has these columns."""
    return {c.name: _value(record[c.name], c) for c in columns if c.name in record}


def handle(data: Data, key: Sequence[str]) -> str | None:
    """What a row is known by in a sink: its key fields or, if the spec has none, all its values."""
    if key:
        return key_of(data, key)
    return digest_of(sorted((n, as_text(v)) for n, v in data.items() if v is not None))[:16]


def holds(held: Data, data: Data, columns: Sequence[Column]) -> bool:
    """Whether a sink's row says all that `data` does."""
    return not differences(dict.fromkeys(data) | held, data, columns)


def differences(old: Data, new: Data, columns: Sequence[Column]) -> Data:
    """The old values that differ. A field that only one side has is no difference."""
    return {
        column.name: old[column.name]
        for column in columns
        if column.name in old
        and column.name in new
        and not _same(old[column.name], new[column.name], column)
    }


def _same(one: Value, other: Value, column: Column) -> bool:
    if one == other or as_text(one) == as_text(other):
        return True
    moment = instant(one) if column.type == "datetime" else None
    return moment is not None and moment == instant(other)


def _value(cell: Any, column: Column) -> Value:
    if cell is None or cell == "":
        return None
    if isinstance(cell, date):
        return cell.isoformat()[:10] if column.type == "date" else cell.isoformat()
    if column.many or column.type in NUMERIC or column.type == "boolean":
        with suppress(ValueError, ArithmeticError):
            return _typed(cell, column)
    return cell if isinstance(cell, str | int | Decimal | list | dict) else str(cell)


def _typed(cell: Any, column: Column) -> Value:
    if column.many:
        return from_json(cell, object) if isinstance(cell, str) else cell
    if column.type == "boolean":
        return {"true": True, "1": True, "false": False, "0": False}.get(str(cell).lower(), cell)
    number = Decimal(str(cell))
    if not number.is_finite():
        raise ValueError(cell)
    if column.type == "money":
        return number.quantize(Decimal("0.01")) if number == round(number, 2) else number
    return int(number) if number == number.to_integral_value() else number

"""Rows, as `rows.jsonl` holds them."""

from collections.abc import Mapping, Sequence
from decimal import Decimal
from typing import Any, Literal, TypeAlias

from pipeline.model.record import Record, to_json
from pipeline.model.wording import clip

# None, bool, int, Decimal, str or a list of those; never a float. Equal values have equal JSON:
# money has at least two decimals and no further trailing zero, and dates are ISO 8601 strings.
Value: TypeAlias = Any
Data: TypeAlias = dict[str, Value]


class FieldError(Record, frozen=True):
    field: str | None  # None: the row as a whole
    message: str
    raw: str | None


class DetailPage(Record, frozen=True):
    """The stored page that a row's `detail` fields came from."""

    url: str
    snapshot: str


class Row(Record, frozen=True, omit_defaults=True):
    key: str | None  # None only in a row that is not valid
    data: Data
    valid: bool
    errors: tuple[FieldError, ...]
    url: str
    snapshot: str
    detail: DetailPage | None = None
    pending: bool = False  # its detail page was not read: present, but not valid and not judged
    notes: tuple[FieldError, ...] = ()  # why an `optional` field is null


# The start of the message that marks rows which share a key but differ.
KEY_CONFLICT = "another row has this key"


class Change(Record, frozen=True):
    """One key's difference between two tables."""

    change: Literal["added", "changed", "removed"]
    key: str
    old: Data | None
    new: Data | None

    @property
    def fields(self) -> list[str]:
        """The fields that differ. One that a side lacks counts as null there."""
        old, new = self.old or {}, self.new or {}
        return [name for name in {**new, **old} if old.get(name) != new.get(name)]


def as_text(value: Value) -> str:
    """A value as a cell or a key shows it."""
    if isinstance(value, str):
        return value
    if type(value) is Decimal:
        return format(value, "f") if -40 <= value.adjusted() < -6 else str(value)  # not `1E-8`
    return "" if value is None else to_json(value).decode()


def key_of(data: Mapping[str, Value], fields: Sequence[str]) -> str | None:
    """A row's key: its one key field, or several joined by `|`. None if all are null."""
    if len(fields) == 1:
        return as_text(data.get(fields[0])) or None
    parts = [as_text(data.get(name)) for name in fields]
    if not any(parts):
        return None
    return "|".join(part.replace("\\", "\\\\").replace("|", "\\|") for part in parts)


MAX_RAW_CHARS = 500


def clipped(value: Value) -> str:
    return clip(as_text(value), MAX_RAW_CHARS)

"""A delivered row beside what was found of it."""

from typing import Literal

from pipeline.model.record import Record
from pipeline.model.row import Row, Value
from pipeline.model.spec import Spec

Status = Literal["same", "changed", "gone", "unchecked"]


class Found(Record, frozen=True):
    row: Row | None
    note: str | None = None
    unread: bool = False  # with no row: its page gave no answer, so it may still be there


class FieldCheck(Record, frozen=True):
    field: str
    status: Status
    old: Value
    new: Value
    error: str | None = None  # why the page's value is not valid


class RowCheck(Record, frozen=True):
    key: str
    status: Status
    url: str  # where it is now, or else where it was
    note: str | None
    fields: tuple[FieldCheck, ...]


def compare(spec: Spec, old: Row, found: Found) -> RowCheck:
    """Only fields that both the delivered row and today's spec have are compared."""
    names = [column.name for column in spec.extract.columns if column.name in old.data]
    new, key = found.row, old.key or ""
    if new is None:
        status: Status = "unchecked" if found.unread else "gone"
        lost = tuple(FieldCheck(name, status, old.data[name], None) for name in names)
        return RowCheck(key, status, old.url, found.note, lost)
    unread = {field.name for field in spec.extract.detail} if new.pending else set()
    fields = tuple(_field(name, old, new, unread=name in unread) for name in names)
    statuses = {field.status for field in fields}
    status = "changed" if statuses & {"changed", "gone"} else "unchecked" if unread else "same"
    notes = [found.note, *(error.message for error in new.errors if error.field not in names)]
    return RowCheck(key, status, new.url, "; ".join(filter(None, notes)) or None, fields)


def _field(name: str, old: Row, new: Row, *, unread: bool) -> FieldCheck:
    was, now = old.data[name], new.data.get(name)
    error = next((error.message for error in new.errors if error.field == name), None)
    raw = next((error.raw for error in new.errors if error.field == name), None)
    if unread:
        return FieldCheck(name, "unchecked", was, None)
    if now is None and raw is not None:  # the page has a text there that is no such value
        return FieldCheck(name, "changed", was, raw, error)
    status: Status = "same" if now == was else "gone" if now in (None, []) else "changed"
    return FieldCheck(name, status, was, now, error)

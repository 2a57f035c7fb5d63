"""The kinds of sink, and what delivery tells the rest of Winnow."""

from collections.abc import Sequence
from pathlib import PurePath
from typing import Literal

from pipeline.model.record import Record
from pipeline.model.row import Change, Data
from pipeline.model.spec import Column, Mode
from pipeline.model.wording import count

Kind = Literal["added", "changed", "removed"]


class SinkKind(Record, frozen=True):
    module: str  # in `deliver/sinks/`
    marks: tuple[str, ...]  # the suffixes or schemes that choose it
    modes: tuple[Mode, ...] = ("upsert", "append", "changes")  # the default comes first
    extra: str | None = None  # of the distribution, which installs its library
    tables: bool = False
    readable: bool = True


# Apprise knows over a hundred schemes, so it takes any that no other kind does.
NOTIFICATION = SinkKind("notification", (), ("changes",), extra="notify", readable=False)
KINDS = (
    SinkKind("csv_file", (".csv",)),
    SinkKind("jsonl_file", (".jsonl", ".ndjson")),
    SinkKind("excel", (".xlsx",), ("upsert",), extra="xlsx"),
    SinkKind("parquet", (".parquet",), ("upsert",), extra="parquet"),
    SinkKind("sqlite", (".db", ".sqlite", ".sqlite3"), tables=True),
    SinkKind("postgres", ("postgresql://", "postgres://"), extra="postgres", tables=True),
    SinkKind("webhook", ("https://", "http://"), ("changes", "append", "upsert"), readable=False),
)
KIND_BY_MARK = {mark: kind for kind in KINDS for mark in kind.marks}
WITH_COLUMNS = {
    "_seen_at": Column("_seen_at", "datetime"),
    "_changed_at": Column("_changed_at", "datetime"),
    "_url": Column("_url", "url"),
}


def sink_kind(address: str) -> SinkKind | None:
    """The kind that a URL's scheme or a path's suffix chooses."""
    scheme, is_url, _ = address.lower().partition("://")
    return KIND_BY_MARK.get(f"{scheme}://" if is_url else PurePath(address).suffix.lower())


class Entry(Record, frozen=True):
    """One row of a plan."""

    run: int
    change: Kind
    key: str
    data: Data  # of a removed row, its last values
    old: Data | None = None  # in `changes` mode, what the fields that changed were before
    cause: int | None = None  # the line of the change log that it tells of
    sink: str | None = None  # where a spec has several

    def as_change(self) -> Change:
        old = None if self.change == "added" else self.data | (self.old or {})
        return Change(self.change, self.key, old, None if self.change == "removed" else self.data)


class Delivered(Record, frozen=True):
    """What one delivery sent or, in a dry run, would send."""

    sink: str  # safe to print
    mode: Mode
    dry_run: bool = False
    sent: int = 0
    added: int = 0
    changed: int = 0
    removed: int = 0
    runs: tuple[int, ...] = ()  # those that had rows to send, in order
    notes: tuple[str, ...] = ()
    listed: tuple[Entry, ...] = ()  # the first few entries
    sinks: tuple["Delivered", ...] = ()  # where it is the sum over several

    @staticmethod
    def sum_of(parts: Sequence["Delivered"]) -> "Delivered":
        if len(parts) == 1:
            return parts[0]
        return Delivered(
            ", ".join(part.sink for part in [part for part in parts if part.sent] or parts),
            parts[0].mode,
            parts[0].dry_run,
            sum(part.sent for part in parts),
            sum(part.added for part in parts),
            sum(part.changed for part in parts),
            sum(part.removed for part in parts),
            tuple(sorted({run for part in parts for run in part.runs})),
            sinks=tuple(parts),
        )


class Tally(Record, frozen=True):
    entries: int = 0
    removed: int = 0  # of those


class DeliveryState(Record, frozen=True):
    sink: str  # safe to print
    mode: Mode
    sent: int  # rows delivered for the run
    owed: bool  # the sink may still lack something of the run
    sinks: tuple["DeliveryState", ...] = ()  # where it is the sum over several
    removed: int = 0  # of those sent

    @property
    def in_words(self) -> str:
        """What was sent, as "3 rows and 2 removals"."""
        parts = ((self.sent - self.removed, "row"), (self.removed, "removal"))
        return " and ".join(count(number, noun) for number, noun in parts if number)

    @staticmethod
    def sum_of(parts: Sequence["DeliveryState"]) -> "DeliveryState":
        """It names the sinks that are owed, or else those that got something."""
        if len(parts) == 1:
            return parts[0]
        owed = [part for part in parts if part.owed]
        named = owed or [part for part in parts if part.sent] or parts
        sink, sent = ", ".join(part.sink for part in named), sum(part.sent for part in parts)
        removed = sum(part.removed for part in parts)
        return DeliveryState(sink, named[0].mode, sent, bool(owed), tuple(parts), removed)

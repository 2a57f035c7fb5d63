"""The kinds of sink, and what delivery tells the rest of Winnow."""

from typing import Literal

from pipeline.model.record import Record
from pipeline.model.row import Data
from pipeline.model.spec import Mode

Kind = Literal["added", "changed", "removed"]


class SinkKind(Record, frozen=True):
    module: str  # in `deliver/sinks/`
    marks: tuple[str, ...]  # the suffixes or schemes that choose it
    modes: tuple[Mode, ...] = ("upsert", "append", "changes")  # the default comes first
    extra: str | None = None  # of the distribution, which installs its library
    tables: bool = False
    readable: bool = True


KINDS = (
    SinkKind("csv_file", (".csv",)),
    SinkKind("jsonl_file", (".jsonl", ".ndjson")),
    SinkKind("excel", (".xlsx",), ("upsert",), extra="xlsx"),
    SinkKind("sqlite", (".db", ".sqlite", ".sqlite3"), tables=True),
    SinkKind("postgres", ("postgresql://", "postgres://"), extra="postgres", tables=True),
    SinkKind("webhook", ("https://", "http://"), ("changes", "append", "upsert"), readable=False),
)
KIND_BY_MARK = {mark: kind for kind in KINDS for mark in kind.marks}


class Entry(Record, frozen=True):
    """One row of a plan."""

    run: int
    change: Kind
    key: str
    data: Data  # of a removed row, its last values
    old: Data | None = None  # in `changes` mode, what the fields that changed were before
    cause: int | None = None  # the line of the change log that it tells of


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


class DeliveryState(Record, frozen=True):
    sink: str  # safe to print
    mode: Mode
    sent: int  # rows delivered for the run
    owed: bool  # the sink may still lack something of the run

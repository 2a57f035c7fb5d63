"""What the gate measures and decides: `stats.json` and `drift.json`."""

from collections.abc import Callable, Iterable
from typing import Any

from pipeline.model.record import Record
from pipeline.model.row import Data, Row


class Frequent(Record, frozen=True):
    value: str  # as a cell shows it, shortened
    rows: int


class Bin(Record, frozen=True):
    low: float
    high: float
    rows: int


class Spread(Record, frozen=True):
    """The distribution of a field's numbers."""

    minimum: float
    lower_quartile: float
    median: float
    upper_quartile: float
    maximum: float
    histogram: tuple[Bin, ...]


class FieldStats(Record, frozen=True):
    """One field over a run's rows, without the pending ones.

    The first three counts are exact and add up to those rows. The rest describes `Stats.sampled`.
    """

    filled: int
    nulls: int
    failures: int
    distinct: int = 0
    top: tuple[Frequent, ...] = ()  # most frequent first
    mean_length: float | None = None  # of texts
    numbers: Spread | None = None


class Stats(Record, frozen=True):
    rows: int  # every line of `rows.jsonl`
    invalid: int  # not counting the pending rows
    pending: int
    fields: dict[str, FieldStats]
    conflicts: int = 0  # invalid rows that share their key with a different row
    sampled: int = 0  # all rows that are not pending, unless the table is large

    @property
    def judged(self) -> int:
        return self.rows - self.pending


class Example(Record, frozen=True):
    key: str | None
    url: str
    old: Data | None
    new: Data | None


class Finding(Record, frozen=True):
    """One check that fired."""

    field: str | None  # None: the table as a whole
    check: str
    message: str  # one sentence with the field, what moved and by how much
    before: str | None
    after: str
    limit: str
    examples: tuple[Example, ...] = ()


class Verdict(Record, frozen=True):
    compared: bool
    findings: tuple[Finding, ...]  # any finding quarantines the run
    notes: tuple[str, ...]
    memory: dict[str, Any]  # what the gate has learnt, should this run become the baseline


class Candidate(Record, frozen=True):
    """A run before the gate."""

    rows: Callable[[], Iterable[Row]]  # a fresh pass each call: the rows may not fit in memory
    stats: Stats
    complete: bool
    withheld: int = 0  # rows behind forbidden links, which count as present
    gone: frozenset[str] = frozenset()  # pages that answered 404 or 410, so their rows may go
    read: frozenset[str] = frozenset()  # pages that answered with content


class Baseline(Record, frozen=True):
    """What a candidate is compared with."""

    rows: Callable[[], Iterable[Row]]  # each key as last accepted
    stats: Stats  # of the last accepted run
    memory: dict[str, Any]  # from that run's verdict
    complete_rows: int | None  # present in the last complete accepted run, if there is one
    same_crawl: bool = False  # the candidate is that run's own crawl, extracted again
    edited: frozenset[str] = frozenset()  # fields that get the absolute checks only
    rekeyed: bool = False  # `extract.key` was edited, so keys do not correspond

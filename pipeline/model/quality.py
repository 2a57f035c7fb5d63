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
    filtered: int = 0  # the further rows that `extract.where` dropped
    noted: dict[str, int] = {}  # noqa: RUF012 - by optional field, the values that failed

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
    size: float = 0  # the share of rows; for a row count, the factor by which it moved
    kind: str = ""  # what approving it teaches about, if that is not the check's name

    @property
    def is_growth(self) -> bool:
        return self.check == "row_count" and self.size > 1

    @property
    def is_loss(self) -> bool:
        counts = ("row_count", "no_rows", "lost_link", "lost_page")
        return (self.kind or self.check) in counts and not self.is_growth


class Lesson(Record, frozen=True):
    """A finding that turned out to be the way of its site."""

    field: str | None
    kind: str
    size: float  # as in the finding
    run: int
    approved: bool = True  # by a person, and not by `drift.settle`


class Verdict(Record, frozen=True):
    compared: bool
    findings: tuple[Finding, ...]  # any finding quarantines the run
    notes: tuple[str, ...]
    memory: dict[str, Any]  # what the gate has learnt, should this run become the baseline
    learnt: tuple[tuple[int, str], ...] = ()  # each limit that was widened, with the run behind it
    teaches: tuple[str, ...] = ()  # the limits that accepting this run widens
    waits: bool = False  # the loss is unusual, so no row is removed before the next crawl
    settled: bool = False  # by `drift.settle`
    # If later crawls may settle it: how many rows it has, and a sample of the keys that it lacks.
    claim: tuple[int, tuple[str | None, ...]] | None = None


class Effect(Record, frozen=True):
    """What accepting a run would do to the table. Rows already known to be missing do not count."""

    before: int
    after: int
    undone: int = 0  # the rows of a recent loss that the run brings back as a whole
    expected: int = 0  # what the pages that were read gave before
    unread: int = 0  # rows whose pages were not read
    emptied: int = 0  # rows on or behind pages that now list nothing
    unlinked: int = 0  # rows behind pages that are as full as before, but lead on no more


class Candidate(Record, frozen=True):
    """A run before the gate."""

    rows: Callable[[], Iterable[Row]]  # a fresh pass each call: the rows may not fit in memory
    stats: Stats
    complete: bool  # it read the pages of the accepted table, or all but a few
    withheld: int = 0  # rows behind forbidden links, which count as present
    gone: frozenset[str] = frozenset()  # pages of accepted rows that the site no longer has
    read: frozenset[str] = frozenset()  # pages that answered with content
    unread: frozenset[str] = frozenset()  # pages of accepted rows that were not read
    effect: Effect | None = None  # None: a complete run replaces the table
    gaps: bool = False  # it did not read all of the site
    missing_files: int = 0  # links to files that could not be downloaded
    removal_waits: bool = False  # a sink's `removed_after` sits out a page that is empty for a day
    run: int = 0


class Baseline(Record, frozen=True):
    """What a candidate is compared with."""

    rows: Callable[[], Iterable[Row]]  # each key as last accepted
    stats: Stats  # of the last accepted run
    memory: dict[str, Any]  # from that run's verdict
    complete_rows: int | None  # present in the last complete accepted run, if there is one
    same_crawl: bool = False  # the candidate is that run's own crawl, extracted again
    edited: frozenset[str] = frozenset()  # fields that get the absolute checks only
    rekeyed: bool = False  # `extract.key` was edited, so keys do not correspond
    other_pages: bool = False  # `fetch` was edited, so more rows are no surprise
    held: tuple[Verdict, ...] = ()  # on the crawls since, newest first

"""What the page of a run shows. Every list is cut short, so a page's size never follows a run's."""

from collections.abc import Iterable
from itertools import islice
from typing import Generic, Literal, TypeVar

from pipeline.model.crawl import CrawlResult, Outcome, Unreadable
from pipeline.model.delivery import DeliveryState, Kind
from pipeline.model.quality import Finding, Stats
from pipeline.model.record import Record
from pipeline.model.row import FieldError
from pipeline.model.run import Approval, Run, Stale
from pipeline.store.db.stage_errors import StageError

T = TypeVar("T")

MAX_LISTED = 20

Miss = Outcome | Literal["media"]  # how a page was missed, or that it is a file


class FirstFew(Record, Generic[T], frozen=True):
    """The first few of `total` things."""

    items: tuple[T, ...] = ()
    total: int = 0

    @property
    def more(self) -> int:
        return self.total - len(self.items)


def first(things: Iterable[T], total: int | None = None, limit: int = MAX_LISTED) -> FirstFew[T]:
    """Without a `total`, the rest is counted."""
    rest = iter(things)
    items = tuple(islice(rest, limit))
    return FirstFew(items, len(items) + sum(1 for _ in rest) if total is None else total)


class FieldChange(Record, frozen=True):
    """One field's old value beside its new one, both shortened. None is null."""

    field: str
    old: str | None
    new: str | None
    differs: bool


class RowChange(Record, frozen=True):
    change: Kind
    key: str | None
    cells: FirstFew[FieldChange]


class InvalidRow(Record, frozen=True):
    key: str | None
    url: str
    errors: FirstFew[FieldError]


class Request(Record, frozen=True):
    """A line of the fetch log."""

    url: str
    status: int | None
    bytes: int
    error: str | None
    robots_decision: str


class Missed(Record, frozen=True):
    """A page or a file that gave no bytes."""

    url: str
    reason: str | None


class Excerpts(Record, frozen=True):
    """The parts of a page that take a pass over the run's pages or rows, and so are kept."""

    requests: FirstFew[Request]
    statuses: tuple[tuple[int | None, int], ...]
    missed: dict[Miss, FirstFew[Missed]] | None  # None: the manifest is no longer stored
    invalid: FirstFew[InvalidRow]
    stale: FirstFew[Stale]
    changes: dict[Kind, FirstFew[RowChange]]
    earlier_version: int | None  # of the spec, which `spec_diff` starts from
    spec_diff: FirstFew[str]


class RunStanding(Record, frozen=True):
    """What may still change about a run once it has ended."""

    overtaken: bool  # a later run has been accepted
    delivery: DeliveryState | None = None  # None: the spec cannot be read, so its sink is unknown
    spec_error: str | None = None
    stage_errors: tuple[StageError, ...] = ()


class RunView(Record, frozen=True):
    run: Run
    standing: RunStanding
    excerpts: Excerpts
    crawl: CrawlResult | None
    approval: Approval | None
    spec_version: int
    spec_text: FirstFew[str]
    before: Stats | None  # of the run that it was compared with
    after: Stats | None
    findings: FirstFew[Finding]
    notes: tuple[str, ...]
    unreadable: FirstFew[Unreadable]

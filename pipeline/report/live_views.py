"""What the pages show that only `winnow serve` has."""

from typing import Generic, TypeVar

from pipeline.model.record import Record
from pipeline.model.row import Data
from pipeline.model.run import Run
from pipeline.model.spec import Column
from pipeline.report.charts import DataPoint
from pipeline.report.views import FirstFew
from pipeline.store.rows.history import RowVersion

T = TypeVar("T")

PAGE_SIZE = 50


class Paged(Record, Generic[T], frozen=True):
    items: tuple[T, ...]
    total: int
    number: int
    size: int = PAGE_SIZE

    @property
    def pages(self) -> int:
        return page_count(self.total, self.size)


def page_count(total: int, size: int = PAGE_SIZE) -> int:
    return max(-(-total // size), 1)


class Trends(Record, frozen=True):
    """A spec's latest runs that have rows, oldest first."""

    rows: tuple[DataPoint, ...]
    filled: tuple[DataPoint, ...]  # all fields together
    fields: dict[str, tuple[DataPoint, ...]]


class RunsView(Record, frozen=True):
    spec: str
    runs: Paged[Run]
    trends: Trends
    spec_error: str | None
    compares: bool


class RowsView(Record, frozen=True):
    """A run's own rows or, without a run, a spec's current table."""

    spec: str
    run: Run | None
    columns: tuple[Column, ...]
    key: tuple[str, ...]
    marked: int = 0  # how many rows have the `mark`
    only_marked: bool = False

    @property
    def mark(self) -> str:
        return "invalid" if self.run else "stale"


class TableRow(Record, frozen=True):
    key: str | None
    data: Data
    remark: str | None


class HistoryView(Record, frozen=True):
    spec: str
    key: str
    versions: FirstFew[RowVersion]  # newest first
    numbers: dict[str, list[DataPoint]]


class StoredView(Record, frozen=True):
    run: Run
    url: str
    snapshot: str
    content_type: str | None
    size: int
    text: str  # of the first `shown` bytes
    shown: int

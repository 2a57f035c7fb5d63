"""What every sink does: say what it holds, take a batch, and give rows back."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from typing import Any

from pipeline.deliver.destination import Destination
from pipeline.model.delivery import Entry
from pipeline.model.errors import DeliveryError
from pipeline.model.record import Record
from pipeline.model.row import Data
from pipeline.model.run import Run
from pipeline.model.spec import Column, Mode, Spec
from pipeline.store.db import names
from pipeline.store.ledger.deliveries import SinkRecord
from pipeline.store.workspace import Workspace

RUN, OBSERVED_AT, CHANGE, OLD = "_run", "_observed_at", "_change", "_old"
_WHEN = (Column(RUN, "integer"), Column(OBSERVED_AT, "datetime"))
EXTRA_COLUMNS: dict[Mode, tuple[Column, ...]] = {
    "upsert": (),
    "append": _WHEN,
    "changes": (Column(CHANGE), *_WHEN, Column(OLD, many=True)),
}


class SinkContext(Record, frozen=True):
    workspace: Workspace
    spec: Spec
    destination: Destination
    sink_record: SinkRecord  # what the ledger knows of it
    owner: str
    interrupted: bool  # the ledger has an unfinished plan for it
    skip: tuple[str, ...] = ()  # keys whose rows are left out if the sink refuses them

    @property
    def first_name(self) -> str:
        """The spec as its marks in a sink name it, whatever it is called today."""
        return names.first_name(self.workspace.db, self.spec.name)

    @property
    def account(self) -> SinkRecord:
        """An alias of `sink_record`."""
        return self.sink_record


class Receipt(Record, frozen=True):
    """A sink's word that it holds a run. Ids repeat after a restore, so the times count too."""

    run: int
    observed_at: str
    rows: int
    started_at: str = ""


class SinkState(Record, frozen=True):
    """What a look at the sink found."""

    receipts: tuple[Receipt, ...] = ()  # a mirror's last one; of a log, those since the memo
    lost: bool = False  # it lacks what the memo says it had, so `receipts` are all that it has
    touched: bool = False  # someone else may have changed a mirror's rows
    outdated: bool = False  # a mirror in an older layout, which is renewed even if no row changed


class Batch(Record, frozen=True):
    """What one run sends. Each callable starts a fresh pass, as the rows may not fit in memory."""

    run: Run
    mode: Mode
    fields: tuple[Column, ...]
    key: tuple[str, ...]
    size: int
    entries: Callable[[], Iterator[Entry]]
    table: Callable[[], Iterator[Data]]  # all accepted rows, for a mirror that is written anew
    event_id: Callable[[Entry], str]
    per_request: int | None = None  # `deliver.batch`, as it was when the plan was saved
    confirm: Callable[[int], None] = lambda entries: None  # so many more have arrived for good
    resize: Callable[[int], None] = lambda entries: None  # saves another `per_request`
    leave_out: Callable[[Entry], None] = lambda entry: None  # the next one is never to arrive

    @property
    def columns(self) -> tuple[Column, ...]:
        return self.fields + EXTRA_COLUMNS[self.mode]

    @property
    def batch(self) -> int | None:
        """An alias of `per_request`."""
        return self.per_request

    def receipt(self, rows: int) -> Receipt:
        return Receipt(self.run.id, self.run.observed_at, rows, self.run.started_at)

    def records(self) -> Iterator[Data]:
        """The entries as rows of a log."""
        when = {RUN: self.run.id, OBSERVED_AT: self.run.observed_at}
        for entry in self.entries():
            yield {**entry.data, **when, CHANGE: entry.change, OLD: entry.old}


class Sink(ABC):
    """`survey` comes first. `memo` is kept in the ledger and handed back in the next context."""

    errors: tuple[type[Exception], ...] = ()  # what its library raises

    def __init__(self, context: SinkContext) -> None:
        self.context = context
        self.destination = context.destination
        self.memo = context.sink_record.memo
        self.notes: list[str] = []  # for whoever asked for the delivery
        self.extras = self.destination.extras  # the `with` columns that its rows have

    @abstractmethod
    def survey(self) -> SinkState:
        """Look, changing nothing. DeliveryError if what is there may not be written to."""

    @abstractmethod
    def send(self, parcel: Batch) -> None:
        """Write so that, after a kill at any moment, `survey` can tell what arrived."""

    def read(self, receipts: tuple[Receipt, ...]) -> Iterator[tuple[Receipt, dict[str, Any]]]:
        """The rows that these receipts of the survey stand for, as the sink spells them."""
        return iter(())

    def close(self) -> None:  # noqa: B027 - most sinks hold nothing open
        """Let go of any connection."""


class RefusalError(DeliveryError):
    """Our own words about a sink. They hold no secret, and follow the sink's name."""


# Aliases, for sinks written outside this package.
Context, Parcel, Holding = SinkContext, Batch, SinkState

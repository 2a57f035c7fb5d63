"""One delivery to a sink: what the upsert and the append modes share."""

from collections import Counter
from collections.abc import Callable
from itertools import islice

import msgspec

from pipeline.deliver.sink import Batch, Sink, SinkContext
from pipeline.model.delivery import WITH_COLUMNS, Delivered, Entry, Kind
from pipeline.model.run import Run
from pipeline.model.spec import Extract
from pipeline.store.db import specs
from pipeline.store.ledger import deliveries
from pipeline.store.ledger.outbox import Outbox

MAX_LISTED = 200
Listener = Callable[[Entry], None]


class Session:
    """A dry run takes the same steps as a real one, up to each write."""

    def __init__(
        self, context: SinkContext, sink: Sink, *, dry_run: bool, listener: Listener | None
    ) -> None:
        self.sink = sink
        self.spec = context.spec
        self.sink_record = context.sink_record
        self.destination = context.destination
        self.db = context.workspace.db
        self.clock = context.workspace.clock
        self.dry_run = dry_run
        self.notes = sink.notes
        self._listener = listener
        self._counts: Counter[Kind] = Counter()
        self._runs: list[int] = []
        self._listed: list[Entry] = []

    def extract(self, run: Run) -> Extract:
        """A run's fields are those of the spec as it was then, whatever it says today."""
        return specs.get(self.db, run.spec_id).extract

    def batch(self, outbox: Outbox, skip: int = 0) -> Batch:
        extract, mode = self.extract(outbox.run), self.destination.mode
        extras = self.sink.extras
        entries = outbox.restated if self.destination.renewed else outbox.entries
        return Batch(
            outbox.run,
            mode,
            extract.columns + tuple(WITH_COLUMNS[name] for name in extras),
            extract.key_fields,
            sum(outbox.counts(skip).values()),
            lambda: entries(skip, extras),
            lambda: outbox.table(extras),
            outbox.event_id,
        )

    def tell(self, outbox: Outbox, skip: int = 0) -> None:
        """Count what was sent, or would be."""
        counts = outbox.counts(skip)
        if not counts:
            return
        self._counts.update(counts)
        self._runs.append(outbox.run.id)
        self._listed += islice(outbox.entries(skip), MAX_LISTED - len(self._listed))
        if self._listener:
            sink = self.destination.shown if self.spec.sinks else None
            for entry in outbox.entries(skip):
                self._listener(msgspec.structs.replace(entry, sink=sink) if sink else entry)

    def remember(self, **columns: object) -> None:
        """Note how we leave the sink."""
        deliveries.update(self.db, self.sink_record.id, memo=self.sink.memo, **columns)

    def start_over(self) -> None:
        """Open a fresh record of the same sink. The old one stays, as history."""
        fresh = msgspec.structs.replace(self.sink_record, id=0, memo=None, ahead=False)
        if not self.dry_run:
            fresh = msgspec.structs.replace(fresh, id=deliveries.add_sink_record(self.db, fresh))
        self.sink_record = fresh

    def result(self) -> Delivered:
        counts = self._counts
        return Delivered(
            self.destination.shown,
            self.destination.mode,
            self.dry_run,
            counts.total(),
            counts["added"],
            counts["changed"],
            counts["removed"],
            tuple(self._runs),
            tuple(self.notes),
            tuple(self._listed),
        )

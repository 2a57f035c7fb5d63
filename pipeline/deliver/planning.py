"""Which entries each run adds to a log."""

from collections.abc import Iterator

from pipeline.deliver import alerts, cells
from pipeline.deliver.session import Session
from pipeline.model.row import Data
from pipeline.model.run import Run
from pipeline.model.spec import Column
from pipeline.store.ledger import deliveries, readback
from pipeline.store.ledger.deliveries import DeliveryPlan
from pipeline.store.ledger.outbox import Outbox
from pipeline.store.ledger.readback import Readback


class Planner:
    """Plans runs in the order of their delivery. `ahead` is what the sink has from lost runs."""

    def __init__(self, session: Session, ahead: Readback) -> None:
        self._session = session
        self._db = session.db
        self._ahead = ahead
        self._reached = deliveries.reached(session.db, session.sink_record.id)
        self._planned: list[Run] = []
        self.rule = alerts.AlertRule(session.spec)

    def fill(self, box: Outbox, saved: DeliveryPlan | None) -> None:
        mode = self._session.destination.mode
        with self._db.read():
            if saved and saved.total is not None:
                box.take_plan(saved)
            elif mode == "append":
                self._observations(box)
            elif self._session.destination.alerts:
                self._alerts(box)
            else:
                box.take_changes(since=self._reached)
                if mode == "changes":
                    self._events(box)
        self._reached = box.run.id
        self._planned.append(box.run)

    def _observations(self, box: Outbox) -> None:
        run = box.run
        earlier = deliveries.finished_of_crawl(self._db, self._session.sink_record.id, run)
        earlier += [r for r in self._planned if r.crawl_id == run.crawl_id and r not in earlier]
        box.take_rows(earlier)
        if not self._ahead:
            return
        extract = self._session.extract(run)
        columns, key_fields = extract.columns, extract.key_fields
        for n, entry in box.numbered():
            held = self._ahead.get(cells.handle(entry.data, key_fields) or "", run.observed_at)
            if held and cells.holds(held, entry.data, columns):
                box.drop(n)

    def _events(self, box: Outbox) -> None:
        extract = self._session.extract(box.run)
        columns = extract.columns
        watched = self._session.spec.deliver.watched(columns)
        for n, old, new in box.changed():
            before = cells.differences(old, new, columns)
            if watched.isdisjoint(before):
                box.drop(n)
            else:
                box.set_old(n, before)
        if self._ahead and extract.key_fields:
            self._overtake(box, columns)
        elif self._ahead:
            self._drop_repeats(box)

    def _alerts(self, box: Outbox) -> None:
        session = self._session
        if not alerts.is_owed(self._db, session.spec, session.destination.identity, box.run):
            return
        news = alerts.News(self._db, box.run)
        if news.since is None:
            return
        box.take_changes(since=news.since)
        self._events(box)
        for n, entry in box.numbered(extras=self.rule.extras):
            change = news.of(entry.as_change())
            if not (change and self.rule.holds(change)):
                box.drop(n)
            elif entry.old and news.redefined:
                box.set_old(n, {name: entry.old[name] for name in change.fields})

    def _overtake(self, box: Outbox, columns: tuple[Column, ...]) -> None:
        """Where the sink is ahead, an event starts from the sink's values, once we know better."""
        run, watched = box.run, self._session.spec.deliver.watched(columns)
        for n, entry in box.numbered():
            if entry.key in self._ahead:
                box.drop(n)
        for key, held in self._older_than(run):
            if seen := readback.valid_version(self._db, run, key):
                version, data = seen
                if held is None:
                    box.add("added", key, version)
                elif not watched.isdisjoint(before := cells.differences(held, data, columns)):
                    box.add("changed", key, version, before)
            elif not readback.gone(self._db, run, key):
                continue
            elif held is not None:
                box.add("removed", key, held)
            self._ahead.forget(key)

    def _drop_repeats(self, box: Outbox) -> None:
        """Without key fields, all that can be told is that the sink has the very same event."""
        for n, entry in box.numbered():
            handle = cells.handle(entry.data, ()) or ""
            told = handle in self._ahead
            if told and (self._ahead.get(handle) is None) == (entry.change == "removed"):
                box.drop(n)
        for handle, _ in self._older_than(box.run):
            self._ahead.forget(handle)

    def _older_than(self, run: Run) -> Iterator[tuple[str, Data | None]]:
        extracted_again = run.id != run.crawl_id
        for key, observed_at, held in self._ahead:
            if observed_at < run.observed_at or (
                extracted_again and observed_at == run.observed_at
            ):
                yield key, held

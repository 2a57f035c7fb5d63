"""Append, changes and webhooks: every accepted run has a plan, and the plans go out in order."""

from collections import Counter

import msgspec

from pipeline.deliver import cells, planning
from pipeline.deliver.session import Session
from pipeline.deliver.sink import CHANGE, Receipt, RefusalError
from pipeline.model.delivery import Entry
from pipeline.model.run import Run
from pipeline.store.ledger import deliveries, outbox, readback
from pipeline.store.ledger.deliveries import DeliveryPlan
from pipeline.store.ledger.outbox import Outbox
from pipeline.store.ledger.readback import Readback


def deliver(session: Session) -> None:
    db = session.db
    state = session.sink.survey()
    if state.lost:
        session.notes.append("rows that were delivered are gone, so they are sent again")
        session.start_over()
    waiting = deliveries.waiting(db, session.sink_record)
    plans = deliveries.open_plans(db, session.sink_record.id)
    with readback.opened(db, session.sink_record.id) as ahead:
        arrived = _reconcile(session, state.receipts, waiting, ahead)
        planner = planning.Planner(session, ahead)
        for run in waiting:
            plan = plans.get(run.id)
            skip = arrived[run.id] + (plan.sent if plan else 0)
            with outbox.opened(db, run) as box:
                planner.fill(box, plan)
                if not session.dry_run:
                    _send(session, box, plan, skip, ahead)
                session.tell(box, skip)
        session.notes += planner.rule.notes


def _reconcile(
    session: Session, receipts: tuple[Receipt, ...], waiting: list[Run], ahead: Readback
) -> Counter[int]:
    """Take the sink's word for what the ledger missed. Returns the rows that arrived, by run."""
    db, sink_record = session.db, session.sink_record
    expected = {(run.id, run.observed_at) for run in waiting}
    arrived: Counter[int] = Counter()
    unknown = []
    for receipt in receipts:
        if (receipt.run, receipt.observed_at) in expected:
            arrived[receipt.run] += receipt.rows
        elif deliveries.finished_at(db, sink_record.id, receipt.run, receipt.observed_at):
            raise RefusalError(
                f"it has more rows of run {receipt.run} than Winnow wrote. Take them out, or move "
                "it away and the next run writes it anew"
            )
        else:
            unknown.append(receipt)
    if unknown:
        _read_ahead(session, tuple(unknown), ahead)
    if receipts and not session.dry_run:
        with db.write():
            for run_id, rows in arrived.items():
                plan = deliveries.plan_id(db, sink_record.id, run_id)
                deliveries.advance(db, plan, rows, session.clock.stamp())
            ahead.save(sink_record.id)
            session.remember(ahead=bool(ahead))
    return arrived


def _read_ahead(session: Session, receipts: tuple[Receipt, ...], ahead: Readback) -> None:
    """Learn what runs that a restore took away have told the sink, so as not to repeat it."""
    db, extract = session.db, session.spec.extract
    columns, key_fields = extract.columns, extract.key_fields
    session.notes.append("it holds runs that this database lacks; their rows are not sent again")
    history = session.destination.mode == "append"
    if history:  # only a crawl that we still have can come again
        spec = session.spec.name
        receipts = tuple(r for r in receipts if readback.has_crawl(db, spec, r.observed_at))
    with db.read():
        for receipt, record in session.sink.read(receipts):
            data = cells.restored(record, columns)
            if key := cells.handle(data, key_fields):
                if not history:
                    ahead.forget(key)
                removed = record.get(CHANGE) == "removed"
                ahead.put(key, None if removed else data, receipt.observed_at)


def _send(
    session: Session, box: Outbox, plan: DeliveryPlan | None, skip: int, ahead: Readback
) -> None:
    db, sink_record = session.db, session.sink_record
    batch = session.batch(box, skip)
    per_request = plan.batch if plan and plan.batch else session.spec.deliver.batch
    # Durable, because a plan worked out afresh after a power cut might not be the one half sent.
    with db.write(durable=batch.size > 0):
        plan_id = deliveries.plan_id(db, sink_record.id, box.run.id)
        if plan is None or plan.total is None:
            box.save(plan_id, per_request)
            ahead.save(sink_record.id)

    def confirm(entries: int) -> None:
        with db.write(durable=True):
            deliveries.advance(db, plan_id, entries, session.clock.stamp())

    def resize(entries: int) -> None:
        with db.write(durable=True):
            deliveries.resize(db, plan_id, entries)

    def leave_out(entry: Entry) -> None:
        with db.write(durable=True):
            deliveries.leave_out(db, plan_id, entry)
        box.drop_key(entry.key)

    if batch.size or session.sink.memo is None:
        session.sink.send(
            msgspec.structs.replace(
                batch, per_request=per_request, confirm=confirm, resize=resize, leave_out=leave_out
            )
        )
    with db.write():
        deliveries.finish(db, plan_id, session.clock.stamp())
        session.remember(ahead=bool(ahead))

"""Upsert: make the sink equal to the accepted table, starting from the run that it says it has."""

from pipeline.deliver import cells
from pipeline.deliver.session import Session
from pipeline.deliver.sink import Receipt
from pipeline.model.errors import NotFoundError
from pipeline.model.run import Run
from pipeline.store.db import runs
from pipeline.store.ledger import deliveries, outbox, readback
from pipeline.store.ledger.outbox import Outbox


def deliver(session: Session) -> None:
    db = session.db
    target = runs.baseline(db, session.spec.name)
    if target is None:
        return
    state = session.sink.survey()
    receipt = state.receipts[-1] if state.receipts else None
    held = _run_of(session, receipt) if receipt else None
    if held:
        _catch_up(session, held)
    elif receipt and _is_newer(receipt, target, session.sink_record.restored_at):
        _wait(session, target)
        return
    if receipt is None and session.sink_record.memo:
        session.notes.append("the table was gone, so all of it is sent again")
    with outbox.opened(db, target) as box:
        if receipt and (state.touched or not held or _gains_a_column(session, held, target)):
            _compare(session, box, receipt)
        else:
            box.take_changes(since=held.id if held else 0)
        _send(session, box, held, outdated=state.outdated)
        session.tell(box)


def _run_of(session: Session, receipt: Receipt) -> Run | None:
    """The run that the receipt names, unless a restore took it from the database."""
    try:
        run = runs.get(session.db, receipt.run)
    except NotFoundError:
        return None
    ours = run.spec == session.spec.name and run.started_at == receipt.started_at
    return run if ours and run.applied else None


def _is_newer(receipt: Receipt, run: Run, restored_at: str | None) -> bool:
    """A crawl since the restore is the newer, even if a clock that ran fast dated the receipt."""
    if restored_at and run.observed_at > restored_at:
        return False
    return (receipt.observed_at, receipt.started_at) > (run.observed_at, run.started_at)


def _gains_a_column(session: Session, held: Run, target: Run) -> bool:
    """A table empties a dropped field's column, but a row that was not seen since has its value."""
    if not session.destination.kind.tables:
        return False
    before, now = ({c.name for c in session.extract(run).columns} for run in (held, target))
    return not now <= before


def _catch_up(session: Session, held: Run) -> None:
    """Record a delivery that arrived, but whose process died before it could say so."""
    reached = deliveries.reached(session.db, session.sink_record.id)
    if held.id > reached:
        with outbox.opened(session.db, held) as box:
            box.take_changes(since=reached)
            _record(session, box)


def _wait(session: Session, target: Run) -> None:
    session.notes.append("it holds newer rows than this database, and is left until the next crawl")
    with outbox.opened(session.db, target) as nothing:
        _record(session, nothing, ahead=True)


def _compare(session: Session, box: Outbox, receipt: Receipt) -> None:
    """Plan from the sink's own rows, as no run of ours describes them."""
    db, extract = session.db, session.extract(box.run)
    columns = tuple(c for c in extract.columns if c.name not in session.destination.dates)
    key_fields = extract.key_fields
    with db.read(), readback.opened(db, 0) as held:
        for _, record in session.sink.read((receipt,)):
            data = cells.restored(record, columns)
            if handle := cells.handle(data, key_fields):
                held.put(handle, data)
        for key, version, data in readback.accepted_versions(db, box.run.spec):
            handle = cells.handle(data, key_fields) or key
            old = held.get(handle)
            if old is None and handle not in held:
                box.add("added", key, version)
            elif old and not cells.holds(old, data, columns):
                box.add("changed", key, version)
            held.put(handle, None)
        for handle, _, unmatched in held:
            if unmatched:
                box.add("removed", handle, unmatched)


def _send(session: Session, box: Outbox, held: Run | None, *, outdated: bool) -> None:
    batch = session.batch(box)
    if session.dry_run:
        return
    before, now = held and session.extract(held), session.extract(box.run)
    shape = before and (before.columns, before.key_fields)
    restated = session.destination.has_other_extras(session.sink_record) or (
        session.destination.renewed and held != box.run
    )
    if batch.size or restated or outdated or shape != (now.columns, now.key_fields):
        session.sink.send(batch)
    _record(session, box)


def _record(session: Session, box: Outbox, *, ahead: bool = False) -> None:
    if session.dry_run:
        return
    db, sink_record = session.db, session.sink_record
    with db.write():
        if box.counts() or box.run.id > deliveries.reached(db, sink_record.id):
            plan = deliveries.plan_id(db, sink_record.id, box.run.id)
            box.save(plan)
            deliveries.finish(db, plan, session.clock.stamp())
        session.remember(ahead=ahead)

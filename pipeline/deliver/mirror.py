"""Upsert: make the sink equal to the accepted table, starting from the run that it says it has."""

from pipeline.deliver import cells
from pipeline.deliver.courier import Courier
from pipeline.deliver.sink import Receipt
from pipeline.model.errors import NotFoundError
from pipeline.model.run import Run
from pipeline.store.db import runs
from pipeline.store.ledger import deliveries, outbox, readback
from pipeline.store.ledger.outbox import Outbox


def deliver(courier: Courier) -> None:
    db = courier.db
    target = runs.baseline(db, courier.spec.name)
    if target is None:
        return
    holding = courier.sink.survey()
    receipt = holding.receipts[-1] if holding.receipts else None
    held = _run_of(courier, receipt) if receipt else None
    if held:
        _catch_up(courier, held)
    elif receipt and _is_newer(receipt, target):
        _wait(courier, target)
        return
    if receipt is None and courier.sink_record.memo:
        courier.notes.append("the table was gone, so all of it is sent again")
    with outbox.opened(db, target) as box:
        if receipt and (holding.touched or not held):
            _compare(courier, box, receipt)
        else:
            box.take_changes(since=held.id if held else 0)
        _send(courier, box, held)
        courier.tell(box)


def _run_of(courier: Courier, receipt: Receipt) -> Run | None:
    """The run that the receipt names, unless a restore took it from the database."""
    try:
        run = runs.get(courier.db, receipt.run)
    except NotFoundError:
        return None
    ours = run.spec == courier.spec.name and run.started_at == receipt.started_at
    return run if ours and run.applied else None


def _is_newer(receipt: Receipt, run: Run) -> bool:
    return (receipt.observed_at, receipt.started_at) > (run.observed_at, run.started_at)


def _catch_up(courier: Courier, held: Run) -> None:
    """Record a delivery that arrived, but whose process died before it could say so."""
    reached = deliveries.reached(courier.db, courier.sink_record.id)
    if held.id > reached:
        with outbox.opened(courier.db, held) as box:
            box.take_changes(since=reached)
            _record(courier, box)


def _wait(courier: Courier, target: Run) -> None:
    courier.notes.append("it holds newer rows than this database, and is left until the next crawl")
    with outbox.opened(courier.db, target) as nothing:
        _record(courier, nothing, ahead=True)


def _compare(courier: Courier, box: Outbox, receipt: Receipt) -> None:
    """Plan from the sink's own rows, as no run of ours describes them."""
    db, extract = courier.db, courier.extract(box.run)
    columns, key_fields = extract.columns, extract.key_fields
    with db.read(), readback.opened(db, 0) as held:
        for _, record in courier.sink.read((receipt,)):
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


def _send(courier: Courier, box: Outbox, held: Run | None) -> None:
    parcel = courier.parcel(box)
    if courier.dry_run:
        return
    before = held and courier.extract(held)
    shape = before and (before.columns, before.key_fields)
    if parcel.size or shape != (parcel.fields, parcel.key):
        courier.sink.send(parcel)
    _record(courier, box)


def _record(courier: Courier, box: Outbox, *, ahead: bool = False) -> None:
    if courier.dry_run:
        return
    db, sink_record = courier.db, courier.sink_record
    with db.write():
        if box.counts() or box.run.id > deliveries.reached(db, sink_record.id):
            plan = deliveries.plan_id(db, sink_record.id, box.run.id)
            box.save(plan)
            deliveries.finish(db, plan, courier.clock.stamp())
        courier.remember(ahead=ahead)

"""The deliver stage: accepted runs to the sink, and the ledger of what arrived."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.deliver.destination import Destination, resolve
from pipeline.model.delivery import Delivered, DeliveryState, Entry
from pipeline.model.errors import WinnowError
from pipeline.model.record import to_json
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.spec import load_spec, spec_names
from pipeline.store.db import runs
from pipeline.store.files import disk
from pipeline.store.ledger import deliveries
from pipeline.store.ledger.deliveries import DeliveryPlan, SinkRecord
from pipeline.store.workspace import Workspace

LEDGER = "ledger.jsonl"


def owed(workspace: Workspace, spec: Spec) -> bool:
    """Whether there is anything to send, finish or mend. It opens no sink."""
    if runs.baseline(workspace.db, spec.name) is None:
        return False
    try:
        destination = resolve(workspace, spec)
    except WinnowError:
        return True
    sink_record = _sink_record(workspace, spec, destination)
    return (
        sink_record is None
        or _lacks_rows(workspace, destination, sink_record)
        or _has_news(workspace, destination, sink_record)
        or not workspace.artifacts(spec.name).built(LEDGER, _ledger_inputs(workspace, sink_record))
    )


def sink_files(workspace: Workspace, spec: Spec) -> list[Path]:
    """The files that the spec delivers to, by the paths that it gives them."""
    with suppress(WinnowError):
        if (destination := resolve(workspace, spec)).path:
            return [workspace.path(destination.address)]
    return []


def deliver(
    workspace: Workspace, spec: Spec, listener: Callable[[Entry], None] | None = None
) -> Delivered:
    """Send all that accepted runs owe the sink. The caller holds the spec's lock."""
    from pipeline.deliver import connection

    destination = resolve(workspace, spec)
    if runs.baseline(workspace.db, spec.name) is None:
        return Delivered(destination.shown, destination.mode)
    delivered = connection.deliver(workspace, spec, destination, listener=listener)
    if sink_record := _sink_record(workspace, spec, destination):
        _write_ledgers(workspace, sink_record, delivered)
    return delivered


def state(workspace: Workspace, spec: Spec, run: Run) -> DeliveryState:
    """How a run's delivery stands, by the ledger alone."""
    db, accepted = workspace.db, run.state == "succeeded"
    try:
        destination = resolve(workspace, spec)
    except WinnowError:
        shown, mode = spec.deliver.to, spec.deliver.mode or "upsert"
        return DeliveryState(shown, mode, deliveries.sent(db, run, None), accepted)
    sink_record = _sink_record(workspace, spec, destination)
    lacking = accepted and (run.applied or destination.mode == "append")
    if lacking and sink_record:
        lacking = _is_disturbed(destination, sink_record) or (
            _lacks_rows(workspace, destination, sink_record)
            and any(waiting.id == run.id for waiting in deliveries.waiting(db, sink_record))
        )
    sent = deliveries.sent(db, run, sink_record)
    return DeliveryState(destination.shown, destination.mode, sent, lacking)


def after_restore(workspace: Workspace) -> None:
    """Call once a backup or an export is loaded: every sink may have moved on since it was made.

    It writes to no sink. Where one can be read now, new runs get ids that it has not seen.
    """
    from pipeline.deliver import connection

    db = workspace.db
    deliveries.mark_restored(db, workspace.clock.stamp())
    for name in spec_names(workspace.root):
        with suppress(WinnowError):
            spec = load_spec(workspace.root, name)
            destination = resolve(workspace, spec)
            connection.expect_restored(workspace, spec, destination)
            deliveries.skip_run_ids(db, connection.highest_run(workspace, spec, destination))


def _sink_record(workspace: Workspace, spec: Spec, destination: Destination) -> SinkRecord | None:
    return deliveries.sink_record(workspace.db, spec.name, destination.identity, destination.mode)


def _is_disturbed(destination: Destination, sink_record: SinkRecord) -> bool:
    return sink_record.signature != destination.signature()


def _lacks_rows(workspace: Workspace, destination: Destination, sink_record: SinkRecord) -> bool:
    db = workspace.db
    if _is_disturbed(destination, sink_record):
        return True
    if sink_record.mode == "append":
        return bool(deliveries.waiting(db, sink_record, limit=1))
    return deliveries.changed_since(db, sink_record.spec, deliveries.reached(db, sink_record.id))


def _has_news(workspace: Workspace, destination: Destination, sink_record: SinkRecord) -> bool:
    """A run that changed nothing still matters to a sink that is ahead, or that no stat can see."""
    unseen = destination.kind.readable and destination.path is None
    return (sink_record.ahead or unseen) and bool(
        deliveries.waiting(workspace.db, sink_record, limit=1)
    )


def _ledger_inputs(workspace: Workspace, sink_record: SinkRecord) -> str:
    plan = deliveries.last_plan(workspace.db, sink_record.id)
    return f"{sink_record.id} {plan and plan.id}"


def _write_ledgers(workspace: Workspace, sink_record: SinkRecord, delivered: Delivered) -> None:
    """`ledger.jsonl` shows the last run that sent anything, and each run keeps its own."""
    db, artifacts = workspace.db, workspace.artifacts(sink_record.spec)
    inputs, last = _ledger_inputs(workspace, sink_record), deliveries.last_plan(db, sink_record.id)
    for run_id in delivered.runs:
        plan, folder = (
            deliveries.last_plan(db, sink_record.id, run_id),
            artifacts.run_folder(run_id),
        )
        if plan and plan != last and folder.is_dir():
            with disk.replacing(folder / LEDGER) as file:
                file.writelines(_lines(workspace, sink_record, plan))
    if not artifacts.built(LEDGER, inputs):
        with artifacts.building(LEDGER, inputs) as file:
            file.writelines(_lines(workspace, sink_record, last) if last else ())
    if last and artifacts.run_folder(last.run_id).is_dir():
        artifacts.archive(last.run_id, LEDGER)


def _lines(workspace: Workspace, sink_record: SinkRecord, plan: DeliveryPlan) -> Iterator[bytes]:
    return (
        to_json(line) + b"\n" for line in deliveries.lines(workspace.db, plan, sink_record.sink)
    )

"""The deliver stage: accepted runs to each sink, and the ledger of what arrived."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.deliver.destination import Destination, resolve
from pipeline.model.delivery import Delivered, DeliveryState, Entry, Tally
from pipeline.model.errors import DeliveryError, WinnowError
from pipeline.model.record import to_json
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.spec import load_spec, spec_names
from pipeline.stages.run.errors import EXPECTED
from pipeline.store.db import runs
from pipeline.store.files import disk
from pipeline.store.ledger import deliveries
from pipeline.store.ledger.deliveries import DeliveryPlan, Position, SinkRecord
from pipeline.store.workspace import Workspace

LEDGER = "ledger.jsonl"
SinkPlan = tuple[SinkRecord, DeliveryPlan | None]


def owed(workspace: Workspace, spec: Spec) -> bool:
    """Whether there is anything to send, finish or mend. It opens no sink."""
    if runs.baseline(workspace.db, spec.name) is None:
        return False
    destinations = _destinations(workspace, spec)
    if len(destinations) < len(spec.by_sink()):  # delivering says what is wrong with one
        return True
    if any(_is_owed(workspace, spec, destination) for destination in destinations):
        return True
    inputs = _ledger_inputs(_last_plans(workspace, spec, destinations))
    return not workspace.artifacts(spec.name).built(LEDGER, inputs)


def sink_files(workspace: Workspace, spec: Spec) -> list[Path]:
    """The files that the spec delivers to, by the paths that it gives them."""
    found = _destinations(workspace, spec)
    return [workspace.path(destination.address) for destination in found if destination.path]


def deliver(
    workspace: Workspace,
    spec: Spec,
    listener: Callable[[Entry], None] | None = None,
    *,
    dry_run: bool = False,
    only_owed: bool = False,
    skip: tuple[str, ...] = (),
) -> Delivered:
    """Send all that accepted runs owe the sinks. The caller holds the spec's lock.

    One that fails does not keep the others from their rows: its error is raised at the end.
    """
    from pipeline.deliver import connection

    results, errors, taken = [], [], set()
    start = deliveries.position(workspace.db, spec.name)
    # What may keep us waiting for a timeout comes last.
    for sink in sorted(spec.by_sink(), key=lambda sink: _is_remote(sink.deliver.to)):
        try:
            destination = resolve(workspace, sink)
            place = (destination.identity, None if destination.kind.readable else destination.mode)
            if place in taken:
                raise DeliveryError(f"{spec.file}: {destination.shown} is another sink's address")
            taken.add(place)
            if runs.baseline(workspace.db, spec.name) is None or (
                only_owed and not _is_owed(workspace, sink, destination)
            ):
                results.append(Delivered(destination.shown, destination.mode, dry_run))
            else:
                results.append(
                    connection.deliver(
                        workspace, sink, destination, dry_run=dry_run, listener=listener, skip=skip
                    )
                )
        except DeliveryError as error:
            errors.append(str(error))
    sent = deliveries.runs_finished_since(workspace.db, spec.name, start)
    if (results or sent) and not dry_run and runs.baseline(workspace.db, spec.name):
        _write_ledgers(workspace, spec, sent)
    if errors:
        raise DeliveryError("\n".join(errors))
    return Delivered.sum_of(results)


def state(
    workspace: Workspace, spec: Spec, run: Run, since: Position | None = None
) -> DeliveryState:
    """How a run's delivery stands. With `since`, it counts what any run has sent from then on."""
    return DeliveryState.sum_of([_state(workspace, sink, run, since) for sink in spec.by_sink()])


def after_restore(workspace: Workspace) -> None:
    """Call once a backup or an export is loaded: every sink may have moved on since it was made.

    It writes to no sink. Where one can be read now, new runs get ids that it has not seen.
    """
    from pipeline.deliver import connection

    db = workspace.db
    deliveries.mark_restored(db, workspace.clock.stamp())
    for name in spec_names(workspace.root):
        sinks = []
        with suppress(WinnowError):
            sinks = load_spec(workspace.root, name).by_sink()
        for spec in sinks:
            with suppress(WinnowError):
                destination = resolve(workspace, spec)
                connection.expect_restored(workspace, spec, destination)
                deliveries.skip_run_ids(db, connection.highest_run(workspace, spec, destination))


def _is_remote(to: str) -> bool:
    return "://" in to or "${" in to


def _destinations(workspace: Workspace, spec: Spec) -> list[Destination]:
    """Of the sinks whose address is sound."""
    found = []
    for sink in spec.by_sink():
        with suppress(WinnowError):
            found.append(resolve(workspace, sink))
    return found


def _is_owed(workspace: Workspace, spec: Spec, destination: Destination) -> bool:
    sink_record = _sink_record(workspace, spec, destination)
    return (
        sink_record is None
        or _lacks_rows(workspace, destination, sink_record)
        or _has_news(workspace, destination, sink_record)
    )


def _state(workspace: Workspace, spec: Spec, run: Run, since: Position | None) -> DeliveryState:
    db, accepted = workspace.db, run.state == "succeeded"
    # Rows that went where a spec's only sink used to be count too.
    only = bool(spec.sinks)
    try:
        destination = resolve(workspace, spec)
    except WinnowError:
        shown, mode = spec.deliver.shown, spec.deliver.mode or "upsert"
        sent = Tally() if since else deliveries.sent(db, run, None, only=only)
        return DeliveryState(shown, mode, sent.entries, accepted, removed=sent.removed)
    sink_record = _sink_record(workspace, spec, destination)
    lacking = accepted and (run.applied or destination.mode == "append")
    if lacking and sink_record:
        if _is_disturbed(destination, sink_record):
            lacking = not _is_whole(workspace, spec, destination, sink_record)
        else:
            lacking = _lacks_rows(workspace, destination, sink_record) and any(
                waiting.id == run.id for waiting in deliveries.waiting(db, sink_record)
            )
    if since:
        sent = deliveries.sent_since(db, sink_record.id, since) if sink_record else Tally()
    else:
        sent = deliveries.sent(db, run, sink_record, only=only)
    shown, mode = destination.shown, destination.mode
    return DeliveryState(shown, mode, sent.entries, lacking, removed=sent.removed)


def _is_whole(
    workspace: Workspace, spec: Spec, destination: Destination, sink_record: SinkRecord
) -> bool:
    """A file that was touched, copied or added to may still hold all that it should."""
    from pipeline.deliver import connection

    if not (sink_record.signature and destination.signature()):
        return False
    if destination.has_other_extras(sink_record):
        return False
    try:
        return not connection.deliver(workspace, spec, destination, dry_run=True).sent
    except EXPECTED:
        return False


def _sink_record(workspace: Workspace, spec: Spec, destination: Destination) -> SinkRecord | None:
    return deliveries.sink_record(workspace.db, spec.name, destination.identity, destination.mode)


def _is_disturbed(destination: Destination, sink_record: SinkRecord) -> bool:
    touched = sink_record.signature != destination.signature()
    return touched or destination.has_other_extras(sink_record)


def _lacks_rows(workspace: Workspace, destination: Destination, sink_record: SinkRecord) -> bool:
    db = workspace.db
    if _is_disturbed(destination, sink_record):
        return True
    if sink_record.mode == "append":
        return bool(deliveries.waiting(db, sink_record, limit=1))
    return deliveries.changed_since(db, sink_record.spec, deliveries.reached(db, sink_record.id))


def _has_news(workspace: Workspace, destination: Destination, sink_record: SinkRecord) -> bool:
    """A run that changed nothing still matters to a sink that is ahead, that is renewed whole, or
    that is a table, of which a stat tells too little.
    """
    return (sink_record.ahead or destination.renewed or destination.kind.tables) and bool(
        deliveries.waiting(workspace.db, sink_record, limit=1)
    )


def _last_plans(
    workspace: Workspace, spec: Spec, destinations: list[Destination], up_to: int = 2**62
) -> list[SinkPlan]:
    """For each sink that has a record, the last plan that sent it anything."""
    found = (_sink_record(workspace, spec, each) for each in destinations)
    records = sorted(filter(None, found), key=lambda record: record.id)
    return [(record, deliveries.last_plan(workspace.db, record.id, up_to)) for record in records]


def _ledger_inputs(plans: list[SinkPlan]) -> str:
    return " ".join(f"{record.id} {plan and plan.id}" for record, plan in plans)


def _write_ledgers(workspace: Workspace, spec: Spec, sent: set[int]) -> None:
    """`ledger.jsonl` shows each sink's last run that sent anything, and each run keeps its own."""
    artifacts, destinations = workspace.artifacts(spec.name), _destinations(workspace, spec)
    last = _last_plans(workspace, spec, destinations)
    inputs, shown = _ledger_inputs(last), {plan.run_id for _, plan in last if plan}
    stale = not artifacts.built(LEDGER, inputs)
    shared = shown if len(shown) == 1 else set()  # that run's file is the same as the latest
    for run_id in (sent | shown if stale else sent) - shared:
        if (folder := artifacts.run_folder(run_id)).is_dir():
            plans = _last_plans(workspace, spec, destinations, run_id)
            with disk.replacing(folder / LEDGER) as file:
                file.writelines(
                    _lines(workspace, [(r, p) for r, p in plans if p and p.run_id == run_id])
                )
    if stale:
        with artifacts.building(LEDGER, inputs) as file:
            file.writelines(_lines(workspace, last))
    for run_id in shared:
        if artifacts.run_folder(run_id).is_dir():
            artifacts.archive(run_id, LEDGER)


def _lines(workspace: Workspace, plans: list[SinkPlan]) -> Iterator[bytes]:
    for record, plan in plans:
        for line in deliveries.lines(workspace.db, plan, record.sink) if plan else ():
            yield to_json(line) + b"\n"

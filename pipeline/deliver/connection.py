"""Opening a sink, delivering to it, and turning whatever goes wrong into words without secrets."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from importlib import import_module

import msgspec

from pipeline.deliver import append_mode, secrets, upsert_mode
from pipeline.deliver.destination import Destination
from pipeline.deliver.session import Listener, Session
from pipeline.deliver.sink import RefusalError, Sink, SinkContext
from pipeline.model.delivery import Delivered
from pipeline.model.errors import DeliveryError
from pipeline.model.record import digest_of
from pipeline.model.spec import Spec
from pipeline.model.wording import printable
from pipeline.store.files.locks import FileLock
from pipeline.store.ledger import deliveries
from pipeline.store.ledger.deliveries import SinkRecord
from pipeline.store.workspace import Workspace

MAX_REASON_CHARACTERS = 400


def deliver(
    workspace: Workspace,
    spec: Spec,
    destination: Destination,
    *,
    dry_run: bool = False,
    listener: Listener | None = None,
    skip: tuple[str, ...] = (),
) -> Delivered:
    sink_record = _record_of(workspace, spec, destination, store=not dry_run)
    with _connected(workspace, spec, destination, sink_record, skip) as sink:
        before = destination.signature()
        session = Session(sink.context, sink, dry_run=dry_run, listener=listener)
        (upsert_mode if destination.mirrors else append_mode).deliver(session)
        sink.close()  # before the signature is taken, as closing may still write
        if not dry_run:
            # A mirror that is ahead has to be recognised once more, when a crawl overtakes it.
            now = deliveries.sink_record(
                workspace.db, spec.name, sink_record.identity, sink_record.mode
            )
            waits = destination.mirrors and now and now.ahead
            session.remember(
                signature=destination.signature(),
                extras=" ".join(destination.extras),
                restored_at=sink_record.restored_at if waits else None,
            )
            if destination.kind.tables and before:  # the file's other tables are as they were
                deliveries.pass_on_signature(workspace.db, before, destination.signature())
    return session.result()


def expect_restored(workspace: Workspace, spec: Spec, destination: Destination) -> None:
    """The first delivery there may have come after the backup, unless the ledger says otherwise."""
    sink_record = _record_of(workspace, spec, destination, store=False)
    if not sink_record.id and not deliveries.last_writer(workspace.db, sink_record.identity):
        now = workspace.clock.stamp()
        deliveries.add_sink_record(
            workspace.db, msgspec.structs.replace(sink_record, restored_at=now)
        )


def highest_run(workspace: Workspace, spec: Spec, destination: Destination) -> int:
    """The highest run id that the sink has seen and the ledger may not have."""
    sink_record = _record_of(workspace, spec, destination, store=False)
    with _connected(workspace, spec, destination, sink_record) as sink:
        return max((receipt.run for receipt in sink.survey().receipts), default=0)


def _record_of(
    workspace: Workspace, spec: Spec, destination: Destination, *, store: bool
) -> SinkRecord:
    db, name = workspace.db, spec.name
    if found := deliveries.sink_record(db, name, destination.identity, destination.mode):
        if store and found.sink != destination.shown:
            deliveries.update(db, found.id, sink=destination.shown)
        return msgspec.structs.replace(found, sink=destination.shown) if store else found
    start = 0 if destination.alerts else deliveries.first_run(db, name)
    new = SinkRecord(0, name, destination.identity, destination.mode, destination.shown, start)
    return msgspec.structs.replace(new, id=deliveries.add_sink_record(db, new)) if store else new


@contextmanager
def _connected(
    workspace: Workspace,
    spec: Spec,
    destination: Destination,
    sink_record: SinkRecord,
    skip: tuple[str, ...] = (),
) -> Iterator[Sink]:
    db = workspace.db
    interrupted = bool(deliveries.open_plans(db, sink_record.id))
    owner = deliveries.owner(db, spec.name)
    sink = _connect(
        SinkContext(workspace, spec, destination, sink_record, owner, interrupted, skip)
    )
    # Two specs aimed at one sink must not both find it empty, and those in one file take turns.
    place = digest_of(bytes(destination.path))[:32] if destination.path else destination.identity
    lock = FileLock(workspace.state / "locks" / f"sink.{place}.lock")
    expected: tuple[type[Exception], ...] = (RefusalError, OSError, *sink.errors)
    try:
        with lock, closing(sink):
            yield sink
    except BrokenPipeError:
        raise
    except expected as error:
        raise DeliveryError(
            f"cannot deliver to {destination.shown}: {_reason(error, destination)}. "
            "Nothing is lost: what did not arrive is sent once this is mended"
        ) from None


def _connect(context: SinkContext) -> Sink:
    kind = context.destination.kind
    try:
        module = import_module(f"pipeline.deliver.sinks.{kind.module}")
    except ImportError as error:
        if kind.extra is None:
            raise
        raise DeliveryError(
            f"delivering to {context.destination.shown} needs {error.name or 'a library'}: "
            f"pip install 'winnow[{kind.extra}]'"
        ) from None
    sink: Sink = module.connect(context)
    return sink


def _reason(error: Exception, destination: Destination) -> str:
    if isinstance(error, RefusalError):
        return printable(str(error))
    text = error.strerror if isinstance(error, OSError) and error.strerror else str(error)
    words = " ".join(secrets.redact(text, destination.hidden).split())
    return printable(words.rstrip("."), MAX_REASON_CHARACTERS)

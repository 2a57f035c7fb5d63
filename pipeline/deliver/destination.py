"""Where a spec's rows go. Working it out opens nothing, as it is done at every tick."""

import os
from contextlib import suppress
from pathlib import Path
from urllib.parse import parse_qsl, urlsplit

from pipeline.deliver import secrets
from pipeline.model.comparison import DATES
from pipeline.model.delivery import KIND_BY_MARK, KINDS, NOTIFICATION, SinkKind
from pipeline.model.errors import DeliveryError
from pipeline.model.record import Record, digest_of
from pipeline.model.spec import Deliver, Mode, Spec
from pipeline.spec import load_environment
from pipeline.store.files import disk
from pipeline.store.ledger.deliveries import SinkRecord
from pipeline.store.workspace import Workspace


class Destination(Record, frozen=True):
    kind: SinkKind
    mode: Mode
    shown: str  # as the spec has it, which is the only form that may be printed or stored
    identity: str
    address: str
    path: Path | None
    table: str
    signing_key: str | None
    hidden: tuple[str, ...]
    alerts: bool = False  # it is told of news only, never of the table that it starts from
    extras: tuple[str, ...] = ()  # `with`
    dates: tuple[str, ...] = ()  # a comparison's columns that, like those, are never a change

    def __repr__(self) -> str:
        return f"Destination({self.shown!r})"

    @property
    def mirrors(self) -> bool:
        """Whether it is kept equal to the accepted table, rather than added to run by run."""
        return self.mode == "upsert" and self.kind.readable

    @property
    def renewed(self) -> bool:
        """Whether it is a mirror with columns that move in rows which did not change."""
        return self.mirrors and bool(self.extras or self.dates)

    def signature(self) -> str:
        """Changes whenever someone writes to the destination's file, if it has one."""
        found = []
        for path in (self.path, f"{self.path}-wal") if self.path else ():
            with suppress(OSError):
                if (signature := disk.signature(path)) and not signature.startswith("0 "):
                    found.append(signature)
        return " ".join(found)

    def has_other_extras(self, sink_record: SinkRecord) -> bool:
        """Whether it is a mirror that was last written with other `with` columns."""
        return self.mirrors and tuple(sink_record.extras.split()) != self.extras


def resolve(workspace: Workspace, spec: Spec) -> Destination:
    deliver = spec.deliver
    names = secrets.names_in(f"{deliver.to} {deliver.secret}")
    environment = load_environment(workspace.root) if names else {}
    address = secrets.expand(deliver.to, environment, f"{spec.file}: deliver.to")
    key = deliver.secret and secrets.expand(
        deliver.secret, environment, f"{spec.file}: deliver.secret"
    )
    shown = deliver.shown
    kind = _kind_of(address, deliver, f"{spec.file}: deliver.to: {shown}")
    mode = deliver.mode or kind.modes[0]
    if mode not in kind.modes:
        raise DeliveryError(
            f"{spec.file}: deliver.mode: {shown} takes {' or '.join(kind.modes)}, not {mode}"
        )
    try:
        path = None if "://" in address else Path(os.path.realpath(workspace.path(address)))
        place = _place_of(workspace, path) if path else _server_of(address, kind)
    except (ValueError, RuntimeError):
        raise DeliveryError(f"{spec.file}: deliver.to: {shown} is not a valid address") from None
    if deliver.label and deliver.when and not kind.readable:
        place = (place, deliver.when)
    identity = digest_of(place, deliver.table if kind.tables else None)[:32]
    hidden = (*(environment[name] for name in names), *secrets.passwords_in(address))
    alerts = bool(deliver.when) or kind is NOTIFICATION
    return Destination(
        kind,
        mode,
        shown,
        identity,
        address,
        path,
        deliver.table,
        key,
        hidden,
        alerts,
        deliver.extras,
        DATES if spec.compare else (),
    )


def _kind_of(address: str, deliver: Deliver, where: str) -> SinkKind:
    scheme, is_url, _ = address.lower().partition("://")
    found = KIND_BY_MARK.get(f"{scheme}://" if is_url else Path(address).suffix.lower())
    if found and deliver.message and found.readable:
        raise DeliveryError(f"{where} takes no message, as only an Apprise URL does")
    if found and not deliver.message:
        return found
    if is_url and deliver.mode in (None, *NOTIFICATION.modes):
        return NOTIFICATION
    known = ", ".join(kind.marks[0] for kind in KINDS)
    raise DeliveryError(f"{where} is no known kind of sink: use one of {known}")


def _place_of(workspace: Workspace, path: Path) -> str:
    root, database = workspace.real_paths
    if path == database:
        raise DeliveryError("deliver.to names Winnow's own database: choose another file")
    return disk.within(root, path)


def _server_of(address: str, kind: SinkKind) -> object:
    """A new password is still the same database, but all of a webhook's URL may say whose it is."""
    url = urlsplit(address)
    if not kind.tables:
        return address
    options = sorted(pair for pair in parse_qsl(url.query) if "password" not in pair[0])
    return url.netloc.rpartition("@")[2], url.path, options

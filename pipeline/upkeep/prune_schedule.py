"""When bare `doit` prunes: once a day, or as often as a shorter retention asks."""

from contextlib import suppress

from pipeline.store.files import disk
from pipeline.store.workspace import Workspace


def is_due(workspace: Workspace) -> bool:
    with suppress(OSError):
        return (workspace.state / "cache" / "pruned.slot").read_bytes() != _slot(workspace)
    return True


def note_done(workspace: Workspace) -> None:
    disk.write(workspace.state / "cache" / "pruned.slot", _slot(workspace))


def _slot(workspace: Workspace) -> bytes:
    days = workspace.settings.snapshot_retention_days
    length = max(min(days, 1) * 86400, 0.001)
    return f"{workspace.clock.now() // length:.0f} {days}".encode()

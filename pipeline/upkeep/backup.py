"""The database, the snapshots and the specs as one file, made while runs go on."""

from contextlib import closing
from pathlib import Path
from zipfile import ZIP_STORED, ZipFile

from pipeline.model.errors import SnapshotError, StoreError
from pipeline.model.record import Record
from pipeline.model.wording import count
from pipeline.store.db import integrity, runs
from pipeline.store.db.database import Database
from pipeline.store.files import archive, disk, logs
from pipeline.store.files.locks import FileLock
from pipeline.store.files.snapshots import unpack
from pipeline.store.workspace import Workspace
from pipeline.upkeep import user_files

NO_SECRETS = ".env is not included, as it holds secrets: keep it safe separately"


class Copied(Record, frozen=True):
    """What a backup, a restore, an export or an import carried."""

    runs: int
    snapshots: int
    files: int
    notes: tuple[str, ...]
    warning: str | None = None

    def __str__(self) -> str:
        return (
            f"{count(self.runs, 'run')}, {count(self.snapshots, 'snapshot')} and "
            f"{count(self.files, 'spec file')}"
        )


def backup(workspace: Workspace, path: Path) -> Copied:
    """A page is stored before the database names it, so the database is copied first."""
    origin = runs.first_started_at(workspace.db)
    _check_replaceable(path, origin)
    path = path.resolve()
    names, notes = user_files.collect(workspace)
    turn = FileLock(workspace.state / "locks" / "upkeep.backup.lock")
    with turn, workspace.snapshot_lock(shared=True):
        for leftover in disk.leftovers(path):
            leftover.unlink()
        with archive.writing(path, origin) as out:
            total = _add_database(workspace, out)
            stored, damaged = _add_snapshots(workspace, out)
            for name in names:
                out.write(workspace.root / name, archive.FILES + name)
    warning = f"{count(damaged, 'damaged snapshot')} left out: run `winnow fsck`"
    copied = Copied(total, stored, len(names), (*notes, NO_SECRETS), warning if damaged else None)
    logs.write(workspace, "backup", message=str(copied))
    return copied


def _check_replaceable(path: Path, origin: str) -> None:
    """After the loss of a database, the next nightly backup must not take the last copy of it."""
    if not path.exists() or (path.is_file() and path.stat().st_size == 0):
        return
    theirs = archive.origin(path) if path.is_file() else None
    if theirs is None:
        raise StoreError(f"{path} exists and is not a backup, so it is not overwritten")
    if theirs not in ("", origin):
        raise StoreError(
            f"{path} is not overwritten: it holds runs since {theirs} that this workspace lacks. "
            "Restore it if the database was lost, or choose another name"
        )


def _add_database(workspace: Workspace, out: ZipFile) -> int:
    path = workspace.state / f".backup{disk.PARTIAL}"
    leftovers = [Path(f"{path}{suffix}") for suffix in ("", "-journal", "-wal", "-shm")]
    try:
        for leftover in leftovers:
            leftover.unlink(missing_ok=True)
        workspace.db.copy_to(path)
        with closing(Database(path)) as copy:
            if faults := integrity.unreadable(copy):
                raise StoreError(
                    f"no backup was made, as the database is damaged ({faults[0]}): "
                    "run `winnow fsck`"
                )
            total = runs.total(copy)
        out.write(path, archive.DATABASE)
    finally:
        for leftover in leftovers:
            leftover.unlink(missing_ok=True)
    return total


def _add_snapshots(workspace: Workspace, out: ZipFile) -> tuple[int, int]:
    stored = damaged = 0
    for sha256 in workspace.snapshots:
        try:
            packed = workspace.snapshots.compressed(sha256)
            unpack(sha256, packed)
        except SnapshotError:
            damaged += 1
        else:
            out.writestr(archive.snapshot_name(sha256), packed, ZIP_STORED)
            stored += 1
    return stored, damaged

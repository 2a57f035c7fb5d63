"""Putting a backup in place. All of it is verified before anything is changed."""

import shutil
from contextlib import closing
from pathlib import Path
from zipfile import ZipFile

from pipeline.model.errors import SnapshotError, StoreError
from pipeline.model.wording import printable, size
from pipeline.store.db import integrity, runs
from pipeline.store.db.database import Database
from pipeline.store.files import archive, disk, logs
from pipeline.store.files.snapshots import unpack
from pipeline.store.workspace import Workspace
from pipeline.upkeep import takeover, user_files
from pipeline.upkeep.backup import Copied


def restore(workspace: Workspace, path: Path) -> Copied:
    with (
        archive.reading(path) as source,
        takeover.alone(workspace),
        takeover.staging(workspace) as folder,
    ):
        snapshots, names = _members(source, path)
        _check_room(workspace, source, folder, snapshots)
        for member in (archive.DATABASE, *(archive.FILES + name for name in names)):
            with source.open(member) as original, disk.replacing(folder / member) as file:
                shutil.copyfileobj(original, file)
        with closing(Database(folder / archive.DATABASE)) as new:
            _verify(source, new, snapshots, path)
            _add_snapshots(workspace, source, snapshots)
            notes = takeover.install(workspace, new, folder / archive.FILES, names)
    copied = Copied(runs.total(workspace.db), len(snapshots), len(names), tuple(notes))
    logs.write(workspace, "restore", message=str(copied))
    return copied


def _members(source: ZipFile, path: Path) -> tuple[list[str], list[str]]:
    """The snapshots and the user's files. No other name is ever turned into a path."""
    snapshots, names = [], []
    for member in source.namelist():
        name = member.removeprefix(archive.FILES)
        if snapshot := archive.SNAPSHOT.fullmatch(member):
            snapshots.append(snapshot["sha256"])
        elif name != member and user_files.is_allowed(name):
            names.append(name)
        elif member != archive.DATABASE:
            raise StoreError(f"{path} holds {printable(member, 100)}, which no backup has")
    if archive.DATABASE not in source.namelist():
        raise StoreError(f"{path} holds no database")
    return snapshots, names


def _check_room(workspace: Workspace, source: ZipFile, folder: Path, snapshots: list[str]) -> None:
    """The database is there three times for a moment: unpacked, in the log, and in place."""
    there = (archive.snapshot_name(s) for s in snapshots if workspace.snapshots.path(s).exists())
    needed = sum(member.file_size for member in source.infolist())
    needed += 2 * source.getinfo(archive.DATABASE).file_size
    needed -= sum(source.getinfo(name).file_size for name in there)
    if needed > (free := shutil.disk_usage(folder).free):
        raise StoreError(f"the restore needs {size(needed)}, and the disk has {size(free)} free")


def _verify(source: ZipFile, db: Database, snapshots: list[str], path: Path) -> None:
    if faults := integrity.unreadable(db) or integrity.unsafe_names(db):
        raise StoreError(f"the database in {path} is damaged: {printable(faults[0])}")
    for sha256 in snapshots:
        try:
            unpack(sha256, source.read(archive.snapshot_name(sha256)))
        except SnapshotError:
            raise StoreError(f"snapshot {sha256} in {path} is damaged") from None


def _add_snapshots(workspace: Workspace, source: ZipFile, snapshots: list[str]) -> None:
    for sha256 in snapshots:
        if not workspace.snapshots.intact(sha256):
            packed = source.read(archive.snapshot_name(sha256))
            disk.write(workspace.snapshots.path(sha256), packed)

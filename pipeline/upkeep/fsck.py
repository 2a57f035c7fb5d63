"""Checking every hash and reference of a workspace."""

from collections.abc import Iterator
from typing import Literal

from pipeline.model.errors import SnapshotError, StoreError
from pipeline.model.record import Record
from pipeline.store.crawl import crawls, media
from pipeline.store.db import integrity, retention, specs
from pipeline.store.db.database import Database
from pipeline.store.files import disk, logs
from pipeline.store.workspace import Workspace
from pipeline.upkeep import takeover

Kind = Literal["database", "damaged", "lost", "file", "media"]

_PAGES = (
    "`winnow restore FILE` brings back what a backup has, and `doit refresh=1` fetches anew what "
    "the site still serves. `winnow fsck --write-off` accepts the loss of the rest."
)
MENDS: dict[Kind, str] = {
    "database": "`winnow restore FILE` puts the database of a backup in its place.",
    "damaged": _PAGES,
    "lost": _PAGES,
    "file": "Delete the run's altered file: the database has the original.",
    "media": "Delete the altered download: `doit run spec:NAME` fetches it anew if it is linked.",
}


class Damage(Record, frozen=True):
    kind: Kind
    message: str
    mend: str
    snapshot: str | None = None


class Checked(Record, frozen=True):
    ok: bool
    snapshots: int
    pruned_crawls: int
    absent_media: int  # no fault: no backup has them, and the next crawl downloads them again
    damage: tuple[Damage, ...]


def fsck(workspace: Workspace) -> Checked:
    """It changes nothing, and may run beside crawls."""
    db = workspace.db
    with workspace.snapshot_lock(shared=True):
        try:
            unreadable = integrity.unreadable(db)
        except StoreError as error:
            unreadable = [str(error)]
        faults = unreadable or integrity.faults(db)
        damage = [Damage("database", f"database: {f}", MENDS["database"]) for f in faults]
        stored = list(workspace.snapshots)
        bad: dict[str, Kind] = {s: "damaged" for s in stored if not _is_sound(workspace, s)}
        if not unreadable:
            bad |= dict.fromkeys(_missing(workspace, db), "lost")
            damage += _run_files(workspace)
        urls = {} if unreadable else retention.ever_fetched(db, bad)
        damage += (_of_snapshot(name, kind, urls.get(name)) for name, kind in bad.items())
    pruned = 0 if unreadable else retention.count_pruned(db)
    altered, absent = ([], 0) if unreadable else _media(workspace)
    return Checked(not (damage or altered), len(stored), pruned, absent, (*damage, *altered))


def write_off(workspace: Workspace) -> int:
    """Delete damaged snapshots, and stop expecting them and the lost ones. Returns how many."""
    with takeover.alone(workspace):
        damaged = [name for name in workspace.snapshots if not _is_sound(workspace, name)]
        for name in damaged:
            workspace.snapshots.path(name).unlink()
        total = len({*damaged, *_missing(workspace, workspace.db)})
        write_off_missing(workspace, workspace.db)
    logs.write(workspace, "write-off", snapshots=total)
    return total


def write_off_missing(workspace: Workspace, db: Database) -> int:
    """A spec whose last good crawl lacks a page is made due, as it could not be extracted."""
    missing = _missing(workspace, db)
    with db.write(durable=True):
        retention.write_off(db, missing)
        for name in specs.names(db):
            crawl = crawls.latest(db, name, fetched=True)
            if crawl and not retention.in_manifest(db, crawl.manifest or "").isdisjoint(missing):
                crawls.make_due(db, crawl)
    return len(missing)


def _missing(workspace: Workspace, db: Database) -> list[str]:
    """What retention would keep, and is not there. Any other snapshot was pruned, not lost."""
    with retention.needs(db):
        return [s for s in retention.promised(db) if not workspace.snapshots.path(s).is_file()]


def _is_sound(workspace: Workspace, sha256: str) -> bool:
    try:
        workspace.snapshots.get(sha256)
    except (SnapshotError, IsADirectoryError):
        return False
    return True


def _of_snapshot(sha256: str, kind: Kind, url: str | None) -> Damage:
    state = "is damaged" if kind == "damaged" else "is missing, and was not pruned"
    message = f"snapshot {sha256} {state}" + (f": {url}" if url else "")
    return Damage(kind, message, MENDS[kind], sha256)


def _media(workspace: Workspace) -> tuple[list[Damage], int]:
    altered, absent = [], 0
    for file in media.stored(workspace.db):
        path = workspace.root / (file.path or "")
        if not path.is_file():
            absent += 1
        elif disk.sha256_of(path) != file.sha256:
            altered.append(Damage("media", f"{file.path} does not match its hash", MENDS["media"]))
    return altered, absent


def _run_files(workspace: Workspace) -> Iterator[Damage]:
    """The latest files need no check here: `doit` makes anew any that was changed."""
    hashes: dict[int, str] = {}  # by inode, as equal files are hard links
    for run_id, spec, rows, manifest in integrity.run_hashes(workspace.db):
        for name, expected in (("rows.jsonl", rows), ("manifest.jsonl", manifest)):
            path = workspace.artifacts(spec).run_folder(run_id) / name
            if expected and path.is_file():
                inode = path.stat().st_ino
                hashes[inode] = hashes.get(inode) or disk.sha256_of(path)
                if hashes[inode] != expected:
                    message = f"{workspace.shown(path)} does not match its hash"
                    yield Damage("file", message, MENDS["file"])

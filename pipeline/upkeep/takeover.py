"""Putting another database in the place of the workspace's, for a restore or an import.

The new one is made ready aside and goes in by one transaction. Whatever comes before that leaves
a sound workspace with the old database, so after a kill the command is simply given again.
"""

import shutil
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from pipeline.model.crawl import Failure
from pipeline.model.errors import BusyError, SnapshotError, StoreError
from pipeline.spec import spec_names
from pipeline.stages import deliver, fetch
from pipeline.stages.run import lifecycle
from pipeline.store.crawl import hosts
from pipeline.store.db import integrity, runs, specs
from pipeline.store.db.database import Database
from pipeline.store.files import artifacts, disk
from pipeline.store.files.locks import FileLock
from pipeline.store.ledger import deliveries
from pipeline.store.workspace import Workspace
from pipeline.upkeep import user_files

_DAMAGE = (StoreError, sqlite3.DatabaseError)


@contextmanager
def alone(workspace: Workspace) -> Iterator[None]:
    """No spec runs and nobody prunes or copies until the block ends. BusyError if a spec runs."""
    locked = (path.stem for path in (workspace.state / "locks").glob("*.lock"))
    with ExitStack() as held:
        for name in sorted({*spec_names(workspace.root), *(n for n in locked if "." not in n)}):
            lock = workspace.spec_lock(name)
            if not lock.acquire():
                raise BusyError(f"{name} is running in another process: wait for it, or end it")
            held.callback(lock.release)
        held.enter_context(workspace.snapshot_lock(shared=False))
        yield


@contextmanager
def staging(workspace: Workspace) -> Iterator[Path]:
    """An empty folder on the workspace's disk. The caller is `alone`."""
    folder = workspace.state / f".incoming{disk.PARTIAL}"
    shutil.rmtree(folder, ignore_errors=True)
    folder.mkdir(parents=True)
    try:
        yield folder
    finally:
        shutil.rmtree(folder, ignore_errors=True)


def install(workspace: Workspace, new: Database, source: Path, names: list[str]) -> list[str]:
    """Take over `new`, and the user's files `names` from `source`. Returns what to tell."""
    stamp = workspace.clock.stamp()
    kept = workspace.state / "replaced" / stamp.replace(":", "")
    sound = _is_sound(workspace.db)
    interrupted = _prepare(new, workspace.db if sound else None, stamp)
    _keep_database(workspace, kept, sound=sound)
    _keep_artifacts(workspace, {*spec_names(workspace.root), *specs.names(new)}, kept)
    workspace.db.replace_with(new)
    with ExitStack() as held:
        for name in sorted(set(specs.names(new)) - set(spec_names(workspace.root))):
            lock = workspace.spec_lock(name)  # cron must not start on a spec as it appears
            if lock.acquire():
                held.callback(lock.release)
        notes = list(user_files.place(workspace, source, names))
        deliver.after_restore(workspace)
        for name in specs.names(new):
            if run := runs.current(workspace.db, name):
                lifecycle.publish(workspace, run)
            with suppress(SnapshotError):  # `winnow fsck` tells of that
                fetch.publish(workspace, name)
    notes += [f"run {run_id} was running, and is now marked as failed" for run_id in interrupted]
    if kept.exists():
        notes.append(
            f"what this replaced is in {workspace.shown(kept)}: delete it when all is well"
        )
    return notes


def _is_sound(db: Database) -> bool:
    try:
        return not integrity.unreadable(db)
    except _DAMAGE:
        return False


def _prepare(new: Database, old: Database | None, now: str) -> list[int]:
    running = [run.id for run in runs.all_running(new)]
    with new.write():
        for run_id in running:
            runs.fail(new, run_id, Failure("interrupted", "it was running when copied"), now)
        artifacts.forget_builds(new)
        deliveries.mark_restored(new, now)
        if old:
            # A site's refusal still stands, and a run id that was used keeps its one meaning.
            for refusal in hosts.refusals(old):
                hosts.block(new, refusal)
            deliveries.skip_run_ids(
                new, max((run.id for run in runs.newest_first(old, limit=1)), default=0)
            )
    return running


def _keep_database(workspace: Workspace, kept: Path, *, sound: bool) -> None:
    db = workspace.db
    if sound and not runs.total(db):
        return
    kept.mkdir(parents=True, exist_ok=True)
    if sound:
        db.copy_to(kept / db.path.name)
        return
    db.close()
    with FileLock(db.path.with_name(f".{db.path.name}.lock")):
        for suffix in ("-wal", "-shm", ""):  # a log left behind would damage the new file
            with suppress(FileNotFoundError):
                shutil.move(f"{db.path}{suffix}", kept)


def _keep_artifacts(workspace: Workspace, names: set[str], kept: Path) -> None:
    """They show runs that the new database may lack. The next `doit` writes the latest anew."""
    ours = (workspace.snapshots.folder, workspace.db.path.parent)
    known = {folder.parent.name for folder in workspace.root.glob("artifacts/*/runs")}
    for name in names | known:
        folder = workspace.artifacts(name).folder
        for path in list(folder.iterdir()) if folder.is_dir() and folder not in ours else ():
            if path.name == "runs" or path.suffix in (".json", ".jsonl", ".html"):
                (kept / "artifacts" / name).mkdir(parents=True, exist_ok=True)
                shutil.move(path, kept / "artifacts" / name)

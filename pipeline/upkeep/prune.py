"""Retention. It takes no spec's lock, so it never makes a crawl wait or skip its turn.

A crawl is marked as pruned and loses its manifest before it loses a page, so a kill at any
moment leaves every crawl either whole or known to be pruned.
"""

import shutil
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pipeline.model.clock import to_stamp
from pipeline.model.errors import NotFoundError, WinnowError
from pipeline.model.record import Record
from pipeline.model.wording import count, size
from pipeline.stages import deliver, outcome
from pipeline.stages.run import specs
from pipeline.stages.run.errors import EXPECTED, explain
from pipeline.stages.run.problems import SNAPSHOTS
from pipeline.store.db import retention, runs
from pipeline.store.db import specs as versions
from pipeline.store.files import disk, logs, reserve
from pipeline.store.files.snapshot_pins import Watch
from pipeline.store.workspace import Workspace
from pipeline.upkeep import prune_schedule

PARTIAL_SECONDS = 86400
_BATCH = 200  # deleted in one go, during which no crawl can store a page


class Pruned(Record, frozen=True):
    """What was dropped or, in a dry run, would be."""

    dry_run: bool
    before: str
    crawls: int
    snapshots: int
    bytes: int  # of the snapshots
    run_folders: int
    partial_files: int

    def __str__(self) -> str:
        return (
            f"{'Would drop' if self.dry_run else 'Dropped'} {count(self.snapshots, 'snapshot')} "
            f"({size(self.bytes)}), {count(self.run_folders, 'run folder')} and "
            f"{count(self.partial_files, 'partial file')}, last used before {self.before}"
        )


def prune(workspace: Workspace, *, dry_run: bool = False, wait: bool = True) -> Pruned | None:
    """None if someone holds the snapshots, such as a backup, and we were not to wait."""
    if not dry_run and reserve.is_full(workspace.db.path):
        reserve.spend(workspace.db.path)
        shutil.rmtree(workspace.state / "cache", ignore_errors=True)
    lock = workspace.snapshot_lock(shared=dry_run)
    if not lock.acquire(wait=wait):
        return None
    try:
        with workspace.snapshot_pins.watching() as watch:
            pruned = _prune(workspace, watch, dry_run=dry_run)
    except EXPECTED as error:
        with suppress(*EXPECTED):
            outcome.note(workspace, SNAPSHOTS, "prune", explain(error))
        raise
    finally:
        lock.release()
    if not dry_run:
        outcome.note(workspace, SNAPSHOTS, "prune", None)
        prune_schedule.note_done(workspace)
        logs.write(workspace, "prune", message=str(pruned))
    return pruned


def _prune(workspace: Workspace, watch: Watch, *, dry_run: bool) -> Pruned:
    db = workspace.db
    cutoff = max(workspace.clock.now() - workspace.settings.snapshot_retention_days * 86400, 1)
    dropping = {c for c in retention.expired(db, to_stamp(cutoff)) if not _is_owed(workspace, c)}
    with retention.needs(db, dropping, cutoff):
        spare = [name for name in workspace.snapshots if not retention.is_needed(db, name)]
    if not dry_run:
        with db.write(durable=True):
            retention.mark_pruned(db, dropping, workspace.clock.stamp())
            retention.drop_manifests(db)
            retention.expect_again(db, workspace.snapshots)
    sizes = list(_drop(workspace, watch, _old_enough(workspace, spare, cutoff), dry_run=dry_run))
    folders, partials = list(_run_folders(workspace, dropping)), list(_partials(workspace))
    for path in () if dry_run else (*folders, *partials):
        _delete(path)
    totals = (len(dropping), len(sizes), sum(sizes), len(folders), len(partials))
    return Pruned(dry_run, to_stamp(cutoff), *totals)


def _is_owed(workspace: Workspace, crawl_id: int) -> bool:
    for run in runs.accepted_of_crawl(workspace.db, crawl_id):
        try:
            if deliver.state(workspace, specs.load(workspace, run.spec), run).owed:
                return True
        except NotFoundError:  # a spec that was removed owes nothing
            return False
        except WinnowError:  # one that is broken may
            return True
    return False


def _old_enough(workspace: Workspace, spare: list[str], cutoff: float) -> list[str]:
    """A snapshot that the database never saw ages by its file: it may outlive a lost database."""
    young = {name for name in spare if workspace.snapshots.path(name).stat().st_mtime >= cutoff}
    strangers = young - retention.ever_fetched(workspace.db, young).keys()
    return [name for name in spare if name not in strangers]


def _drop(workspace: Workspace, watch: Watch, names: list[str], *, dry_run: bool) -> Iterator[int]:
    for start in range(0, len(names), _BATCH):
        with watch.frozen() as pinned:
            for name in set(names[start : start + _BATCH]) - pinned:
                path = workspace.snapshots.path(name)
                yield path.stat().st_size
                if not dry_run:
                    path.unlink()


def _run_folders(workspace: Workspace, dropping: set[int]) -> Iterator[Path]:
    for name in versions.names(workspace.db):
        artifacts = workspace.artifacts(name)
        pruned = retention.pruned_runs(workspace.db, name, dropping)
        yield from (artifacts.run_folder(n) for n in artifacts.run_ids() if n in pruned)


def _partials(workspace: Workspace) -> Iterator[Path]:
    """What killed writers left where no spec's next run tidies up."""
    oldest = disk.disk_time(workspace.state / "locks") / 1e9 - PARTIAL_SECONDS
    pattern = f".*{disk.PARTIAL}"
    for found in (
        workspace.snapshots.folder.glob(f"??/{pattern}"),
        workspace.state.glob(pattern),
        workspace.state.glob(f"*/{pattern}"),
    ):
        for path in found:
            with suppress(FileNotFoundError):
                if path.stat().st_mtime < oldest:
                    yield path


def _delete(path: Path) -> None:
    if path.is_dir() and not path.is_symlink():
        shutil.rmtree(path)
    else:
        path.unlink(missing_ok=True)

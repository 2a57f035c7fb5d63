"""One process at a time works on a spec. Whoever comes next tidies up after one that died."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress

from pipeline.model.crawl import Failure
from pipeline.model.errors import BusyError
from pipeline.stages.run import lifecycle
from pipeline.store import renaming
from pipeline.store.db import runs
from pipeline.store.files import disk
from pipeline.store.files.locks import FileLock
from pipeline.store.workspace import Workspace


def take(workspace: Workspace, name: str) -> FileLock:
    lock = workspace.spec_lock(name)
    if not lock.acquire():
        with _looking(workspace):  # the holder may only have been `is_held`
            if not lock.acquire():
                raise BusyError(f"{name} is already running in another process")
    try:
        if disk.signature(workspace.root / renaming.JOURNAL) != workspace.last_rename:
            raise BusyError("a spec was renamed since this command started: try again")
        with suppress(PermissionError):  # another user's file
            os.utime(lock.path, (workspace.clock.now(),) * 2)
        _recover(workspace, name)
    except BaseException:
        lock.release()
        raise
    return lock


@contextmanager
def holding(workspace: Workspace, name: str) -> Iterator[None]:
    lock = take(workspace, name)
    try:
        yield
    finally:
        lock.release()


def is_held(workspace: Workspace, name: str) -> bool:
    """Whether someone is at work on the spec. Asking never makes a run skip it."""
    lock = workspace.spec_lock(name)
    with _looking(workspace):
        free = lock.acquire()
        lock.release()
    return not free


def held_since(workspace: Workspace, name: str, before: float) -> float | None:
    """When whoever is at work on the spec began, if that was before this moment."""
    with suppress(FileNotFoundError):
        path = workspace.spec_lock(name).path
        taken = path.stat().st_mtime
        if taken < before and is_held(workspace, name) and path.stat().st_mtime == taken:
            return taken
    return None


def _looking(workspace: Workspace) -> FileLock:
    return FileLock(workspace.state / "locks" / "upkeep.looking.lock")


def _recover(workspace: Workspace, name: str) -> None:
    dead = [(run_id, step) for run_id, step in runs.running(workspace.db, name) if step]
    disk.sweep(workspace.artifacts(name).folder, deep=bool(dead))
    for run_id, step in dead:
        lifecycle.fail(workspace, run_id, Failure("interrupted", f"its process ended in {step}"))

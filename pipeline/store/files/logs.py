"""`state/logs/winnow.jsonl`: a line of JSON for each event, from any number of processes."""

import sqlite3
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import Literal

from pipeline.model.errors import StoreError, WinnowError
from pipeline.model.record import to_json
from pipeline.model.run import Run
from pipeline.store.db import runs
from pipeline.store.files.locks import FileLock
from pipeline.store.workspace import Workspace

MAX_FILE_BYTES = 2_000_000
OLDER_FILES = 5
MAX_TEXT_CHARACTERS = 2000


def write(
    workspace: Workspace,
    event: str,
    *,
    level: Literal["info", "error"] = "info",
    spec: str | None = None,
    run_id: int | None = None,
    **details: object,
) -> None:
    """A log that cannot be written never stops the work that it tells of."""
    start = {"at": workspace.clock.stamp(), "level": level, "event": event}
    texts = {name: _cut(value) for name, value in details.items() if value is not None}
    line = to_json(start | {"spec": spec, "run_id": run_id} | texts) + b"\n"
    path = workspace.state / "logs" / "winnow.jsonl"
    with suppress(OSError), FileLock(workspace.state / "locks" / "upkeep.logs.lock"):
        path.parent.mkdir(exist_ok=True)
        if path.exists() and path.stat().st_size + len(line) > MAX_FILE_BYTES:
            _rotate(path)
        with path.open("ab", buffering=0) as file:
            end = file.tell()
            if file.write(line) < len(line):
                file.truncate(end)


def run_state(workspace: Workspace, run: Run) -> None:
    write(
        workspace,
        "run",
        level="error" if run.state in ("failed", "quarantined") else "info",
        spec=run.spec,
        run_id=run.id,
        state=run.state,
        pages=run.pages_fetched,
        rows=run.rows_extracted,
        truncated=run.truncated,
        message=run.reason,
    )


@contextmanager
def stage(workspace: Workspace, spec: str, name: str) -> Iterator[None]:
    """Logs how long the block took. `robots` comes before its run is opened, so it has none."""
    started, error = time.monotonic(), None
    try:
        yield
    except Exception as raised:
        # Only our own messages are known to hold no secret.
        error = str(raised) if isinstance(raised, WinnowError | OSError) else type(raised).__name__
        raise
    finally:
        run = None
        with suppress(StoreError, sqlite3.Error):
            run = None if name == "robots" else runs.current(workspace.db, spec)
        write(
            workspace,
            name,
            level="error" if error else "info",
            spec=spec,
            run_id=run.id if run else None,
            seconds=round(time.monotonic() - started, 3),
            message=error,
        )


def _cut(value: object) -> object:
    if isinstance(value, str):
        return value[:MAX_TEXT_CHARACTERS].encode(errors="replace").decode()
    return value


def _rotate(path: Path) -> None:
    names = [path, *(path.with_suffix(f".{n}.jsonl") for n in range(1, OLDER_FILES + 1))]
    for number in reversed(range(OLDER_FILES)):
        with suppress(FileNotFoundError):
            names[number].replace(names[number + 1])

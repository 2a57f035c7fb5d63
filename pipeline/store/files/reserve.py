"""Room that is set aside beside the database, since pruning has to write before it can delete."""

import os
import shutil
from contextlib import suppress
from pathlib import Path

from pipeline.store.files import disk

RESERVE_BYTES = 1_000_000  # SQLite's shared memory, and a log of some 200 pages


def is_full(database: Path) -> bool:
    return database.parent.is_dir() and shutil.disk_usage(database.parent).free < RESERVE_BYTES


def keep(database: Path) -> None:
    with suppress(OSError):
        if database.exists() and not _beside(database).exists() and not is_full(database):
            disk.write(_beside(database), os.urandom(RESERVE_BYTES))  # which no disk compresses


def spend(database: Path) -> None:
    _beside(database).unlink(missing_ok=True)


def _beside(database: Path) -> Path:
    return database.with_name(f".{database.name}.reserve")

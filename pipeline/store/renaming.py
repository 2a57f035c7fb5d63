"""Giving a spec another name in the database and on disk, wholly or not at all.

A rename has happened once `state/rename` holds the two names and the database. Each later step
may be done again, and whoever next opens the workspace does them all if the process was killed.
"""

import os
import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from pipeline.spec.catalog import spec_files
from pipeline.store.db import names
from pipeline.store.db.database import Database
from pipeline.store.files import disk
from pipeline.store.files.locks import FileLock

JOURNAL = "state/rename"  # emptied when it is done, so that its signature tells of any rename


def lock(root: Path) -> FileLock:
    return FileLock(root / "state" / "locks" / "upkeep.rename.lock")


def edits(root: Path, old: str, new: str) -> dict[Path, bytes]:
    """The specs whose text changes, with their new content."""
    from pipeline.spec.renaming import mended

    files = [root / file for each in spec_files(root).values() for file in each]
    contents = {file: mended(root, file, old, new) for file in files if file.is_file()}
    return {file: content for file, content in contents.items() if content != file.read_bytes()}


def moves(root: Path, old: str, new: str) -> dict[Path, Path]:
    """Media stay, as rows that are delivered hold their paths."""
    from pipeline.spec.renaming import is_own_file

    found = {
        folder / name: folder / (new + name.removeprefix(old))
        for folder in (root / "specs", root / "state" / "cache")
        for name in disk.names_in(folder)
        if is_own_file(name, old) and (folder.name == "specs" or name == f"{old}.pages")
    }
    source, target = root / "artifacts" / old, root / "artifacts" / new
    return found | {source / n: target / n for n in disk.names_in(source) if n != "media"}


def rename(root: Path, database: Path, old: str, new: str) -> None:
    """The caller holds `lock`, and those of the specs."""
    _note(root, f"{old} {new} {os.path.relpath(database, root.resolve())}")
    _carry_out(root)


def settle(root: Path) -> str | None:
    """Finish a rename that was cut short, or wait for one. Gives the journal's signature."""
    signature = disk.signature(root / JOURNAL)
    if signature is None or signature.startswith("0 "):
        return signature
    with lock(root):
        _carry_out(root)
        return disk.signature(root / JOURNAL)


def _carry_out(root: Path) -> None:
    if not (pending := (root / JOURNAL).read_text("utf-8").split(maxsplit=2)):
        return
    old, new, database = pending
    for file, content in edits(root, old, new).items():
        for leftover in disk.leftovers(file.resolve()):
            leftover.unlink()
        with disk.replacing(file.resolve(), durable=True) as written:
            written.write(content)
            os.fchmod(written.fileno(), file.stat().st_mode & 0o7777)
    with closing(Database(root / database)) as db:
        names.rename(db, old, new)
    moved = moves(root, old, new)
    for source, target in moved.items():
        target.parent.mkdir(exist_ok=True)
        source.replace(target)
    for folder in {target.parent for target in moved.values()}:
        disk.sync_folder(folder)
    with suppress(OSError):  # it is missing, or has media
        (root / "artifacts" / old).rmdir()
    _rename_tasks(root / "state" / ".doit.db", old, new)
    _rename_alerts(root / "state", old, new)
    _note(root, "")


def _note(root: Path, text: str) -> None:
    with disk.replacing(root / JOURNAL, durable=True) as journal:
        journal.write(text.encode())


def _rename_tasks(path: Path, old: str, new: str) -> None:
    """doit's state, so that nothing is extracted again and `doit ignore` still holds."""
    sql = """
        UPDATE OR REPLACE state SET task = substr(task, 1, instr(task, ':')) || :new,
            key = replace(key, :source, :target), value = replace(value, :source, :target)
        WHERE task GLOB '*:' || :old
        """
    folders = {"source": f"artifacts/{old}/", "target": f"artifacts/{new}/"}
    if path.exists():
        # It is only a cache, which doit replaces if it cannot be read.
        with suppress(sqlite3.Error), closing(sqlite3.connect(path, timeout=30)) as db, db:
            db.execute(sql, {"old": old, "new": new, **folders})


def _rename_alerts(state: Path, old: str, new: str) -> None:
    """What NOTIFY_URL was told under the old name is no news under the new one."""
    path = state / "alerts.json"
    with FileLock(state / "locks" / "upkeep.alerts.lock"), suppress(FileNotFoundError):
        before, after = (f'"subject":"{name}"'.encode() for name in (old, new))
        disk.write(path, path.read_bytes().replace(before, after))

"""The whole record as plain files: some to read, and one for each table to import."""

import glob
import os
import shutil
from collections.abc import Iterable
from pathlib import Path

from pipeline.model.errors import StoreError
from pipeline.model.record import Record, to_document
from pipeline.stages.upkeep import user_files, warc
from pipeline.stages.upkeep.backup import NO_SECRETS, Copied
from pipeline.store import dump, files, logs
from pipeline.store.database import FORMAT_VERSION
from pipeline.store.workspace import Workspace

FORMAT = 1
INDEX = "export.json"
TABLES = "tables/"
FILES = "files/"
PAGES = "pages.warc.gz"


class Index(Record, frozen=True):
    """`export.json`."""

    format: int
    database_format: int
    exported_at: str
    sha256: dict[str, str]  # of every other file


def export(workspace: Workspace, folder: Path, *, with_pages: bool = False) -> Copied:
    """The folder appears whole or not at all, and shows one moment even while runs go on."""
    if with_pages:
        warc.require()
    target = folder.resolve()
    if target.exists() and (not target.is_dir() or any(target.iterdir())):
        raise StoreError(f"{folder} exists and is not an empty folder: choose another")
    for leftover in target.parent.glob(f".{glob.escape(target.name)}.*{files.PARTIAL}"):
        shutil.rmtree(leftover, ignore_errors=True)
    partial = files.aside(target)
    try:
        copied = _fill(workspace, partial, with_pages=with_pages)
        partial.replace(target)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    files.sync_folder(target.parent)
    logs.write(workspace, "export", message=str(copied))
    return copied


def _fill(workspace: Workspace, folder: Path, *, with_pages: bool) -> Copied:
    db, pages = workspace.db, 0
    names, notes = user_files.collect(workspace)
    with workspace.snapshot_lock(shared=True), db.read():
        runs = db.value("SELECT count(*) FROM runs")
        _write(folder / "runs.jsonl", dump.lines(db, "runs"))
        _write(folder / "rows.jsonl", dump.row_lines(db))
        _write(folder / "deliveries.jsonl", dump.lines(db, "deliveries"))
        for table in dump.tables(db):
            _write(folder / f"{TABLES}{table}.jsonl", dump.lines(db, table))
        if with_pages:
            pages = warc.write(workspace, folder / PAGES)
    for name in names:
        files.write(folder / FILES / name, (workspace.root / name).read_bytes())
    written = sorted(path for path in folder.rglob("*") if path.is_file())
    hashes = {os.path.relpath(path, folder): files.sha256_of(path) for path in written}
    index = Index(FORMAT, FORMAT_VERSION, workspace.clock.stamp(), hashes)
    with files.replacing(folder / INDEX, durable=True) as file:
        file.write(to_document(index))
    return Copied(runs, pages, len(names), (*notes, NO_SECRETS))


def _write(path: Path, lines: Iterable[bytes]) -> None:
    with files.replacing(path, durable=True) as file:
        file.writelines(line + b"\n" for line in lines)

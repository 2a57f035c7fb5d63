"""The whole record as plain files: some to read, and one for each table to import."""

import codecs
import hashlib
import os
import shutil
from collections.abc import Iterable, Iterator
from pathlib import Path

from pipeline.model.errors import StoreError
from pipeline.model.record import Record, to_document
from pipeline.store.db import dump, runs
from pipeline.store.db.database import FORMAT_VERSION
from pipeline.store.files import disk, logs
from pipeline.store.workspace import Workspace
from pipeline.upkeep import user_files, warc
from pipeline.upkeep.backup import NO_SECRETS, Copied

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
    sha256: dict[str, str]  # of every other file, by `digest`


def export(workspace: Workspace, folder: Path, *, with_pages: bool = False) -> Copied:
    """It shows one moment even while runs go on. The index comes last, and marks it as whole."""
    if with_pages:
        warc.require()
    folder.mkdir(parents=True, exist_ok=True)
    if any(path.name != "lost+found" for path in folder.glob("[!.]*")):
        raise StoreError(f"{folder} exists and is not an empty folder: choose another")
    for leftover in disk.leftovers(folder / INDEX):
        shutil.rmtree(leftover, ignore_errors=True)
    partial = disk.aside(folder / INDEX)  # inside, as the folder may be a mount point
    try:
        copied = _fill(workspace, partial, with_pages=with_pages)
        for path in sorted(partial.iterdir(), key=lambda path: path.name == INDEX):
            path.replace(folder / path.name)
    finally:
        shutil.rmtree(partial, ignore_errors=True)
    disk.sync_folder(folder)
    logs.write(workspace, "export", message=str(copied))
    return copied


def lines(path: Path) -> Iterator[bytes]:
    """A text file's lines, less what Git or an editor may add: a BOM, CRs and empty lines."""
    with path.open("rb") as file:
        bare = (line.removeprefix(codecs.BOM_UTF8).rstrip(b"\r\n") for line in file)
        yield from (line + b"\n" for line in bare if line.strip())


def digest(path: Path) -> str:
    if path.name == PAGES:
        return disk.sha256_of(path)
    sha256 = hashlib.sha256()
    for line in lines(path):
        sha256.update(line)
    return sha256.hexdigest()


def _fill(workspace: Workspace, folder: Path, *, with_pages: bool) -> Copied:
    db, pages = workspace.db, 0
    names, notes = user_files.collect(workspace)
    with workspace.snapshot_lock(shared=True), db.read():
        total = runs.total(db)
        _write(folder / "runs.jsonl", dump.lines(db, "runs"))
        _write(folder / "rows.jsonl", dump.row_lines(db))
        _write(folder / "deliveries.jsonl", dump.lines(db, "deliveries"))
        for table in dump.tables(db):
            _write(folder / f"{TABLES}{table}.jsonl", dump.lines(db, table))
        if with_pages:
            pages = warc.write(workspace, folder / PAGES)
    for name in names:
        disk.copy(workspace.root / name, folder / FILES / name)
    written = sorted(path for path in folder.rglob("*") if path.is_file())
    hashes = {os.path.relpath(path, folder): digest(path) for path in written}
    index = Index(FORMAT, FORMAT_VERSION, workspace.clock.stamp(), hashes)
    with disk.replacing(folder / INDEX, durable=True) as file:
        file.write(to_document(index))
    return Copied(total, pages, len(names), (*notes, NO_SECRETS))


def _write(path: Path, records: Iterable[bytes]) -> None:
    with disk.replacing(path, durable=True) as file:
        file.writelines(record + b"\n" for record in records)

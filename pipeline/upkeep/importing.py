"""Loading an export into an empty workspace, wholly or not at all."""

import re
import sqlite3
from contextlib import closing
from pathlib import Path

import msgspec

from pipeline.model.errors import StoreError
from pipeline.model.record import Record, from_json
from pipeline.model.wording import count, printable
from pipeline.store.db import dump, integrity, runs
from pipeline.store.db.database import FORMAT_VERSION, Database
from pipeline.store.files import logs
from pipeline.store.workspace import Workspace
from pipeline.upkeep import export, fsck, takeover, user_files, warc
from pipeline.upkeep.backup import Copied
from pipeline.upkeep.export import FILES, FORMAT, INDEX, PAGES, TABLES, Index


class _Formats(Record, frozen=True):
    """All that the index of a later format is sure to have."""

    format: int
    database_format: int = 0


def import_(workspace: Workspace, source: Path) -> Copied:
    index = _verified(source)
    listed = list(index.sha256)
    names = [name.removeprefix(FILES) for name in listed if name.startswith(FILES)]
    with takeover.alone(workspace), takeover.staging(workspace) as folder:
        mark = workspace.state / f"importing.{export.digest(source / INDEX)[:16]}"
        if (total := runs.total(workspace.db)) and not mark.exists():
            raise StoreError(
                f"this workspace is not empty: it has {count(total, 'run')}. "
                "Import into a new one, from `winnow init DIR`"
            )
        with closing(Database(folder / "pipeline.db", format=index.database_format)) as old:
            _load(old, source, listed)
        with closing(Database(old.path)) as new:  # which migrates it
            if faults := integrity.faults(new):
                raise StoreError(f"{source} is damaged: {printable(faults[0])}")
            pages = warc.read(workspace, source / PAGES) if PAGES in listed else 0
            absent = fsck.write_off_missing(workspace, new)
            mark.touch()  # after a kill from here on, the same import may be given again
            notes = takeover.install(workspace, new, source / FILES, names)
        mark.unlink()
    if absent:
        notes.append(
            f"{count(absent, 'page')} did not come along, so those runs cannot be extracted "
            "again, and a spec whose latest pages are among them crawls at the next `doit`"
        )
    copied = Copied(runs.total(workspace.db), pages, len(names), tuple(notes))
    logs.write(workspace, "import", message=str(copied))
    return copied


def _verified(source: Path) -> Index:
    """The index, once each file that it lists is found to be as it was written."""
    path = source / INDEX
    if not path.is_file():
        raise StoreError(f"{source} is not an export, as it has no {INDEX}")
    content = b"".join(export.lines(path))
    try:
        formats = from_json(content, _Formats)
        if formats.format > FORMAT or formats.database_format > FORMAT_VERSION:
            raise StoreError(f"{source} was made by a newer Winnow: upgrade this one")
        index = from_json(content, Index)
    except (msgspec.DecodeError, UnicodeError) as error:
        raise StoreError(f"{path} is damaged: {error}") from None
    for name, sha256 in index.sha256.items():
        if not _is_expected(name):
            raise StoreError(f"{path} lists {printable(name, 100)}, which no export has")
        if not (source / name).is_file():
            raise StoreError(f"{source / name} is missing, so nothing was imported")
        if export.digest(source / name) != sha256:
            raise StoreError(f"{source / name} is damaged or was edited, so nothing was imported")
    return index


def _is_expected(name: str) -> bool:
    if name.startswith(FILES):
        return user_files.is_allowed(name.removeprefix(FILES))
    return name == PAGES or re.fullmatch(rf"({TABLES})?\w+\.jsonl", name) is not None


def _load(db: Database, source: Path, listed: list[str]) -> None:
    expected = {f"{TABLES}{table}.jsonl": table for table in dump.tables(db)}
    if odd := expected.keys() ^ {name for name in listed if name.startswith(TABLES)}:
        raise StoreError(f"{source / INDEX} does not list Winnow's tables: see {min(odd)}")
    with dump.loading(db):
        for name, table in expected.items():
            try:
                dump.load(db, table, export.lines(source / name))
            except (ValueError, OverflowError, sqlite3.IntegrityError) as error:
                raise StoreError(f"{source / name} cannot be imported: {error}") from None

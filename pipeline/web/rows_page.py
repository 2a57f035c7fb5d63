"""Gathering the table of rows: a page of it, a search in it, and all of it as CSV or JSON."""

from collections.abc import Iterable, Iterator
from itertools import islice
from unicodedata import normalize

from pipeline.deliver.sinks.csv_file import Csv
from pipeline.deliver.sinks.lines import BOM
from pipeline.model.errors import WinnowError
from pipeline.model.record import from_json
from pipeline.model.row import Data, as_text
from pipeline.model.run import Run
from pipeline.model.spec import Extract
from pipeline.report.live_views import PAGE_SIZE, Paged, RowsView, TableRow, page_count
from pipeline.store.db import runs, specs
from pipeline.store.db.database import Database
from pipeline.store.rows import accepted, browsing
from pipeline.store.rows.browsing import StoredRow
from pipeline.store.workspace import Workspace
from pipeline.web.spec_page import require

MAX_QUERY_CHARACTERS = 200
_BATCH = 500


class QueryError(WinnowError):
    """A search that is not carried out."""


def of_spec(workspace: Workspace, name: str) -> RowsView:
    require(workspace, name)
    baseline = runs.baseline(workspace.db, name)
    extract = specs.get(workspace.db, baseline.spec_id).extract if baseline else Extract()
    stale = len(accepted.stale(workspace.db, name))
    return RowsView(name, None, extract.columns, extract.key, stale)


def of_run(workspace: Workspace, run: Run) -> RowsView:
    extract = specs.get(workspace.db, run.spec_id).extract
    return RowsView(run.spec, run, extract.columns, extract.key, run.rows_invalid)


def words_of(query: str) -> list[str]:
    if len(query) > MAX_QUERY_CHARACTERS:
        raise QueryError(f"a search may have up to {MAX_QUERY_CHARACTERS} characters")
    return folded(query).split()


def page(workspace: Workspace, table: RowsView, words: list[str], number: int) -> Paged[TableRow]:
    """The page of that number or, past the end, the last one."""
    db = workspace.db
    if words or table.only_marked:
        return _page_of(_matching(_lines(db, table), words), number)
    total = table.run.rows_extracted if table.run else accepted.size(db, table.spec)
    number = min(number, page_count(total))
    lines = islice(_lines(db, table, (number - 1) * PAGE_SIZE), PAGE_SIZE)
    return Paged(tuple(map(_row, lines)), total, number)


def as_csv(workspace: Workspace, table: RowsView, words: list[str]) -> Iterator[bytes]:
    """Like a CSV sink's file, with `_valid` for a run's rows, and `_stale` if any row is."""
    csv = Csv()
    marks = ["_valid"] if table.run else ["_stale"] * bool(table.marked)
    names = [column.name for column in table.columns] + marks

    def encoded(line: StoredRow) -> bytes:
        flags = {"_valid": bool(line.valid), "_stale": bool(line.stale)}
        return csv.encode(names, flags | from_json(line.data_json, Data))

    yield BOM + csv.header(names)
    lines = _matching(_lines(workspace.db, table), words)
    while batch := b"".join(map(encoded, islice(lines, _BATCH))):
        yield batch


def as_json(workspace: Workspace, table: RowsView, words: list[str]) -> Iterator[bytes]:
    """An array of the rows' data as it is stored, so that no number loses a digit."""
    lines, separator = _matching(_lines(workspace.db, table), words), "\n"
    yield b"["
    while batch := ",\n".join(line.data_json for line in islice(lines, _BATCH)):
        yield (separator + batch).encode()
        separator = ",\n"
    yield b"\n]\n"


def _lines(db: Database, table: RowsView, skip: int = 0) -> Iterator[StoredRow]:
    if table.run:
        lines = browsing.run_lines(db, table.run, skip)
    else:
        lines = browsing.accepted_lines(db, table.spec, skip)
    return filter(_is_marked, lines) if table.only_marked else lines


def _is_marked(line: StoredRow) -> bool:
    return line.stale or not (line.valid or line.pending)


def _matching(lines: Iterator[StoredRow], words: list[str]) -> Iterator[StoredRow]:
    """The rows whose key and values hold every word, in any case."""
    # Most rows can be ruled out undecoded, by a word that JSON spells as it is.
    plain = [word for word in words if word.isalnum()]

    def matches(line: StoredRow) -> bool:
        stored = folded(line.data_json)
        if not all(word in stored for word in plain):
            return False
        values = map(as_text, from_json(line.data_json, Data).values())
        text = folded(" ".join((line.key, *values)))
        return all(word in text for word in words)

    return filter(matches, lines) if words else lines


def folded(text: str) -> str:
    return normalize("NFC", text).casefold()


def _page_of(lines: Iterable[StoredRow], number: int) -> Paged[TableRow]:
    kept: list[StoredRow] = []
    total = 0
    for total, line in enumerate(lines, start=1):
        if total <= number * PAGE_SIZE:
            if len(kept) == PAGE_SIZE:
                kept.clear()
            kept.append(line)
    return Paged(tuple(map(_row, kept)), total, min(number, page_count(total)))


def _row(line: StoredRow) -> TableRow:
    marks = {"pending": line.pending, "invalid": not line.valid, "stale": line.stale}
    remark = next((mark for mark, applies in marks.items() if applies), None)
    return TableRow(line.key or None, from_json(line.data_json, Data), remark)

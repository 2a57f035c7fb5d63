"""What the picker shows of a draft: its table, its doubts, and where its values are."""

from collections.abc import Iterator, Sequence
from itertools import islice

from pipeline.commands.picker import editing
from pipeline.commands.picker.picking import picked
from pipeline.commands.picker.state import MAX_ROWS, Sample, State
from pipeline.commands.picker.view import Datum
from pipeline.learn.search.field_candidates import read
from pipeline.learn.search.links import targets
from pipeline.learn.search.occurrences import surest
from pipeline.learn.search.scopes import RowScope, matches
from pipeline.learn.search.tables import DraftTable
from pipeline.learn.teach.doubts import doubts_about
from pipeline.learn.teach.fields import blank_field, locate
from pipeline.learn.writing import SOURCE_KEYS
from pipeline.model.record import Record
from pipeline.model.row import Row, as_text, clipped
from pipeline.model.spec import Column, Field
from pipeline.model.wording import printable
from pipeline.parse.markup.needs_scripts import is_script_shell
from pipeline.parse.markup.text import text_of
from pipeline.parse.selectors.matches import place_of

Lit = tuple[int, str]  # a node, and the text of its cell


class Cell(Record, frozen=True, omit_defaults=True):
    text: str
    error: str | None = None
    doubt: str | None = None
    pending: bool = False  # its detail page is not among the few


class ShownColumn(Record, frozen=True):
    name: str
    type: str
    selector: str | None  # None if the spec has no field for it, as under `auto`
    detail: bool
    broken: bool  # it finds nothing in any row


class Tab(Record, frozen=True):
    url: str
    label: str
    detail: bool
    rows: list[int]  # these and the rest are numbers of the page's nodes
    links: list[int]  # to the next page
    values: dict[str, list[Lit]]  # by column, each with its text


class Shown(Record, frozen=True):
    state: State
    columns: list[ShownColumn]
    rows: list[list[Cell]]
    total: int | None  # None if a file was not read to its end
    doubts: list[tuple[str | None, str]]  # a column, and a message
    tabs: list[Tab]
    wanted: list[str]  # pages to fetch, so that the draft is tried on them
    key: tuple[str, ...]
    paged: bool
    followed: bool
    lost_detail_link: bool
    needs_scripts: bool
    schedule: str
    destination: str | None
    permission: str


def shown(sample: Sample) -> Shown:
    spec, state, extract = sample.spec, sample.state, sample.extract
    lists, details = sample.opened(sample.list_urls), sample.opened(sample.detail_urls)
    rows, document = sample.extraction.rows, sample.lists[0].document
    errors = (error for row in rows if not row.pending for error in row.errors)
    doubted: dict[tuple[str, str], str] = {}
    doubts = [
        *((None, f"{page.url}: {page.reason}") for page in sample.extraction.unreadable),
        *((None, said) for said in _about_pages(sample)),
        *dict.fromkeys((None, error.message) for error in errors if not error.field),
        *_doubts(sample, extract.fields, doubted, detail=False),
        *_doubts(sample, extract.detail, doubted, detail=True),
    ]
    late = {field.name for field in extract.detail}
    return Shown(
        state,
        [_column(sample, column, rows) for column in extract.columns],
        [[_cell(r, c.name, doubted, late) for c in extract.columns] for r in rows[:MAX_ROWS]],
        None if document.file and len(sample.rows) > MAX_ROWS else len(rows),
        doubts,
        [_tab(sample, url, f"Page {n}", rows, detail=False) for n, url in enumerate(lists, 1)]
        + [_tab(sample, url, f"Detail {n}", [], detail=True) for n, url in enumerate(details, 1)],
        [url for url in (*sample.list_urls, *sample.detail_urls) if url not in state.pages],
        extract.key_fields,
        bool(spec.fetch.next or spec.fetch.paging),
        bool(sample.follow),
        sample.lost_detail_link,
        not spec.fetch.render and is_script_shell(document),
        spec.schedule.text,
        spec.deliver.to if state.name or editing.has(state.text, ("deliver",)) else None,
        spec.permission.note if spec.permission else "",
    )


def _column(sample: Sample, column: Column, rows: Sequence[Row]) -> ShownColumn:
    field = sample.field(column.name)
    detail = field in sample.extract.detail
    read_rows = [row for row in rows if not detail or (sample.details and not row.pending)]
    empty = not any(_cell(row, column.name, {}, set()).text for row in read_rows)
    broken = field is not None and empty and bool(read_rows or not detail)
    kind = field.type if field else column.type
    return ShownColumn(column.name, kind, _selector(field) if field else None, detail, broken)


def _selector(field: Field) -> str:
    written = (getattr(field.source, key) for key in ("plain", *SOURCE_KEYS))
    return next((", ".join(one) for one in written if one and isinstance(one, tuple)), "")


def _cell(row: Row, name: str, doubted: dict[tuple[str, str], str], late: set[str]) -> Cell:
    if row.pending and name in late:
        return Cell("", pending=True)
    if error := next((e for e in (*row.errors, *row.notes) if e.field == name), None):
        return Cell(error.raw or "", error.message)
    text = clipped(row.data.get(name))
    return Cell(text, doubt=doubted.get((name, text)))


def _about_pages(sample: Sample) -> Iterator[str]:
    for url in (*sample.list_urls, *sample.detail_urls):
        if (tried := sample.state.pages.get(url)) and tried.outcome != "ok":
            which = "The next page" if url in sample.list_urls else "A detail page"
            yield f"{which} could not be tried ({tried.reason}): {printable(url, 200)}"
    onward = sample.spec.fetch.next
    if onward and not targets(onward, sample.lists[0]):
        yield "The next-page link is not on page 1. Pick it again."
    if sample.lost_detail_link:
        yield "The detail link is in none of the rows. Pick it again."
    for number, page in enumerate(sample.lists if sample.extract.rows else (), 1):
        if not any(row.page is page for row in sample.rows):
            yield f"Page {number} has none of the rows that `rows` describes."


def _doubts(
    sample: Sample, fields: Sequence[Field], doubted: dict[tuple[str, str], str], *, detail: bool
) -> Iterator[tuple[str | None, str]]:
    """`doubted` is given the cells that they are about, by their column and their text."""
    rows = sample.scopes(detail=detail)[:MAX_ROWS]
    fields = [f for f in fields if any(cell.filled for cell in read(f, rows))]
    if not fields:
        return
    clicks = (click for field in fields for click in sample.state.examples.get(field.name, ()))
    clicked = {picked(sample, click).row for click in clicks if click.page in sample.state.pages}
    lines = zip(*(read(field, rows) for field in fields), strict=True)
    fullest = max(lines, key=lambda cells: sum(cell.filled for cell in cells))[0].row
    models = [row for row in rows if row in clicked or row is fullest]
    table = DraftTable(fields, rows, models, None if detail else sample.extract.rows)
    pages = sample.details if detail else sample.lists
    idle = {"one_page"}
    if len(rows) >= MAX_ROWS:
        idle.add("left_out")
    if pages[0].document.file:  # a file's column has no other place that its cells could be in
        idle |= {"empty", "unlike"}
    for doubt in doubts_about(table, sample.extract.key_fields or ("url",) * detail, pages):
        if doubt.kind in idle:
            continue
        yield doubt.field, doubt.message
        for field, cells in zip(fields, table.columns, strict=True):
            if field.name == doubt.field:
                doubted |= {
                    (field.name, clipped(cells[n].value)): doubt.message for n in doubt.rows
                }


def _tab(sample: Sample, url: str, label: str, table: Sequence[Row], *, detail: bool) -> Tab:
    page, view, onward = sample.page(url), sample.view(url), sample.spec.fetch.next
    rows = [row for row in sample.scopes(detail=detail) if row.page is page]
    rows = [row for row in rows if row.is_page or view.number(row.node) is not None]
    fields = sample.extract.detail if detail else sample.extract.fields
    links = map(place_of, matches(page, onward)) if onward and not detail else ()
    return Tab(
        url,
        label,
        detail,
        [n for row in rows if not row.is_page and (n := view.number(row.node)) is not None],
        [n for link in links if (n := view.number(link)) is not None],
        _guessed_places(sample, url, table)
        | {field.name: list(_places(sample, url, field, rows)) for field in fields},
    )


def _guessed_places(sample: Sample, url: str, table: Sequence[Row]) -> dict[str, list[Lit]]:
    """`auto` does not say where it read a value, so this is the first place that shows it."""
    found, view = {}, sample.view(url)
    for name, value in table[0].data.items() if table and sample.extract.auto else ():
        if not value or name == "currency":  # whose sign stands at every other price too
            continue
        seen = locate(blank_field(name), as_text(value), sample.page(url).whole)
        places = (one.place for one in surest(seen) if one.place.is_shown)
        numbers = (view.numbers[place.element] for place in places if place.element in view.numbers)
        found[name] = [(number, clipped(value)) for number in islice(numbers, 1)]
    return found


def _places(sample: Sample, url: str, field: Field, rows: Sequence[RowScope]) -> Iterator[Lit]:
    view, source = sample.view(url), field.source
    if sample.page(url).document.kind in ("html", "xml"):
        for cell in read(field, rows):
            if cell.element is None:
                continue
            # An attribute of the row itself would light all of it.
            is_unseen = cell.element is cell.row.node and cell.text not in text_of(cell.element)
            if not is_unseen and (number := view.number(cell.element)) is not None:
                yield number, clipped(cell.value)
        return
    paths, held = {*source.plain, *source.json, *source.column}, {id(row.node) for row in rows}
    for number, datum in view.targets.items():
        assert isinstance(datum, Datum)
        if any(holder in held and path in paths for holder, path in datum.paths.items()):
            yield number, as_text(datum.text)

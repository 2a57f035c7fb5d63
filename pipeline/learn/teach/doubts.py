"""What a person should look at before trusting a draft, and the example that would settle it."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import combinations, islice, takewhile
from typing import Literal

from msgspec.structs import replace

from pipeline.learn.search.field_candidates import CellValue, read
from pipeline.learn.search.likeness import PLAUSIBLE, is_shown, role_of, shape
from pipeline.learn.search.names import lineage
from pipeline.learn.search.occurrences import NUMERIC
from pipeline.learn.search.places import places_in
from pipeline.learn.search.row_candidates import resembling
from pipeline.learn.search.scopes import Pages, RowScope
from pipeline.learn.search.tables import MIN_COVERAGE, MIN_LIST, DraftTable
from pipeline.learn.teach.examples import IDENTIFIERS
from pipeline.model.record import Record
from pipeline.model.spec import Field, Source
from pipeline.model.wording import count, printable
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.values import is_former_name

MAX_NAMED = 3  # rows in one message
MAX_NAME = 40  # characters
MIN_USUAL = 10  # rows, for one of them to be unusual
MAX_BOXES = 4  # around a value

Kind = Literal["unlike", "empty", "ambiguous", "left_out", "position", "one_page", "paging", "spec"]

_POSITIONAL = re.compile(
    r":(?:nth|first|last)-|(?<![)*])\[\d+\](?!'?,?\)?$)|\w\[\d+\]/|\]\[[2-9]|^#\d+$"
)


class Doubt(Record, frozen=True):
    kind: Kind
    message: str
    field: str | None = None
    rows: tuple[int, ...] = ()  # among the matches of `rows` on the pages, from 0
    example: dict[str, str | None] = {}  # noqa: RUF012 - the row to give next; None is to be filled in


def doubts_about(table: DraftTable, key: Sequence[str], pages: Pages) -> Iterator[Doubt]:
    if table.source is None and len(pages) == 1:
        said = "One page cannot show how the others differ. Give another, such as one on sale."
        yield Doubt("one_page", said)
    if table.source and len(table.rows) < MIN_LIST:
        said = "So few rows may be parts of one thing. If the page is one row, add its title."
        yield Doubt("one_page", said)
    for column in range(len(table.fields)):
        yield from _of_column(table, column)
    if lone := _lone_rows(table):
        said = f"Built unlike any other row, as an advert is: {_named(table, lone)}"
        yield Doubt("unlike", said, rows=tuple(lone))
    if (others := table.left_out(pages)).rows:
        said = f"Like the example, but left out: {_named(others, range(len(others.rows)))}"
        yield Doubt("left_out", said, example=_example(others, 0))
    if table.source and _is_positional(table.source):
        yield Doubt("position", "`rows` rests on a position, which a new box may shift.")
    for one, other in combinations(table.fields, 2):
        if replace(one, name=other.name) == other:
            said = f"{one.name} and {other.name} read one place: give a row where they differ."
            yield Doubt("ambiguous", said, other.name)
    if not key:
        yield Doubt("spec", "No field tells the rows apart, so there is no `key`.")
    elif table.source and len(pages) == 1 and _is_local(table, key):
        said = f"On another page like this, {key[0]} may repeat. If you crawl several, give two."
        yield Doubt("one_page", said)


def _is_local(table: DraftTable, key: Sequence[str]) -> bool:
    """Whether a mere text is the key of a list that is a small part of its page."""
    texts = {f.name for f in table.fields if f.type == "text" and f.name not in IDENTIFIERS}
    return (
        texts.issuperset(key)
        and isinstance(table.rows[0].node, Element)
        and table.coverage < MIN_COVERAGE
    )


def _lone_rows(table: DraftTable) -> list[int]:
    """Each of its values stands where no other row's does."""
    lone = set(range(len(table.rows))) if len(table.rows) >= MIN_USUAL else set()
    for cells in table.columns:
        routes = [tuple(holder.tag for holder in lineage(cell.element)) for cell in cells]
        counts = Counter(routes)
        lone = {n for n in lone if routes[n] and counts[routes[n]] == 1}
    return sorted(lone)


def _of_column(table: DraftTable, column: int) -> Iterator[Doubt]:
    field, cells, credits = table.fields[column], table.columns[column], table.credits[column]
    theirs = read((table.rivals and table.rivals[column]) or field, table.rows)
    others = [n for n, row in enumerate(table.rows) if row not in table.models]
    models = read(field, table.models)
    empty = [n for n in others if not (cells[n].filled or cells[n].failed)]
    odd = sorted({n for n in others if credits[n] < PLAUSIBLE}.difference(empty))
    required = all(cell.filled for cell in models) and not field.source.column
    required = required and not is_former_name(field.name)
    missed = required and _may_have_it(table, models[0], [table.rows[n] for n in empty])
    differing = [n for n in others if theirs[n].filled and theirs[n].value != cells[n].value]
    first = [n for n in others if cells[n].several and not any(m.several for m in models)]
    cut = sorted(set(_has_more(models[0], cells)).intersection(others).difference(differing))
    unseen = field.type in NUMERIC and "a" in shape(models[0].text) and not is_shown(models[0])
    findings: list[tuple[Kind, str, list[int]]] = [
        ("unlike", "looks unlike the example", odd),
        ("empty", "is empty", empty if missed else []),
        ("ambiguous", "could be read from another place, which differs", differing),
        ("ambiguous", "is the first of several matches", [] if field.all else first),
        ("ambiguous", "has more text beside it than the example", cut),
        ("ambiguous", "is not shown, and may be digits that markup has", others if unseen else []),
    ]
    for kind, said, rows in findings:
        if rows:
            message = f"{field.name} {said} in {_named(table, rows)}"
            yield Doubt(kind, message, field.name, tuple(rows), _example(table, rows[0], field))
    if _is_positional(field.source):
        said = f"{field.name} rests on a position, which one more element before it would shift."
        likeness = {n: resembling(table.models[0], table.rows[n]) for n in others}
        unusual = min((n for n in others if likeness[n] < 1), key=likeness.__getitem__, default=-1)
        example = _example(table, unusual, field) if unusual >= 0 else {}
        yield Doubt("position", said, field.name, example=example)


def _may_have_it(table: DraftTable, model: CellValue, rows: Sequence[RowScope]) -> bool:
    """False if these rows only lack the value: the example's row has all that they leave unread."""
    if isinstance(model.row.node, dict | list) and not model.row.is_page:
        keys = [{p.leaf.path for p in places_in(row) if p.leaf} for row in (model.row, *rows)]
        return any(own - keys[0] for own in keys)
    if model.row.is_page or model.element is None:
        return True
    taken, tag = {cell.element for cells in table.columns for cell in cells}, model.element.tag
    if tag in ("a", "img") and isinstance(model.row.node, Element) and not is_shown(model):
        spare = [len(set(row.node.iter(tag)) - taken) for row in (model.row, *rows)]
        return max(spare) > spare[0]
    if not is_shown(model):
        return True

    def unread(row: RowScope) -> Counter[tuple[object, bool]]:
        places = (p for p in places_in(row, tail=True) if p.is_shown and p.second_half is None)
        return Counter(
            (role_of(p.element, row), shape(p.text) == shape(model.text) != "a")
            for p in places
            if p.element is not None and (p.own_text or not len(p.element))
            if taken.isdisjoint(lineage(p.element, row.node))
        )

    usual = unread(model.row)
    return any(own - usual or any(shaped for _, shaped in own) for own in map(unread, rows))


def _has_more(model: CellValue, cells: Sequence[CellValue]) -> Iterator[int]:
    """Where the box that holds only the value in the example holds more."""
    ours = islice(lineage(model.element, model.row.node), MAX_BOXES)
    depth = len(list(takewhile(lambda box: text_of(box) == model.value, ours)))
    for number, cell in enumerate(cells if depth > 1 else ()):
        boxes = list(islice(lineage(cell.element, cell.row.node), depth))
        if cell.filled and boxes and str(cell.value) in text_of(boxes[-1]) != cell.value:
            yield number


def _example(table: DraftTable, row: int, doubted: Field | None = None) -> dict[str, str | None]:
    pairs = zip(table.fields, table.texts[table.rows[row]], strict=True)
    return {f.name: None if f is doubted else text for f, text in pairs if text or f is doubted}


def _named(table: DraftTable, rows: Sequence[int]) -> str:
    def name(number: int) -> str:
        row = table.rows[number]
        worded = (text for text in table.texts[row] if re.search(r"[^\W\d]", text))
        path = row.document.url.split("/", 3)[-1]
        return f"/{path}" if row.is_page else next(worded, f"row {number + 1}")

    texts = map(name, rows[:MAX_NAMED])
    names = ", ".join(f'"{printable(text, MAX_NAME)}"' for text in texts)
    return f"{count(len(rows), 'row')} ({names}{', ...' * (len(rows) > MAX_NAMED)})."


def _is_positional(source: Source) -> bool:
    written = (*source.css, *source.xpath, *source.column, source.table or "")
    return any(map(_POSITIONAL.search, written))

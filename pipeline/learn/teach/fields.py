"""One field, from its value in one row or a few."""

import re
from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from pipeline.learn.search.field_candidates import (
    FEW_CANDIDATES,
    MAX_CANDIDATES,
    MAX_FALLBACKS,
    CellValue,
    FieldCandidate,
    candidates_from,
    choose,
    read,
    tried,
    with_placeholders,
)
from pipeline.learn.search.likeness import ALIKE, Likeness, shape
from pipeline.learn.search.names import HEADINGS
from pipeline.learn.search.occurrences import (
    NUMERIC,
    Occurrence,
    locales,
    loose,
    occurrences,
    surest,
)
from pipeline.learn.search.places import Place, places_after, places_in
from pipeline.learn.search.row_candidates import occurrences_on
from pipeline.learn.search.scopes import RowScope, spread, varied
from pipeline.learn.teach.corrections import corrected
from pipeline.learn.teach.examples import is_money, readings
from pipeline.model.record import Record
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element
from pipeline.parse.values import find_currencies

MAX_SAMPLE = 30  # rows that each candidate is tried on
MAX_CHECKED = 300  # rows that the best is checked on, for kinds that the sample lacks
VARIES = 0.25  # of a row, for a column whose values all differ
CLOSE_COST = 3  # a rival that is dearer by more was hardly meant

_CODE = re.compile(r"0\d+|\d{12,14}")  # a leading zero, or a barcode

Given = Mapping[RowScope, str]  # an empty text says that the row has no value


class LearnedField(Record, frozen=True):
    field: Field
    rival: Field | None = None  # it fits the examples as well, and differs in other rows


def learn_field(
    blank: Field,
    given: Given,
    rows: Sequence[RowScope],
    others: frozenset[Element] = frozenset(),
    *,
    clicked: Mapping[RowScope, Element] | None = None,
) -> LearnedField | None:
    """None if no selector gives all the examples.

    `blank` has the name and, in a repair, the type. `others` are the other fields' elements, and
    `clicked` says which of a row's equal texts is meant.
    """
    found = {row: locate(blank, text, row) for row, text in given.items() if text}
    seen = {row: surest(_at((clicked or {}).get(row), found[row])) for row in found}
    sample = list(dict.fromkeys([*seen, *given, *varied(rows, MAX_SAMPLE)]))
    learned = None
    for kind in dict.fromkeys(one.field.type for each in seen.values() for one in each):
        typed = {row: [one for one in each if one.field.type == kind] for row, each in seen.items()}
        if all(typed.values()) and (fit := _fit(typed, given, sample, others)):
            if odd := [row for row in _odd_rows(fit.field, sample[0], rows) if row not in sample]:
                fit = _fit(typed, given, sample + varied(odd, MAX_SAMPLE // 3), others) or fit
            learned = replace(fit, field=_tidied(fit.field, list(seen), rows))
            if _suits(learned.field, rows):
                break
    return learned


def locate(blank: Field, text: str, row: RowScope) -> list[Occurrence]:
    """In the row itself or, failing that, in its tail or a heading above it."""
    page = row.page
    wanted = readings(blank, text, page)
    anywhere = page.document.once(occurrences_on, wanted, page)
    if row.is_page:
        return anywhere
    own = occurrences(wanted, places_in(row), page)
    if any(not one.doubt and one.place.attribute is None for one in own):
        return own
    above = (one for one in anywhere if _is_above(one.place, row))
    return own + occurrences(wanted, places_after(row), page) or list(above)


def _at(element: Element | None, found: list[Occurrence]) -> list[Occurrence]:
    around = () if element is None else {*element.iter(), *element.iterancestors()}
    return [one for one in found if one.place.element in around] or found


def _is_above(place: Place, row: RowScope) -> bool:
    tag = getattr(place.element, "tag", None)
    heading = place.is_element and tag in (*HEADINGS, "caption") and isinstance(row.node, Element)
    return heading and place.element in row.node.xpath(f"preceding::{tag}[1]")


def _fit(
    seen: Mapping[RowScope, list[Occurrence]],
    given: Given,
    sample: Sequence[RowScope],
    others: frozenset[Element],
) -> LearnedField | None:
    likeness = Likeness(seen[sample[0]][0].field, others)
    wanted = [
        [one.value for one in seen[row]] if row in seen else [None] for row in sample[: len(given)]
    ]

    def reproduces(cells: Sequence[CellValue]) -> bool:
        return all(cell.value in values for cell, values in zip(cells, wanted, strict=False))

    def score(cells: Sequence[CellValue]) -> float:
        if not reproduces(cells):
            return -len(cells)
        each = zip(*(likeness(model, cells) for model in cells[: len(seen)]), strict=True)
        return sum(map(max, each)) + VARIES * len({str(c.value) for c in cells if c.filled}) / len(
            cells
        )

    pool: list[FieldCandidate] = []
    for most in (FEW_CANDIDATES, MAX_CANDIDATES):
        pool += (one for row, found in seen.items() for one in candidates_from(found, row, most))
        # A column that is headed by the field's name is the field, however empty its cells are.
        pool = tried([one for one in pool if _is_headed_by_its_name(one.field)] or pool, sample)
        if not pool:
            return None
        best = choose(pool, score, fallbacks=min(len(seen) - 1, MAX_FALLBACKS))
        if score(best.cells) >= len(sample) and not any(cell.several for cell in best.cells):
            break
    if not reproduces(best.cells):
        return None
    better = corrected(best, pool, len(given), likeness(best.cells[0], best.cells))
    if reproduces(better.cells):
        best, pool = better, [] if _contradicts(best, better) else pool
    close = (one for one in pool if one.cost < best.cost + CLOSE_COST and _contradicts(one, best))
    rivals = (one for one in close if score(one.cells) >= score(best.cells) - VARIES)
    return LearnedField(best.field, next((one.field for one in rivals), None))


def _odd_rows(field: Field, model: RowScope, rows: Sequence[RowScope]) -> list[RowScope]:
    example, *cells = read(field, [model, *spread(rows, MAX_CHECKED)])
    credits = Likeness(field)(example, cells)
    return [cell.row for cell, credit in zip(cells, credits, strict=True) if credit < ALIKE]


def _contradicts(one: FieldCandidate, best: FieldCandidate) -> bool:
    pairs = zip(one.cells, best.cells, strict=True)
    return any(a.value != b.value for a, b in pairs)


def _is_headed_by_its_name(field: Field) -> bool:
    return any(loose(header) == loose(field.name) for header in field.source.column)


def _tidied(field: Field, models: Sequence[RowScope], rows: Sequence[RowScope]) -> Field:
    """With the locale that the other rows need, and their words for "no value"."""
    (text, *_), values = zip(
        *((cell.text, cell.value) for cell in read(field, models)), strict=True
    )
    if field.type in NUMERIC and not field.pattern and any(find_currencies(text)):
        field = replace(field, type="money") if shape(text).count("a") < 2 else field
    if any(cell.failed for cell in read(field, rows)):
        variants = (replace(field, locale=way) for way in locales(field, models[0].page))
        fitting = (v for v in variants if tuple(cell.value for cell in read(v, models)) == values)
        field = min(
            fitting, key=lambda v: sum(cell.failed for cell in read(v, rows)), default=field
        )
    return with_placeholders(field, read(field, rows))


def _suits(field: Field, rows: Sequence[RowScope]) -> bool:
    """Whether the other rows are of the example's type: a book called 1984 is no number."""
    if field.type == "money" and is_money(field.name):
        return True
    titled = field.name.lower() in ("name", "title") and field.type in NUMERIC
    coded = (_CODE.fullmatch(cell.text) for cell in read(field, rows) if field.type == "integer")
    return not titled and not any(coded) and not any(cell.failed for cell in read(field, rows))


def blank_field(name: str) -> Field:
    return Field(name, Source())

"""Rows whose markup differs from the example's, and what their value really is."""

from collections.abc import Sequence
from contextlib import suppress
from functools import cache
from itertools import chain, islice

from msgspec.structs import replace

from pipeline.learn.search.css import TELLING_TAG, steps
from pipeline.learn.search.field_candidates import (
    CellValue,
    FieldCandidate,
    best_fields,
    read,
    values_of,
)
from pipeline.learn.search.likeness import (
    DOUBTFUL,
    likeness,
    role_of,
    roles_in,
    shape,
)
from pipeline.learn.search.names import is_former, lineage, shows_former, words
from pipeline.learn.search.occurrences import Occurrence, WantedValue, occurrences, surest
from pipeline.learn.search.places import Place, places_in
from pipeline.learn.search.prices import NEAR, amounts_in, is_priced, sales_in
from pipeline.learn.search.row_candidates import MIN_RESEMBLANCE, resembling
from pipeline.learn.search.scopes import RowScope, varied
from pipeline.model.errors import BadValueError
from pipeline.model.row import Value
from pipeline.model.spec import Field, Source
from pipeline.parse.values import converter

MAX_CORRECTED = 30  # rows that are looked at

_ONLY_ON_SALE = frozenset(["sale", "special", "offer", "discount", "discounted", "reduced"])


def corrected(best: FieldCandidate, examples: list[RowScope], rows: Sequence[RowScope]) -> Field:
    """The field, or one that keeps its right values and gives the true ones elsewhere."""
    field = best.field
    rows = list(dict.fromkeys([*(cell.row for cell in best.cells), *varied(rows, MAX_CORRECTED)]))
    cells = read(field, rows)
    credits = zip(cells, likeness(field, cells[:1], cells), strict=True)
    lacking = {cell for cell, credit in credits if credit <= DOUBTFUL and not cell.failed}
    wanted = {cell.row: cell.value for cell in cells}
    for cell in cells[len(examples) :]:
        true = _todays_price(field, cells[0], cell) if field.type == "money" else None
        if true is None and cell in lacking:
            true = _in_other_markup(field, cell, [c for c in cells if c not in lacking])
        wanted[cell.row] = cell.value if true is None else true
    if not (wrong := [cell.row for cell in cells if cell.value != wanted[cell.row]]):
        return _ready_for_sales(field, rows)

    @cache
    def locate(row: RowScope) -> list[Occurrence]:
        targets = [WantedValue(replace(field, source=Source()), wanted[row])] * (
            wanted[row] is not None
        )
        return surest(occurrences(targets, places_in(row, tail=True), row.page))

    def agreement(others: Sequence[CellValue]) -> list[float]:
        return [cell.value == wanted[cell.row] for cell in others]

    found = [one.field for one in best_fields([*examples, wrong[0]], rows, locate, agreement)[:1]]
    return max([field, *found], key=lambda one: sum(agreement(read(one, rows))))


def _in_other_markup(field: Field, cell: CellValue, sound: Sequence[CellValue]) -> Value:
    """The value may be in an element like the example's, or of a kind that no sound row has."""
    if not sound or (model := sound[0]).element is None or model.row.is_page or field.type == "url":
        return None
    if resembling(model.row, cell.row) < MIN_RESEMBLANCE:
        return None
    usual = set().union(*(c.row.document.once(roles_in, c.row) for c in sound))
    for place in places_in(cell.row):
        is_new = place.element is not None and role_of(place.element, cell.row) not in usual
        if place.is_element and is_new and _stands_in(place, model):
            with suppress(BadValueError):
                return converter(field)([place.text], cell.row.page.context)
    return None


def _stands_in(place: Place, model: CellValue) -> bool:
    """Only digits have a shape to go by."""
    former = any(map(shows_former, islice(lineage(place.element), NEAR)))
    ours, theirs = ((shape(text), is_priced(text)) for text in (model.text, place.text))
    return ours == theirs and "9" in ours[0] and not former


def _todays_price(field: Field, model: CellValue, cell: CellValue) -> Value:
    """Whether or not the example was itself on sale. None if the cell is as good as any."""
    ours, theirs = (sales_in(one.row, field.locale) for one in (model, cell))
    if model.value in ours:
        return None
    if cell.filled and cell.several and not (model.several or theirs or cell.row.is_page):
        (every,) = read(replace(field, all=True), [cell.row])  # a style sheet may strike one out
        return min(every.value) if every.filled and len(every.value) == 2 else None
    if cell.filled:
        return theirs.get(cell.value)
    if model.value in ours.values() and _ONLY_ON_SALE.isdisjoint(words(field.name)):
        amounts = sorted(amounts_in(cell.row, field.locale), key=lambda one: one.marked)
        alike = (one.value for one in amounts if shape(one.place.text) == shape(model.text))
        return next(chain(theirs.values(), alike), None)
    return None


def _ready_for_sales(field: Field, rows: Sequence[RowScope]) -> Field:
    """Rows that are all at their full price, or all reduced, say nothing of the other kind."""
    cells, css, ready = read(field, rows), field.source.css, field
    general = _ONLY_ON_SALE.isdisjoint(words(field.name)) and not is_former(field.name)
    if field.type != "money" or cells[0].element is None or not general or len(css) != 1:
        return field
    holders = cells[0].element.xpath("ancestor-or-self::ins[1]/..") * ("ins" in words(css[0]))
    if holders and (parent := steps(holders[0])[0]).cost < TELLING_TAG:
        ready = replace(field, source=Source(css=(f"{parent.css} ins", parent.css)))
    elif "::" not in css[0] and not any(sales_in(row, field.locale) for row in rows):
        ready = replace(field, current=True)
    return ready if values_of(read(ready, rows)) == values_of(cells) else field

"""Rows whose markup differs from the example's, and what their value really is."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice

from msgspec.structs import replace

from pipeline.learn.search.css import TELLING_TAG, steps
from pipeline.learn.search.field_candidates import (
    CellValue,
    FieldCandidate,
    candidates_from,
    choose,
    read,
    tried,
)
from pipeline.learn.search.likeness import DOUBTFUL, ELLIPSIS, roles_in, shape
from pipeline.learn.search.names import (
    HEADINGS,
    is_former,
    lineage,
    naming,
    resembles,
    shows_former,
    words,
)
from pipeline.learn.search.occurrences import WantedValue, occurrences, surest
from pipeline.learn.search.places import Place, places_in
from pipeline.learn.search.prices import NEAR, amounts_in, sales_in
from pipeline.learn.search.sibling_rows import MIN_RESEMBLANCE, resembling
from pipeline.model.errors import BadValueError
from pipeline.model.row import Value
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import text_of
from pipeline.parse.values import converter

MAX_SEEDS = 5  # corrected rows that selectors are derived from

Corrections = Iterator[tuple[CellValue, Value]]

_ONLY_ON_SALE = frozenset(["sale", "special", "offer", "discount", "discounted", "reduced"])


def corrected(
    best: FieldCandidate, pool: list[FieldCandidate], examples: int, credits: Sequence[float]
) -> FieldCandidate:
    """`best`, or a field that keeps its right values and gives the true ones elsewhere.

    Its first cells are those of the `examples`.
    """
    field, cells = best.field, best.cells
    found = dict(_in_other_markup(field, cells, credits))
    found |= dict(_reduced(field, cells)) | dict(_in_full(field, cells))
    wanted = [found.get(c, c.value) if n >= examples else c.value for n, c in enumerate(cells)]
    if wanted == [cell.value for cell in cells]:
        return _ready_for_other_prices(best)

    def agreement(others: Sequence[CellValue]) -> float:
        return sum(cell.value == value for cell, value in zip(others, wanted, strict=True))

    rows, seeds = [cell.row for cell in cells], 0
    for index, (row, value) in enumerate(zip(rows, wanted, strict=True)):
        if cells[index] in found and best.cells[index].value != value and seeds < MAX_SEEDS:
            target = WantedValue(replace(field, source=Source()), value)
            seen = surest(occurrences([target], places_in(row), row.page))
            pool, seeds = tried(pool + candidates_from(seen, row), rows), seeds + 1
            best = choose(pool, agreement)
    return best


def _in_other_markup(field: Field, cells: list[CellValue], credits: Sequence[float]) -> Corrections:
    """A row without the value may have it in an element of a kind that no row with it has."""
    model = cells[0]
    lacking = [
        c for c, credit in zip(cells, credits, strict=True) if credit < DOUBTFUL and not c.failed
    ]
    if model.element is None or model.row.is_page or field.type == "url" or not lacking:
        return
    usual = set().union(*(roles_in(cell.row) for cell in cells if cell not in lacking))
    for cell in (c for c in lacking if resembling(model.row, c.row) >= MIN_RESEMBLANCE):
        unusual = {
            e for kind, each in roles_in(cell.row).items() if kind not in usual for e in each
        }
        for place in places_in(cell.row):
            if place.is_element and place.element in unusual and _stands_in(place, model, field):
                with suppress(BadValueError):
                    yield cell, converter(field)([place.text], cell.row.page.context)
                    break


def _stands_in(place: Place, model: CellValue, field: Field) -> bool:
    """Digits have a shape to go by. Words need a heading for a heading, or the field's name."""
    assert place.element is not None
    assert model.element is not None
    if shape(place.text) == shape(model.text) and "9" in shape(model.text):
        return not any(map(shows_former, islice(lineage(place.element), NEAR)))
    headed = place.element.tag in HEADINGS and any(
        e.tag in HEADINGS for e in lineage(model.element)
    )
    return field.type == "text" and (headed or resembles(naming(place.element), field.name))


def _reduced(field: Field, cells: list[CellValue]) -> Corrections:
    """Today's price, whether or not the example was itself on sale."""
    model = cells[0]
    own = sales_in(model.row, field) if field.type == "money" else []
    if field.type != "money" or any(sale.former == model.value for sale in own):
        return
    on_sale = any(sale.live.value == model.value for sale in own)
    leading = any(amount.value == model.value for amount in amounts_in(model.row, field)[:1])
    for cell in cells:
        sales = sales_in(cell.row, field)
        if sale := next((s for s in sales if s.former == cell.value), None):
            yield cell, sale.live.value
        elif not cell.filled and sales and (leading or on_sale) and not cell.row.is_page:
            yield cell, sales[0].live.value
        elif not cell.filled and on_sale and _ONLY_ON_SALE.isdisjoint(words(field.name)):
            alike = (
                a for a in amounts_in(cell.row, field) if shape(a.place.text) == shape(model.text)
            )
            yield from [(cell, amount.value) for amount in alike if not amount.marked][:1]


def _in_full(field: Field, cells: list[CellValue]) -> Corrections:
    """A shortened title has its full text in an attribute, which a short title may lack."""
    model, css = cells[0], field.source.css
    if field.type != "text" or ELLIPSIS.search(str(model.value)):
        return
    for cell in cells:
        if cell.filled and (start := ELLIPSIS.sub("", cell.text)) != cell.text:
            full = (p for p in places_in(cell.row) if p.attribute and p.text.startswith(start))
            named = sorted(full, key=lambda place: place.attribute != "title")
            yield from [(cell, p.text) for p in named if not ELLIPSIS.search(p.text)][:1]
    if model.element is not None and css and ELLIPSIS.search(text_of(model.element)):
        shown = replace(field, source=Source(css=(css[0].partition("::")[0] or ":scope",)))
        pairs = zip(cells, read(shown, [cell.row for cell in cells]), strict=True)
        yield from ((old, new.value) for old, new in pairs if not old.filled)


def _ready_for_other_prices(best: FieldCandidate) -> FieldCandidate:
    """Rows that are all at their full price, or all reduced, say nothing of the other kind."""
    field, element, rows = best.field, best.cells[0].element, [cell.row for cell in best.cells]
    general = _ONLY_ON_SALE.isdisjoint(words(field.name)) and not is_former(field.name)
    if field.type != "money" or element is None or not general or len(field.source.css) != 1:
        return best
    holders = element.xpath("ancestor-or-self::ins[1]/..") * ("ins" in words(field.source.css[0]))
    if holders and (parent := steps(holders[0])[0]).cost < TELLING_TAG:
        field = replace(field, source=Source(css=(f"{parent.css} ins", parent.css)))
    elif "::" not in field.source.css[0] and not any(sales_in(row, field) for row in rows):
        field = replace(field, current=True)
    cells = read(field, rows)
    same = [cell.value for cell in cells] == [cell.value for cell in best.cells]
    return FieldCandidate(field, best.cost, cells) if same else best

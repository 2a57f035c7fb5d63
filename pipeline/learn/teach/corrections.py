"""Rows that differ from the example's in a well-known way, and what their value really is."""

import re
from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pipeline.learn.search.css import steps
from pipeline.learn.search.field_candidates import (
    CellValue,
    FieldCandidate,
    choose,
    options_from,
    read,
    shape,
    tried,
)
from pipeline.learn.search.names import HEADINGS, lineage, words
from pipeline.learn.search.occurrences import WantedValue, occurrences, surest
from pipeline.learn.search.places import places_in
from pipeline.learn.search.prices import amounts_in, sales_in
from pipeline.learn.search.scopes import RowScope
from pipeline.model.row import Value
from pipeline.model.spec import Source
from pipeline.parse.markup.text import Element, text_of

MAX_SEEDS = 6

Corrections = Iterator[tuple[int, Value]]

_ELLIPSIS = re.compile(r" ?(?:\.\.\.|…)$")
_ONLY_ON_SALE = frozenset(["sale", "special", "offer", "discount", "discounted", "reduced"])


def corrected(
    best: FieldCandidate,
    options: list[FieldCandidate],
    examples: Sequence[int],
    scopes: Sequence[RowScope],
) -> FieldCandidate:
    """`best`, or a field that keeps its right values and gives the true ones elsewhere."""
    model = examples[0]
    found = {i: value for check in _CHECKS for i, value in check(best, model, scopes)}
    found = {i: v for i, v in found.items() if i not in examples and v != best.cells[i].value}
    if not found:
        return _ready_for_full_price(best, model, scopes)
    wanted = [found.get(index, cell.value) for index, cell in enumerate(best.cells)]

    def agreement(cells: Sequence[CellValue]) -> float:
        return sum(cell.value == value for cell, value in zip(cells, wanted, strict=True))

    template = replace(best.field, source=Source())
    pool = tried(options, scopes)
    for index in list(found):
        if best.cells[index].value != wanted[index]:
            scope = scopes[index]
            seen = occurrences([WantedValue(template, wanted[index])], places_in(scope), scope.page)
            pool = tried(pool + options_from(surest(seen), scope), scopes)
            best = choose(pool, agreement)
            if (examples := [*examples, index])[MAX_SEEDS:]:
                break
    return best


def is_shortened(text: str) -> bool:
    return bool(_ELLIPSIS.search(text))


def _reduced(best: FieldCandidate, model: int, scopes: Sequence[RowScope]) -> Corrections:
    """Today's price, whether or not the example was itself on sale."""
    field, example = best.field, best.cells[model]
    if field.type != "money":
        return
    own = sales_in(scopes[model], field)
    if any(sale.former == example.value for sale in own):
        return
    on_sale = any(sale.live.value == example.value for sale in own)
    general = _ONLY_ON_SALE.isdisjoint(words(field.name))
    leading = any(a.value == example.value for a in amounts_in(scopes[model], field)[:1])
    for index, (cell, scope) in enumerate(zip(best.cells, scopes, strict=True)):
        sales = sales_in(scope, field)
        if sale := next((s for s in sales if s.former == cell.value), None):
            yield index, sale.live.value
        elif not cell.filled and sales and (leading or on_sale) and not scope.is_page:
            yield index, sales[0].live.value
        elif not cell.filled and on_sale and general:
            plain = (
                a for a in amounts_in(scope, field) if shape(a.place.text) == shape(example.text)
            )
            yield from [(index, amount.value) for amount in plain if not amount.marked][:1]


def _in_full(best: FieldCandidate, model: int, scopes: Sequence[RowScope]) -> Corrections:
    """A shortened title has its full text in an attribute, which a short title may lack."""
    if best.field.type != "text" or is_shortened(str(best.cells[model].value)):
        return
    for index, (cell, scope) in enumerate(zip(best.cells, scopes, strict=True)):
        if cell.filled and is_shortened(cell.text):
            start = _ELLIPSIS.sub("", cell.text)
            full = (s for s in places_in(scope) if s.attribute and s.text.startswith(start))
            named = sorted(full, key=lambda place: place.attribute != "title")
            yield from [(index, s.text) for s in named if not is_shortened(s.text)][:1]
    place, css = best.cells[model].element, best.field.source.css
    if place is not None and css and "::attr(" in css[0] and is_shortened(text_of(place)):
        shown = replace(best.field, source=Source(css=(css[0].partition("::")[0] or ":scope",)))
        pairs = enumerate(zip(best.cells, read(shown, scopes), strict=True))
        yield from ((index, new.value) for index, (old, new) in pairs if not old.filled)


def _lazy(best: FieldCandidate, model: int, scopes: Sequence[RowScope]) -> Corrections:
    """An image that loads late has a stand-in as its `src`, and one that does not has no other."""
    if best.field.type != "url" or getattr(best.cells[model].element, "tag", None) != "img":
        return
    for index, (cell, scope) in enumerate(zip(best.cells, scopes, strict=True)):
        images = (
            [] if scope.is_page or not isinstance(scope.node, Element) else scope.node.iter("img")
        )
        image = next(iter(images), None) if cell.element is None else cell.element
        if image is not None:
            names = ("data-src", "data-original", "data-lazy-src", "data-lazy", "src")
            if address := next(filter(None, map(image.get, names)), None):
                yield index, scope.document.resolve(address)


def _headed(best: FieldCandidate, model: int, scopes: Sequence[RowScope]) -> Corrections:
    """A featured row may have a larger heading."""
    example = best.cells[model]
    if example.element is None or best.field.type != "text" or scopes[model].is_page:
        return
    if _first_heading(scopes[model]) == example.value and any(
        e.tag in HEADINGS for e in lineage(example.element)
    ):
        pairs = enumerate(zip(best.cells, scopes, strict=True))
        yield from ((index, _first_heading(scope)) for index, (o, scope) in pairs if not o.filled)


def _first_heading(scope: RowScope) -> str | None:
    return next((text_of(heading) or None for heading in scope.node.iter(*HEADINGS)), None)


def _ready_for_full_price(
    best: FieldCandidate, model: int, scopes: Sequence[RowScope]
) -> FieldCandidate:
    """If every price seen is in an `ins`, other pages will have it directly in the parent."""
    place, source = best.cells[model].element, best.field.source
    if best.field.type != "money" or place is None or len(source.css) != 1:
        return best
    inserted = next((e for e in lineage(place) if e.tag == "ins"), None)
    holder = None if inserted is None else inserted.getparent()
    if holder is None or not all(o.filled for o in best.cells) or steps(holder)[0].cost > 2.5:
        return best
    if not _ONLY_ON_SALE.isdisjoint(words(best.field.name)) or "ins" not in words(source.css[0]):
        return best
    parent = steps(holder)[0].css
    field = replace(best.field, source=Source(css=(f"{parent} ins", parent)))
    return FieldCandidate(field, best.cost, read(field, scopes))


_CHECKS = (_reduced, _in_full, _lazy, _headed)

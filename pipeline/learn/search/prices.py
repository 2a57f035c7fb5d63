"""Reduced prices: which amount in a row is no longer the price, and which one is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from msgspec.structs import replace

from pipeline.learn.search.names import aside_of, is_former, lineage, naming, shows_former, words
from pipeline.learn.search.occurrences import locales
from pipeline.learn.search.places import Place, places_after, places_in
from pipeline.learn.search.scopes import RowScope
from pipeline.model.errors import BadValueError
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element
from pipeline.parse.values import (
    STRUCK_TAGS,
    find_amounts,
    is_former_label,
    is_former_name,
    read_value,
)

MAX_PRICE_TEXT = 40
MAX_SALES = 20
NEAR = 3  # levels of markup between a former price and today's, or what strikes it out

_NO_PRICE = re.compile(
    r"\b(?:save|saving|savings|off|shipping|delivery|postage|tax|vat|unit|per|month|mo|deposit)\b"
)
_PRICE = re.compile(r"\b(?:price|prices|amount|cost|sale|current|now|final|special)\b")


@dataclass(frozen=True, eq=False)
class ShownPrice:
    place: Place
    value: Decimal
    marked: bool  # as a former price


@dataclass(frozen=True, eq=False)
class Sale:
    former: Decimal
    live: ShownPrice
    is_stated: bool = True  # the page shows the former price, rather than a percentage


def amounts_in(scope: RowScope, field: Field) -> list[ShownPrice]:
    """What looks like a price, outside boxes of recommendations."""
    return scope.document.once(_amounts, scope, field.locale)


def sales_in(scope: RowScope, field: Field) -> list[Sale]:
    """Each former price that has a lower one beside it."""
    return scope.document.once(_sales, scope, field.locale)


def reduction_of(known: Decimal, scope: RowScope, field: Field) -> Sale | None:
    """The row shows a known price as struck out, or takes a stated percentage off it."""
    if sale := next((s for s in sales_in(scope, field) if s.former == known), None):
        return sale
    stated = (re.search(r"(\d\d?) ?%", s.text) for s in places_in(scope) if s.is_shown)
    prices = {known * (100 - int(found[1])) / 100 for found in stated if found and int(found[1])}
    for amount in amounts_in(scope, field):
        if not amount.marked and any(abs(amount.value - p) < Decimal("0.01") for p in prices):
            return Sale(known, amount, is_stated=False)
    return None


def is_other_amount(text: str) -> bool:
    """Whether it speaks of postage, a saving or an instalment."""
    return bool(_NO_PRICE.search(" ".join(words(text))))


def is_disowned(place: Element, scope: RowScope) -> bool:
    """Whether it is struck out or called a former price. A "regular" one may well be today's."""
    name = re.sub(r"orig\w*|price list", "", naming(place))
    return is_former_name(name) or any(
        holder.tag in STRUCK_TAGS for holder in lineage(place, scope.node)
    )


def contradicts(value: Decimal, scope: RowScope, field: Field) -> bool:
    """Whether the row shows prices, and this is none of them, even with its cents set apart."""
    shown = {amount.value for amount in amounts_in(scope, field) if amount.place.is_shown}
    return bool(shown) and shown.isdisjoint((value, value * 100, int(value)))


def _sales(scope: RowScope, locale: str | None) -> list[Sale]:
    amounts = scope.document.once(_amounts, scope, locale)
    found = []
    for former in islice((amount for amount in amounts if amount.marked), MAX_SALES):
        lower = [one for one in amounts if not one.marked and 0 < one.value < former.value]
        near = [(distance, one) for one in lower if (distance := _distance(former, one)) <= NEAR]
        if near:
            _, live = min(near, key=lambda pair: (pair[0], -pair[1].value))
            found.append(Sale(former.value, live))
    return found


def _distance(former: ShownPrice, other: ShownPrice) -> int:
    ours, theirs = former.place, other.place
    if ours.element is None or theirs.element is None:
        beside = ours.leaf and theirs.leaf and ours.holder == theirs.holder
        return 0 if beside and _PRICE.search(theirs.name) else NEAR + 1
    holders = set(lineage(theirs.element))
    steps = next(n for n, holder in enumerate(lineage(ours.element)) if holder in holders)
    return steps + (not theirs.is_shown)


def _amounts(scope: RowScope, locale: str | None) -> list[ShownPrice]:
    found = list(_each_amount(scope, locale))
    # An element whose children hold prices is not itself one, unless they are its pieces.
    holders = {
        holder
        for amount in found
        if amount.place.is_shown
        and amount.place.element is not None
        and _is_whole(amount.place.text)
        for holder in amount.place.element.iterancestors()
    }
    return [
        a for a in found if a.place.own_text or a.place.attribute or a.place.element not in holders
    ]


def _each_amount(scope: RowScope, locale: str | None) -> Iterator[ShownPrice]:
    ways = locales(Field("", Source(), "money", locale=locale), scope.page)
    for place in places_in(scope) + places_after(scope):
        text = place.text
        if (
            len(text) > MAX_PRICE_TEXT
            or not re.search(r"\d", text)
            or "%" in text
            or place.second_half is not None
        ):
            continue
        name = f"{place.name} {' '.join(words(text))}"
        priced = _PRICE.search(place.name) or (place.leaf and is_former(place.leaf.key))
        named = priced and place.attribute not in ("class", "id", "href")
        if _NO_PRICE.search(name) or not (named or (place.is_shown and _is_whole(text))):
            continue
        if place.element is not None and aside_of(place.element, scope.node) is not None:
            continue
        for way in ways:
            try:
                value = read_value("money", place.raw, replace(scope.page.context, locale=way))
            except BadValueError:
                continue
            yield ShownPrice(place, value, _is_marked(place, scope))
            break


def _is_whole(text: str) -> bool:
    """With a currency or with cents."""
    amounts = find_amounts(text)
    return any(one.currency or re.search(r"\d[.,]\d\d$", one.numeral) for one in amounts)


def _is_marked(place: Place, scope: RowScope) -> bool:
    if place.element is None:
        return is_former(place.name)
    label = re.split(r"\d", place.text)[0]
    holders = islice(lineage(place.element, scope.node), NEAR)
    return (
        is_former_label(label)
        or is_former(place.attribute or "")
        or any(map(shows_former, holders))
    )

"""Reduced prices: which amount in a row is no longer the price, and which one is."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal
from itertools import islice

from msgspec.structs import replace

from pipeline.learn.search.names import STRUCK, aside_of, is_former, lineage, naming, words
from pipeline.learn.search.scopes import Scope
from pipeline.learn.search.sightings import locales
from pipeline.learn.search.spots import Spot, spots_after, spots_in
from pipeline.model.errors import BadValueError
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element
from pipeline.parse.values import find_amounts, read_value

MAX_PRICE_TEXT = 40

_NO_PRICE = re.compile(
    r"\b(?:save|saving|savings|off|shipping|delivery|postage|tax|vat|unit|per|month|mo|deposit)\b"
)
_PRICE = re.compile(r"\b(?:price|prices|amount|cost|sale|current|now|final|special)\b")


@dataclass(frozen=True, eq=False)
class Amount:
    spot: Spot
    value: Decimal
    marked: bool  # as a former price


@dataclass(frozen=True, eq=False)
class Sale:
    former: Decimal
    live: Amount
    is_stated: bool = True  # the page shows the former price, rather than a percentage


def amounts_in(scope: Scope, field: Field) -> list[Amount]:
    """What looks like a price, outside boxes of recommendations."""
    return scope.document.once(_amounts, scope, field.locale)


def sales_in(scope: Scope, field: Field) -> list[Sale]:
    """Each former price that has a lower one beside it."""
    return scope.document.once(_sales, scope, field.locale)


def reduction_of(known: Decimal, scope: Scope, field: Field) -> Sale | None:
    """The row shows a known price as struck out, or takes a stated percentage off it."""
    if sale := next((s for s in sales_in(scope, field) if s.former == known), None):
        return sale
    stated = (re.search(r"(\d\d?) ?%", s.text) for s in spots_in(scope) if s.is_shown)
    prices = {known * (100 - int(found[1])) / 100 for found in stated if found and int(found[1])}
    for amount in amounts_in(scope, field):
        if not amount.marked and any(abs(amount.value - p) < Decimal("0.01") for p in prices):
            return Sale(known, amount, is_stated=False)
    return None


def is_other_amount(text: str) -> bool:
    """Whether it speaks of postage, a saving or an instalment."""
    return bool(_NO_PRICE.search(" ".join(words(text))))


def is_disowned(place: Element, scope: Scope) -> bool:
    """Whether it is struck out or called a former price. A "regular" one may well be today's."""
    name = re.sub(r"regular|orig\w*|price list", "", naming(place))
    return is_former(name) or any(holder.tag in STRUCK for holder in lineage(place, scope.node))


def contradicts(value: Decimal, scope: Scope, field: Field) -> bool:
    """Whether the row shows prices, and this is none of them, even with its cents set apart."""
    shown = {amount.value for amount in amounts_in(scope, field) if amount.spot.is_shown}
    return bool(shown) and shown.isdisjoint((value, value * 100, int(value)))


def _sales(scope: Scope, locale: str | None) -> list[Sale]:
    amounts = scope.document.once(_amounts, scope, locale)
    found = []
    for former in islice((amount for amount in amounts if amount.marked), 20):
        lower = [one for one in amounts if not one.marked and 0 < one.value < former.value]
        near = [(distance, one) for one in lower if (distance := _distance(former, one)) < 4]
        if near:
            _, live = min(near, key=lambda pair: (pair[0], -pair[1].value))
            found.append(Sale(former.value, live))
    return found


def _distance(former: Amount, other: Amount) -> int:
    ours, theirs = former.spot, other.spot
    if ours.element is None or theirs.element is None:
        beside = ours.leaf and theirs.leaf and ours.holder == theirs.holder
        return 0 if beside and _PRICE.search(theirs.name) else 9
    holders = set(lineage(theirs.element))
    steps = next(n for n, holder in enumerate(lineage(ours.element)) if holder in holders)
    return steps + (not theirs.is_shown)


def _amounts(scope: Scope, locale: str | None) -> list[Amount]:
    found = list(_each_amount(scope, locale))
    # An element whose children hold prices is not itself one, unless they are its pieces.
    holders = {
        holder
        for amount in found
        if amount.spot.is_shown and amount.spot.element is not None and _is_whole(amount.spot.text)
        for holder in amount.spot.element.iterancestors()
    }
    return [
        a for a in found if a.spot.own_text or a.spot.attribute or a.spot.element not in holders
    ]


def _each_amount(scope: Scope, locale: str | None) -> Iterator[Amount]:
    ways = locales(Field("", Source(), "money", locale=locale), scope.sheet)
    for spot in spots_in(scope) + spots_after(scope):
        text = spot.text
        if len(text) > MAX_PRICE_TEXT or not re.search(r"\d", text) or "%" in text:
            continue
        name = f"{spot.name} {' '.join(words(text))}"
        priced = _PRICE.search(spot.name) or (spot.leaf and is_former(spot.leaf.key))
        named = priced and spot.attribute not in ("class", "id", "href")
        if _NO_PRICE.search(name) or not (named or (spot.is_shown and _is_whole(text))):
            continue
        if spot.element is not None and aside_of(spot.element, scope.node) is not None:
            continue
        for way in ways:
            try:
                value = read_value("money", spot.raw, replace(scope.sheet.context, locale=way))
            except BadValueError:
                continue
            yield Amount(spot, value, is_former(name) or _is_struck(spot.element, scope))
            break


def _is_whole(text: str) -> bool:
    """With a currency or with cents."""
    amounts = find_amounts(text)
    return any(one.currency or re.search(r"\d[.,]\d\d$", one.numeral) for one in amounts)


def _is_struck(element: Element | None, scope: Scope) -> bool:
    return element is not None and any(
        holder.tag in STRUCK
        or "line-through" in holder.get("style", "")
        or is_former(naming(holder))
        for holder in islice(lineage(element, scope.node), 3)
    )

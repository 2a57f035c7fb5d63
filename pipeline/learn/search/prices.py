"""Reduced prices: which amount in a row is no longer the price, and which one is."""

import re
from contextlib import suppress
from dataclasses import dataclass
from decimal import Decimal
from functools import lru_cache
from itertools import islice
from math import inf

from msgspec.structs import replace

from pipeline.learn.search.names import in_aside, is_former, lineage, shows_former, words
from pipeline.learn.search.occurrences import MAX_TYPED_TEXT, locales
from pipeline.learn.search.places import Place, places_in
from pipeline.learn.search.scopes import RowScope
from pipeline.model.errors import BadValueError
from pipeline.model.spec import Field, Source
from pipeline.parse.values import find_amounts, is_former_label, read_value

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


def amounts_in(scope: RowScope, locale: str | None = None) -> list[ShownPrice]:
    """What looks like a price, outside boxes of recommendations."""
    return scope.document.once(_amounts, scope, locale)


def sales_in(scope: RowScope, locale: str | None) -> dict[Decimal, Decimal]:
    """Each former price that has a lower one beside it, with that one."""
    return scope.document.once(_sales, scope, locale)


@lru_cache(maxsize=4096)
def is_priced(text: str) -> bool:
    """Whether it has an amount with a currency."""
    return len(text) <= MAX_TYPED_TEXT and any(amount.currency for amount in find_amounts(text))


def is_other_amount(text: str) -> bool:
    """Whether it speaks of postage, a saving or an instalment."""
    return bool(_NO_PRICE.search(" ".join(words(text))))


def _sales(scope: RowScope, locale: str | None) -> dict[Decimal, Decimal]:
    amounts = amounts_in(scope, locale)
    found: dict[Decimal, Decimal] = {}
    for former in islice((amount for amount in amounts if amount.marked), MAX_SALES):
        lower = (one for one in amounts if not one.marked and 0 < one.value < former.value)
        distances = ((_distance(former.place, one.place), -one.value) for one in lower)
        if (nearest := min(distances, default=None)) and nearest[0] <= NEAR:
            found.setdefault(former.value, -nearest[1])
    return found


def _distance(ours: Place, theirs: Place) -> float:
    if ours.leaf or theirs.leaf:
        beside = ours.leaf and theirs.leaf and ours.holder == theirs.holder
        return 0 if beside and _PRICE.search(theirs.name) else inf
    return len(set(lineage(ours.element)).difference(lineage(theirs.element)))


def _amounts(scope: RowScope, locale: str | None) -> list[ShownPrice]:
    found: dict[Place, ShownPrice] = {}
    ways = locales(Field("", Source(), "money", locale=locale), scope.page)
    for place in filter(_may_be_price, places_in(scope, tail=True)):
        for way in () if in_aside(place.element, scope.node) else ways:
            with suppress(BadValueError):
                value = read_value("money", place.raw, replace(scope.page.context, locale=way))
                found[place] = ShownPrice(place, value, _is_marked(place, scope))
                break
    # An element whose children hold prices is not itself one, unless they are its pieces.
    whole = (place.element for place in found if _is_whole(place.text))
    holders = {holder for element in whole for holder in islice(lineage(element), 1, None)}
    return [one for place, one in found.items() if place.own_text or place.element not in holders]


def _may_be_price(place: Place) -> bool:
    text = place.text
    if place.attribute or place.second_half is not None or len(text) > MAX_PRICE_TEXT:
        return False
    if "%" in text or not re.search(r"\d", text) or is_other_amount(f"{place.name} {text}"):
        return False
    named = _PRICE.search(place.name) or (place.leaf and is_former(place.leaf.key))
    return bool(named or (place.is_shown and _is_whole(text)))


@lru_cache(maxsize=4096)
def _is_whole(text: str) -> bool:
    """With a currency or with cents."""
    return any(one.currency or re.search(r"\d[.,]\d\d$", one.numeral) for one in find_amounts(text))


def _is_marked(place: Place, scope: RowScope) -> bool:
    if place.element is None:
        return is_former(place.name)
    holders = islice(lineage(place.element, scope.node), NEAR)
    return is_former_label(re.split(r"\d", place.text)[0]) or any(map(shows_former, holders))

"""Structured data gives way where the page plainly tells its readers otherwise."""

from decimal import Decimal

from msgspec.structs import replace

from pipeline.extract.auto.facts import Facts, Product
from pipeline.extract.auto.prices import CONVINCING, ShownPrice
from pipeline.extract.auto.stock import UNAVAILABLE

_CENTS = 100
_DEEPEST_CUT = 2  # half price


def brought_up_to_date(
    stated: Product, visible: Facts, shown: ShownPrice, sold_out: bool
) -> Product:
    row = stated.shared
    missed_sell_out = sold_out and row.availability not in UNAVAILABLE
    if missed_sell_out:
        row = replace(row, availability=visible.availability)
    if visible.price is None:
        if missed_sell_out or row.price in shown.former:
            row = replace(row, price=None)
    elif row.price != visible.price and _is_stale(stated, visible, shown):
        # A code in the data knows better than a `$` on the page, but not than a `€`.
        currency = row.currency if visible.currency in (None, "USD") else visible.currency
        row = replace(row, price=visible.price, currency=currency)
    return Product(row, _repriced(stated.offers, stated.shared.price, row))


def _is_stale(stated: Product, visible: Facts, shown: ShownPrice) -> bool:
    """A shown price that is far below the stated one is more often an extra than a price cut."""
    row = stated.shared
    if row.price is None or visible.price is None or row.price in shown.former:
        return True
    # A theme may show the first variant's price until a script reads the address.
    if {row.price, visible.price} <= {offer.price for offer in stated.offers}:
        return False
    converted = visible.currency not in (None, row.currency)
    in_cents = row.price == _CENTS * visible.price
    return shown.score >= CONVINCING and (
        converted or in_cents or row.price < _DEEPEST_CUT * visible.price
    )


def _repriced(offers: tuple[Facts, ...], stated: Decimal | None, row: Facts) -> tuple[Facts, ...]:
    """Where the page overruled one stated price, those of the other variants are in doubt too."""
    if row.price == stated or (row.price and any(offer.price == row.price for offer in offers)):
        return offers
    if row.price and stated == _CENTS * row.price:
        return tuple(replace(offer, price=offer.price and offer.price / _CENTS) for offer in offers)
    return tuple(
        replace(offer, price=row.price if offer.price == stated else None, currency=row.currency)
        for offer in offers
    )

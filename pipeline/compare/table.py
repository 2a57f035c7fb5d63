"""The rows of a comparison: each offer with its product, and its price in one currency."""

from collections.abc import Collection, Iterator, Mapping, Sequence
from decimal import Decimal

from pipeline.compare.grouping import Grouping
from pipeline.compare.listings import Listing
from pipeline.compare.money import Rates, converted, rounded
from pipeline.compare.sizes import Size
from pipeline.compare.traits import Catalogue
from pipeline.model.comparison import COLUMNS, KEY, Ref, can_be_bought, measure_of
from pipeline.model.row import Data, Row, key_of

UNIT_PLACES = 4  # one of 200 tissues costs less than a cent


def rows_of(
    catalogue: Catalogue,
    listings: Mapping[Ref, Listing],
    grouping: Grouping,
    ids: Mapping[Ref, str],
    rates: Rates,
    tell_stock: Collection[str],
) -> Iterator[Row]:
    """A product is named by its first offer in `listings`. `tell_stock`: the shops that say it."""
    order = {ref: place for place, ref in enumerate(listings)}
    products = [sorted(refs, key=order.__getitem__) for refs in grouping.products]
    for refs in sorted(products, key=lambda refs: order[refs[0]]):
        offers = [listings[ref].offer for ref in refs]
        sizes = [catalogue.traits(ref).sizes.main for ref in refs]
        usual = next(filter(None, sizes), None)
        brands = (catalogue.brand_name(offer.brand) for offer in offers if offer.brand)
        product = {
            "product_id": ids[refs[0]],
            "product": next((offer.name for offer in offers if offer.name), None),
            "brand": next(brands, None),
        }
        rows = [
            product
            | _offer(listings[ref], size or usual, rates)
            | {"matched_by": grouping.matched_by.get(ref)}
            for ref, size in zip(refs, sizes, strict=True)
        ]
        best = _cheapest(rows, tell_stock)
        for ref, data in zip(refs, rows, strict=True):
            data["cheapest"] = any(data is row for row in best)
            ordered = {column.name: data[column.name] for column in COLUMNS}
            yield Row(key_of(data, KEY), ordered, True, (), *listings[ref].page)


def _offer(listing: Listing, size: Size | None, rates: Rates) -> Data:
    offer, price, rate = listing.offer, listing.price, rates.of(listing.currency)
    amount = None if price is None or rate is None else converted(price, rate)
    units, unit = size.in_units if size else (None, None)
    each = rounded(amount / units, UNIT_PLACES) if amount is not None and units else None
    return {
        "size": str(size) if size else offer.size,
        "shop": offer.shop,
        "shop_key": offer.key,
        "shop_name": offer.name or None,
        "shop_size": offer.size,
        "price": None if price is None else rounded(price, None),
        "currency": listing.currency,
        "rate": rate.value if rate else None,
        "rate_date": rate.day.isoformat() if rate and rate.day else None,
        "converted": amount,
        "unit_price": each,
        "unit": unit,
        "in_stock": listing.in_stock,
        "stale": listing.stale,
        "seen_at": listing.seen_at,
        "url": listing.url,
    }


def _cheapest(rows: Sequence[Data], tell_stock: Collection[str]) -> list[Data]:
    """Where a shop says what is in stock, an offer of which it says nothing comes last."""
    buyable = [row for row in rows if can_be_bought(row)]
    certain = [row for row in buyable if row["in_stock"] or row["shop"] not in tell_stock]
    buyable = certain or buyable
    measure = measure_of(buyable)
    least: Decimal | None = min((row[measure] for row in buyable), default=None)
    return [row for row in buyable if row[measure] == least]

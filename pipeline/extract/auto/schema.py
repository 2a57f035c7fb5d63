"""Products from schema.org items, in JSON-LD or microdata."""

from contextlib import suppress
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from pipeline.extract.auto import facts
from pipeline.extract.auto.facts import Facts, Product
from pipeline.extract.auto.region import Region
from pipeline.extract.auto.stock import read_availability
from pipeline.model.errors import PageError
from pipeline.parse.document import Document
from pipeline.parse.structured.items import Item
from pipeline.parse.structured.jmes import listed
from pipeline.parse.structured.jsonld import Thing
from pipeline.parse.structured.microdata import short_name
from pipeline.parse.structured.ownership import own_items
from pipeline.parse.values import is_former_name, is_regular_name

_GTINS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn", "ean")
_TRAITS = ("color", "size", "material", "pattern")
_NOT_CHARGED = (
    *("list", "srp", "minimumadvertised", "invoice"),
    *("installment", "downpayment", "activationfee", "cleaningfee", "distancefee"),
)
_CONDITIONS = frozenset(["validForMemberTier", "billingDuration"])
_QUANTITIES = ("referenceQuantity", "eligibleQuantity")
_VALIDITY = ("validFrom", "validThrough")
_PIECES = ("c62", "h87", "ea", "each")  # the first three are UN/CEFACT's codes


def product_items(document: Document) -> list[list[Item]]:
    """The page's own products, in each syntax. Broken JSON-LD leaves the other sources to speak."""
    with suppress(PageError):
        if found := own_items(document, "Product"):
            return found
        books = own_items(document, "Book")
        return [items for items in books if any("offers" in item.data for item in items)]
    return []


def by_name(items: list[Item]) -> dict[str | None, list[Item]]:
    """The items of each product, whose variants share its name."""
    groups: dict[str | None, list[Item]] = {}
    for item in items:
        groups.setdefault(_item_name(item), []).append(item)
    return groups


def _item_name(item: Item) -> str | None:
    """The product's name, which for a variant is that of its group."""
    group = item.parent.data if item.parent and item.via == "hasVariant" else None
    group = group or _thing(item.data.get("isVariantOf"))
    return _text(group, "name") or _text(item.data, "name")


def read_items(items: list[Item], region: Region) -> Product:
    """One product, from one item or from an item for each of its variants."""
    first = items[0]
    offers = tuple(offer for item in items for offer in _offers(item, region, len(items) > 1))
    if first.parent and first.via == "hasVariant":
        group = first.parent.data
        shared = _describe(group, region).backed_by(Facts(sku=_text(group, "productGroupID")))
    else:
        shared = _describe(first.data, region)
        if len({_text(item.data, "sku") for item in items}) > 1:
            shared = replace(shared, sku=None, gtin=None)
    shared = replace(shared, name=_item_name(first))
    return Product(shared, tuple(dict.fromkeys(offers)))


def other_code(items: list[Item]) -> str | None:
    """What identifies the product where no SKU does."""
    code = _text(items[0].data, "productID") or _text(items[0].data, "mpn")
    return code and code.removeprefix("sku:")


def _offers(item: Item, region: Region, is_variant: bool) -> list[Facts]:
    thing = item.data
    own = Facts()
    if is_variant or item.via == "hasVariant":
        own = replace(_describe(thing, region), variant=_variant(thing, _item_name(item)))
    found = []
    written = thing.get("offers") or thing.get("offer")
    if not written and item.parent and item.via == "itemOffered":
        written = item.parent.data
    for outer in _things(written) or [thing]:
        members = _things(outer.get("offers")) if outer is not thing else []
        whole = _offer(outer, region)
        terms = Facts(currency=whole.currency, availability=whole.availability)
        offers = [_offer(member, region).backed_by(terms) for member in members]
        found += offers if any(offer.price for offer in offers) else [whole]
    return [own.backed_by(offer) for offer in found]


def _offer(offer: Thing, region: Region) -> Facts:
    offered = _thing(offer.get("itemOffered"))
    specification = _todays(_things(offer.get("priceSpecification")), region.machine.seen_at)
    written = [_first(offer, "price"), _first(specification, "price"), _first(offer, "lowPrice")]
    written.append(_first(specification, "minPrice"))
    currency = _first(offer, "priceCurrency") or _first(specification, "priceCurrency")
    return replace(
        _describe(offer, region).backed_by(_describe(offered, region)),
        name=None,
        variant=_variant(offered, None) or _text(offer, "name"),
        price=next(filter(None, (_price(raw, region) for raw in written)), None),
        currency=region.currency(currency),
        availability=read_availability(_first(offer, "availability", "@id")),
    )


def _price(raw: object, region: Region) -> Decimal | None:
    """Microdata often marks up the text that people read, sign and all."""
    if isinstance(raw, str) and not raw.replace(".", "").isdigit():
        return region.price(raw) or facts.price(raw, region.machine)
    return facts.price(raw, region.machine)


def _todays(specifications: list[Thing], seen_at: str | None) -> Thing:
    """Loose goods have only a price by weight, and shops forget dates, so those merely rank low."""

    def doubts(specification: Thing) -> tuple[bool, ...]:
        since, until = (str(_first(specification, name) or "")[:10] for name in _VALIDITY)
        today = (seen_at or "")[:10]
        return (
            bool(today) and not since <= today <= (until or today),
            not _is_for_one(specification),
            is_regular_name(_price_type(specification)),
            _price_type(specification) != "SalePrice",
        )

    return min(filter(_is_a_price, specifications), key=doubts, default={})


def _is_a_price(specification: Thing) -> bool:
    """Not a former price, a fee, an instalment, or the price for members or of another amount."""
    kind = _price_type(specification)
    if is_former_name(kind) or kind.lower().startswith(_NOT_CHARGED):
        return False
    if specification.get("@type") == "DeliveryChargeSpecification":
        return False
    quantities = (_thing(specification.get(name)) for name in _QUANTITIES)
    return all(map(_is_for_one, quantities)) and _CONDITIONS.isdisjoint(specification)


def _is_for_one(quantity: Thing) -> bool:
    amount = _first(quantity, "value") or _first(quantity, "minValue") or 1
    unit = _first(quantity, "unitCode") or _first(quantity, "unitText")
    return str(amount) in ("1", "1.0") and (unit is None or str(unit).lower() in _PIECES)


def _price_type(specification: Thing) -> str:
    written = (_first(specification, name, "@id") for name in ("priceType", "priceComponentType"))
    return short_name(str(next(filter(None, written), "")))


def _describe(thing: Thing, region: Region) -> Facts:
    context = region.machine
    gtins = (facts.typed("gtin", _first(thing, name), context) for name in _GTINS)
    return Facts(
        name=_text(thing, "name"),
        sku=_text(thing, "sku"),
        gtin=next(filter(None, gtins), None),
        brand=_text(thing, "brand") or _text(thing, "manufacturer"),
        url=facts.address(_first(thing, "url"), context),
        image=facts.address(_first(thing, "image", "contentUrl", "url"), context),
    )


def _variant(thing: Thing, group_name: str | None) -> str | None:
    traits = " / ".join(filter(None, (_text(thing, name) for name in _TRAITS)))
    name = (_text(thing, "name") or "").removeprefix(group_name or "").strip(" -–,/")
    return traits or name or None


def _things(value: object) -> list[Thing]:
    return [member for member in listed(value) if isinstance(member, dict)]


def _thing(value: object) -> Thing:
    return next(iter(_things(value)), {})


def _first(thing: Thing, name: str, *inner: str) -> Any:
    """A property's first value. Where that is a thing, the first of its `inner` properties."""
    values = thing.get(name, thing.get(name.capitalize(), thing.get(name.upper())))
    value = next(iter(listed(values)), None)
    if isinstance(value, dict):
        return next((v for key in inner for v in listed(value.get(key))), None)
    return value


def _text(thing: Thing, name: str) -> str | None:
    value = facts.text(_first(thing, name, "name"))
    return None if value and value.startswith(("http://", "https://")) else value

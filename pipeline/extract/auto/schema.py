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
from pipeline.parse.structured.ownership import own_items

_GTINS = ("gtin", "gtin13", "gtin12", "gtin14", "gtin8", "isbn", "ean")
_TRAITS = ("color", "size", "material", "pattern")
_NOT_TODAYS = ("list", "strikethrough", "msrp", "srp", "minimumadvertised", "invoice")
_NOT_THE_ITEMS = ("referenceQuantity", "validForMemberTier", "billingDuration")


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
    specification = next(filter(_is_todays, _things(offer.get("priceSpecification"))), {})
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


def _is_todays(specification: Thing) -> bool:
    kind = str(_first(specification, "priceType", "@id") or "").rpartition("/")[2].lower()
    quantity = _thing(specification.get("referenceQuantity"))
    each = quantity.get("unitCode") in (None, "C62", "H87") and "unitText" not in quantity
    others = [name for name in _NOT_THE_ITEMS[each:] if name in specification]
    shipping = specification.get("@type") == "DeliveryChargeSpecification"
    return not (kind.startswith(_NOT_TODAYS) or others or shipping)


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

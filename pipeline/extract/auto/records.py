"""Products from a shop's own JSON: the common platforms' shapes, and plain objects."""

from collections.abc import Iterator
from decimal import Decimal
from typing import Any

from msgspec.structs import replace

from pipeline.extract.auto import facts
from pipeline.extract.auto.facts import Facts, Product
from pipeline.extract.auto.region import Region
from pipeline.extract.auto.stock import read_availability
from pipeline.parse.structured.jmes import listed
from pipeline.parse.structured.json import Json
from pipeline.parse.structured.ownership import RECOMMENDATIONS

Fields = dict[str, Any]

# Keys in lower case without underscores, the most telling first.
_NAME = ("productname", "producttitle", "name", "title", "displayname", "itemname")
_PRICE = (
    "saleprice",
    "finalprice",
    "currentprice",
    "specialprice",
    "sellingprice",
    "displayprice",
    "price",
    "pricev2",
    "prices",
    "pricing",
    "productprice",
)
_AMOUNT = ("current", "sale", "final", "amount", "value", "price", "centamount")
_SKU = (
    *("sku", "productsku", "skucode", "articlenumber", "itemnumber", "productnumber"),
    *("productcode", "itemcode", "stylenumber", "partnumber", "reference"),
)
_ID = ("id", "productid", "itemid")
_CURRENCY = ("currency", "currencycode", "pricecurrency", "currencyiso")
_STOCK = ("availability", "available", "instock", "isinstock", "availableforsale", "stockstatus")
_IMAGE = ("featuredimage", "image", "imageurl", "images")
_VARIANT = ("publictitle", "title", "label", "name")
_SHOPIFY = frozenset({"option1", "public_title", "compare_at_price"})


def product_records(value: Json, own: bool = False) -> Iterator[Fields]:
    """The outermost objects that have a name and a price, or variants with prices.

    With `own`, not those under a key such as `relatedProducts`.
    """
    waiting = [value]
    while waiting:
        node = waiting.pop()
        if isinstance(node, list):
            waiting += reversed(node)
        elif isinstance(node, dict) and "@type" not in node:
            keyed = _keyed(node)
            if _variants(keyed) or (record_name(node) and _pick(keyed, _PRICE) is not None):
                yield node
            else:
                members = reversed(node.items())
                waiting += [v for k, v in members if not (own and RECOMMENDATIONS.search(k))]


def record_name(record: Fields) -> str | None:
    return facts.text(_pick(_keyed(record), _NAME))


def record_ids(record: Fields) -> set[str]:
    keyed = _keyed(record)
    return {code for key in (*_ID, *_SKU) if (code := facts.text(keyed.get(key)))}


def read_record(record: Fields, region: Region, whole_units: bool) -> Product:
    """`whole_units` says that a bare integer is not in cents, where the shape does not tell."""
    keyed = _keyed(record)
    shared = _facts(keyed, region, whole_units, cents=False)
    variants = _variants(keyed)
    shopify = any(not _SHOPIFY.isdisjoint(variant) for variant in variants)
    if variants and isinstance(handle := record.get("handle"), str):
        shared = shared.backed_by(Facts(url=facts.address(f"/products/{handle}", region.machine)))
    offers = [read_variant(variant, region, whole_units, shopify) for variant in variants]
    if offers:
        shared = replace(shared, price=None, availability=None)
    return Product(replace(shared, name=record_name(record)), tuple(offers or [shared]))


def read_variant(variant: Fields, region: Region, whole_units: bool, cents: bool = False) -> Facts:
    keyed = _keyed(variant)
    options = variant.get("attributes")
    chosen = options.values() if isinstance(options, dict) else ()
    label = " / ".join(filter(None, map(facts.text, chosen)))
    title = next((keyed[key] for key in _VARIANT if key in keyed), None)
    found = _facts(keyed, region, whole_units, cents)
    chosen_by = facts.text(_pick(keyed, ("variationid", "id")))
    return replace(found, variant=facts.text(title) or label or None, variant_id=chosen_by)


def _variants(keyed: Fields) -> list[Fields]:
    members = keyed.get("variants")
    if isinstance(members, dict):  # a GraphQL connection
        edges = (edge for edge in listed(members.get("edges")) if isinstance(edge, dict))
        members = members.get("nodes") or [edge.get("node") for edge in edges]
    members = members if isinstance(members, list) else []
    return [m for m in members if isinstance(m, dict) and _pick(_keyed(m), _PRICE) is not None]


def _facts(keyed: Fields, region: Region, whole_units: bool, cents: bool) -> Facts:
    context = region.machine
    # Out of a sale, the sale price is zero or left over from the last one.
    lapsed = keyed.get("onsale") is False or keyed.get("saleprice") in ("0", "0.0", "0.00")
    raw = _pick(keyed, _PRICE[lapsed:])
    terms = _keyed(raw) if isinstance(raw, dict) else {}
    gtin = _pick(keyed, ("gtin", "gtin13", "ean", "ean13", "upc", "barcode"))
    return Facts(
        sku=facts.text(_pick(keyed, _SKU)),
        gtin=facts.typed("gtin", gtin, context),
        brand=facts.text(_inner(_pick(keyed, ("brand", "brandname", "vendor")), ("name",))),
        price=_price(raw, region, whole_units, cents),
        currency=region.currency(_pick(terms, _CURRENCY) or _pick(keyed, _CURRENCY)),
        availability=read_availability(_pick(keyed, _STOCK)),
        url=facts.address(_pick(keyed, ("permalink", "producturl", "url")), context),
        image=facts.address(_inner(_pick(keyed, _IMAGE), ("src", "url")), context),
    )


def _price(raw: Json, region: Region, whole_units: bool, cents: bool) -> Decimal | None:
    places = 2 if cents and isinstance(raw, int) else None
    while isinstance(raw, dict):
        terms = _keyed(raw)
        stated = terms.get("currencyminorunit", terms.get("fractiondigits"))  # 0 for the yen
        places = stated if stated in (0, 1, 2, 3) else 2 if "centamount" in terms else places
        raw = _pick(terms, _AMOUNT)
    amount = facts.price(raw, region.machine)
    if amount and places is not None:
        return facts.price(amount.scaleb(-places), region.machine)
    return amount if whole_units or not str(raw).isdigit() else None


def _keyed(record: Fields) -> Fields:
    """Tag managers wrap each value in a list, which on a product's page has one member."""
    return {
        key.lower().replace("_", ""): value[0] if _is_wrapped(value) else value
        for key, value in record.items()
    }


def _is_wrapped(value: Json) -> bool:
    return isinstance(value, list) and len(value) == 1 and isinstance(value[0], str)


def _pick(keyed: Fields, keys: tuple[str, ...]) -> Json:
    present = (keyed[key] for key in keys if key in keyed)
    return next((value for value in present if value or value is False), None)


def _inner(value: Json, keys: tuple[str, ...]) -> Json:
    value = value[0] if isinstance(value, list) else value
    return _pick(value, keys) if isinstance(value, dict) else value

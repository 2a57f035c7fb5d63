"""The page's own product in the JSON that its scripts and attributes carry."""

import re
from collections.abc import Iterator
from contextlib import suppress
from urllib.parse import unquote, urlsplit

from pipeline.extract.auto import facts
from pipeline.extract.auto.facts import Facts, Product
from pipeline.extract.auto.identifiers import address_ids
from pipeline.extract.auto.records import (
    Fields,
    product_records,
    read_record,
    read_variant,
    record_ids,
    record_name,
)
from pipeline.extract.auto.region import Region
from pipeline.extract.auto.scene import Scene
from pipeline.model.errors import PageError
from pipeline.parse.document import Document
from pipeline.parse.structured.jmes import listed
from pipeline.parse.structured.json import Json, embedded_json

MAX_SCRIPT_CHARS = 2_000_000  # for all of a page's scripts together

_PRICE_KEY = re.compile(r"""[pP]ric(?:es?|ing)\\?["']?\s*:""")
_ACTIVE_CURRENCY = re.compile(r"""currency\s*=\s*\{\s*"active"\s*:\s*"([A-Z]{3})\"""")


def embedded_product(document: Document, scene: Scene, names: list[str], region: Region) -> Product:
    """The fullest record that bears one of the page's `names`, completed by the others that do."""
    slug = unquote(urlsplit(document.url).path).rstrip("/").rpartition("/")[2]
    ids = set(address_ids(document.url))
    found = [
        read_record(record, region, whole_units=False)
        for value in _values(scene)
        for record in product_records(value, own=True)
        if _is_own(record, names, slug) or _is_addressed(record, names, ids)
    ]
    found += _variation_forms(scene, region)
    if not found:
        return Product()
    fullest = max(found, key=_fullness)
    scripts = (script.text or "" for script in document.root.iter("script"))
    active = next(filter(None, map(_ACTIVE_CURRENCY.search, scripts)), None)
    currency = Facts(currency=region.currency(active[1]) if active else None)
    return Product(
        fullest.shared.backed_by(*(one.shared for one in found), currency), fullest.offers
    )


def _fullness(product: Product) -> tuple[int, int]:
    offers = product.offers
    return sum(bool(o.price) for o in offers), sum(bool(o.availability) for o in offers)


def _values(scene: Scene) -> Iterator[Json]:
    budget = MAX_SCRIPT_CHARS
    for element, box in scene.layout.boxes.items():
        if box.tag == "script":
            texts = [] if "ld+json" in element.get("type", "") else [element.text or ""]
        else:
            texts = [] if box.foreign else [v for v in map(str, element.values()) if v[:2] == '{"']
        for text in texts:
            if len(text) <= budget and _PRICE_KEY.search(text):
                budget -= len(text)
                yield from _parsed(text)


def _parsed(text: str) -> list[Json]:
    with suppress(PageError):
        return embedded_json(text)
    return []


def _is_own(record: Fields, names: list[str], slug: str) -> bool:
    if slug and record.get("handle") == slug:
        return True
    name = record_name(record)
    if name is None and isinstance(first := next(iter(listed(record.get("variants"))), None), dict):
        # Analytics data names only the variants: "Mug - Large".
        title = first.get("public_title")
        name = (record_name(first) or "").removesuffix(f" - {title}")
    return bool(name) and facts.words(name) in map(facts.words, names)


def _is_addressed(record: Fields, names: list[str], ids: set[str]) -> bool:
    """A record with an id from the page's address need not have the very same name."""
    if ids.isdisjoint(record_ids(record)):
        return False
    return any(facts.overlap(record_name(record), name) >= facts.AKIN_NAME for name in names)


def _variation_forms(scene: Scene, region: Region) -> Iterator[Product]:
    """WooCommerce lists a product's variations in an attribute of its form."""
    for element, box in scene.layout.boxes.items():
        if box.tag == "form" and not box.foreign:
            for value in _parsed(element.get("data-product_variations", "")):
                members = (member for member in value if isinstance(member, dict))
                yield Product(offers=tuple(read_variant(m, region, True) for m in members))

"""From a document to rows: one a product, or one a variant."""

from collections import Counter
from typing import Literal
from urllib.parse import quote

from msgspec.structs import asdict, replace

from pipeline.extract.auto.facts import Facts, Product
from pipeline.extract.auto.page import lead_offer, read_page
from pipeline.extract.auto.records import product_records, read_record
from pipeline.extract.auto.region import Region
from pipeline.extract.auto.schema import by_name, product_items, read_items
from pipeline.model.row import Data
from pipeline.model.spec import AUTO_COLUMNS
from pipeline.parse.document import Document
from pipeline.parse.values import Context


def read_products(
    document: Document, kind: Literal["product", "offers"], context: Context
) -> list[Data]:
    """The rows of `extract.auto`. A page that shows no product has none."""
    products = _products(document, Region(document, context))
    names = [column.name for column in AUTO_COLUMNS]
    if kind == "offers":
        rows = [row for product in products for row in _variant_rows(product)]
        names.append("variant")
    else:
        rows = [product.shared for product in products]
    return [{name: values[name] for name in names} for values in map(asdict, rows)]


def _products(document: Document, region: Region) -> list[Product]:
    if document.kind == "html":
        product = read_page(document, region)
        return [product] if product else []
    if document.kind != "json":
        return []
    groups = by_name([item for items in product_items(document) for item in items])
    found = [read_items(items, region) for items in groups.values()]
    found = found or [read_record(one, region, True) for one in product_records(document.root)]
    return [_addressed(product, document.url, alone=len(found) == 1) for product in found]


def _addressed(product: Product, url: str, alone: bool) -> Product:
    """Products of one JSON document that have no address of their own differ in the fragment."""
    row = lead_offer(product, None, url)
    fallback = url if alone else f"{url}#{quote(row.sku or row.name or '')}"
    return Product(replace(row, url=product.shared.url or fallback), product.offers)


def _variant_rows(product: Product) -> list[Facts]:
    row, offers = product.shared, product.offers
    if len(offers) < 2:
        label = offers[0].variant if offers else None
        return [replace(row, variant=None if label == row.name else label)]
    # A code, a price or a stock level of the product's is that of only one of its variants.
    common = Facts(brand=row.brand, currency=row.currency, image=row.image)
    return [
        replace(offer.backed_by(common), name=row.name, url=offer.url or row.url, variant=label)
        for offer, label in zip(offers, _labels(offers), strict=True)
    ]


def _labels(offers: tuple[Facts, ...]) -> list[str]:
    """What tells the variants apart, never their price: a key must outlive a price change."""
    for name in ("variant", "sku", "gtin", "url"):
        labels = [getattr(offer, name) for offer in offers]
        if all(labels) and len(set(labels)) == len(labels):
            return labels
    seen: Counter[str] = Counter()
    numbered = []
    for label in (offer.variant or offer.sku or "offer" for offer in offers):
        seen[label] += 1
        numbered.append(label if seen[label] == 1 else f"{label} {seen[label]}")
    return numbered

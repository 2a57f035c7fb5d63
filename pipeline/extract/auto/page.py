"""One product from all that a page says: which source is believed about what."""

from decimal import Decimal
from urllib.parse import parse_qs, urlsplit

from msgspec.structs import replace

from pipeline.extract.auto import labels
from pipeline.extract.auto.choices import shown_variants
from pipeline.extract.auto.embedded import embedded_product
from pipeline.extract.auto.facts import Facts, Product
from pipeline.extract.auto.head import Head
from pipeline.extract.auto.prices import CLEAR, CONVINCING, Shown, choose_price
from pipeline.extract.auto.region import Region
from pipeline.extract.auto.scene import Scene
from pipeline.extract.auto.schema import other_code, product_items, read_items
from pipeline.extract.auto.stock import UNAVAILABLE, can_be_bought, shown_availability
from pipeline.extract.auto.strays import stray_facts
from pipeline.extract.auto.subject import own_address, subject_items
from pipeline.extract.auto.tags import find_tags
from pipeline.parse.document import Document


def read_page(document: Document, region: Region) -> Product | None:
    """`shared` is the page's one row, and `offers` its variants. None if it shows no product."""
    head = Head(document)
    scene = Scene(document, head.titles)
    titles = [title for title in (scene.name, *head.titles) if title]
    syntaxes = [subject_items(items, scene, titles, document) for items in product_items(document)]
    described = [read_items(items, region) for items in syntaxes if items]
    names = titles + [product.shared.name or "" for product in described]
    meta = head.facts(region)
    lesser = [embedded_product(document, scene, names, region), Product(meta, (meta,))]
    sources = described + lesser

    claimed = {offer.price for source in sources for offer in source.offers if offer.price}
    visible = _visible(scene, region, document.url)
    sold_out = visible.availability in UNAVAILABLE and not can_be_bought(scene)
    shown = choose_price(scene, find_tags(scene, region), claimed, sold_out)
    if shown.tag:
        visible = replace(visible, price=shown.tag.amount, currency=shown.tag.currency)
    likely = labels.likely_sku(scene, document.url)
    signs = (head.says_product, scene.button, visible.sku or visible.gtin, visible.availability)
    if not (
        described or claimed or (titles and _looks_like_product(signs, likely, shown, visible))
    ):
        return None

    leads = [lead_offer(source, visible.price, document.url) for source in sources]
    stated_sku = next((p.shared.sku for p in described if p.shared.sku), None)
    if visible.sku and (
        _is_internal(stated_sku, visible.sku, scene) if stated_sku else _varies(described)
    ):
        stated_sku = visible.sku
    row = Facts(sku=stated_sku)
    row = row.backed_by(*leads[: len(described)], Facts(name=scene.name, sku=visible.sku))
    row = row.backed_by(*leads[len(described) :], visible, stray_facts(scene, region))
    offers = max((source.offers for source in sources), key=_detail)
    stated, row = row, _todays(row, visible, shown, sold_out)
    if row.price != stated.price:
        offers = _repriced(offers, stated.price, row)
    codes = (other_code(items) for items in syntaxes if items)
    row = replace(
        row,
        sku=row.sku or next(filter(None, codes), None) or likely,
        url=own_address(document.url, [source.shared.url for source in sources]),
    )
    return Product(
        row, offers if len(offers) > 1 else shown_variants(scene, region, row.price) or offers
    )


def _detail(offers: tuple[Facts, ...]) -> tuple[int, ...]:
    if len(offers) < 2:
        return (len(offers),)
    return len(offers), sum(bool(o.price) for o in offers), sum(bool(o.variant) for o in offers)


def _is_internal(stated: str, shown: str, scene: Scene) -> bool:
    """Structured data often has a database's id for a SKU, while buyers are shown another."""
    return shown not in stated and not any(stated in run.text for run in scene.own_runs)


def _repriced(offers: tuple[Facts, ...], stale: Decimal | None, row: Facts) -> tuple[Facts, ...]:
    """Where the page overruled one stated price, those of the other variants are in doubt too."""
    if any(offer.price == row.price for offer in offers) and row.price:
        return offers
    if row.price and stale == 100 * row.price:
        return tuple(replace(o, price=o.price and o.price / 100) for o in offers)
    return tuple(
        replace(offer, price=row.price if offer.price == stale else None, currency=row.currency)
        for offer in offers
    )


def _varies(products: list[Product]) -> bool:
    return any(len(product.offers) > 1 for product in products)


def _visible(scene: Scene, region: Region, url: str) -> Facts:
    return Facts(
        sku=labels.shown_sku(scene, url),
        gtin=labels.shown_gtin(scene),
        brand=labels.shown_brand(scene),
        availability=shown_availability(scene),
        image=labels.shown_image(scene, region.machine),
    )


def _looks_like_product(
    signs: tuple[object, ...], code: str | None, shown: Shown, visible: Facts
) -> bool:
    count = sum(map(bool, signs))
    if shown.tag:
        return count > 0 or shown.score >= (CLEAR / 2 if code else CLEAR)
    return count > 1 or visible.availability in UNAVAILABLE


def lead_offer(product: Product, shown: Decimal | None, url: str) -> Facts:
    """The product as the offer that the page opens on describes it."""
    offers = product.offers
    if not offers:
        return product.shared
    query = parse_qs(urlsplit(url).query).items()

    def rank(offer: Facts) -> tuple[bool, ...]:
        asked = parse_qs(urlsplit(offer.url or "").query).items()
        return (
            offer.price is not None,
            (bool(asked) and all(pair in query for pair in asked))
            or any(offer.variant_id in values for _, values in query),
            offer.price == shown,
            offer.availability not in UNAVAILABLE,
        )

    lead = max(offers, key=rank)
    for_sale = (o.availability for o in offers if o.availability not in UNAVAILABLE)
    terms = Facts(
        price=lead.price,
        currency=lead.currency,
        availability=next(filter(None, for_sale), lead.availability),
    )
    return terms.backed_by(product.shared, lead)


def _is_stale(row: Facts, visible: Facts, shown: Shown) -> bool:
    """A shown price that is far below the stated one is more often an extra than a price cut."""
    if row.price is None or visible.price is None or row.price in shown.former:
        return True
    converted = visible.currency not in (None, row.currency)
    in_cents = row.price == 100 * visible.price
    return shown.score >= CONVINCING and (converted or in_cents or row.price < 2 * visible.price)


def _todays(row: Facts, visible: Facts, shown: Shown, sold_out: bool) -> Facts:
    """Structured data gives way where the page plainly tells its readers otherwise."""
    missed_sell_out = sold_out and row.availability not in UNAVAILABLE
    if missed_sell_out:
        row = replace(row, availability=visible.availability)
    if visible.price is None:
        return replace(row, price=None) if missed_sell_out or row.price in shown.former else row
    if row.price != visible.price and _is_stale(row, visible, shown):
        # A code in the data knows better than a `$` on the page, but not than a `€`.
        currency = row.currency if visible.currency in (None, "USD") else visible.currency
        return replace(row, price=visible.price, currency=currency)
    return row

"""One product from all that a page says: which source is believed about what."""

from decimal import Decimal
from urllib.parse import parse_qs, urlsplit

from msgspec.structs import replace

from pipeline.extract.auto import labels, markup
from pipeline.extract.auto.choices import shown_variants
from pipeline.extract.auto.embedded import embedded_product
from pipeline.extract.auto.facts import Facts, Product
from pipeline.extract.auto.head import Head
from pipeline.extract.auto.prices import CLEAR, ShownPrice, choose_price
from pipeline.extract.auto.region import Region
from pipeline.extract.auto.scene import Scene
from pipeline.extract.auto.schema import other_code, product_items, read_items
from pipeline.extract.auto.staleness import brought_up_to_date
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
    # A plain "Purchase" link is one sign, as the availability that it implies, and not two.
    button = scene.button and (scene.button.tag != "a" or markup.BUY.search(scene.button.names))
    signs = (head.says_product, button, visible.sku or visible.gtin, visible.availability)
    is_product = titles and _looks_like_product(signs, likely, shown, visible)
    if not (described or claimed or is_product):
        return None

    leads = [lead_offer(source, visible.price, document.url) for source in sources]
    row = Facts(sku=_foremost_sku(described, visible.sku, scene))
    row = row.backed_by(*leads[: len(described)], Facts(name=scene.name, sku=visible.sku))
    row = row.backed_by(*leads[len(described) :], visible, stray_facts(scene, region))
    codes = (other_code(items) for items in syntaxes if items)
    row = replace(
        row,
        sku=row.sku or next(filter(None, codes), None) or likely,
        url=own_address(document.url, [source.shared.url for source in sources]),
    )
    stated = Product(row, max((source.offers for source in sources), key=_detail))
    product = brought_up_to_date(stated, visible, shown, sold_out)
    if len(product.offers) < 2 and (listed := shown_variants(scene, region, product.shared.price)):
        return replace(product, offers=listed)
    return product


def _foremost_sku(described: list[Product], shown: str | None, scene: Scene) -> str | None:
    """Structured data often gives a database's id as the SKU, while buyers are shown another."""
    stated = next((product.shared.sku for product in described if product.shared.sku), None)
    if stated is None:
        return shown if any(len(product.offers) > 1 for product in described) else None
    if shown is None or shown in stated or any(stated in run.text for run in scene.own_runs):
        return stated
    return shown


def _detail(offers: tuple[Facts, ...]) -> tuple[int, ...]:
    if len(offers) < 2:
        return (len(offers),)
    return len(offers), sum(bool(o.price) for o in offers), sum(bool(o.variant) for o in offers)


def _visible(scene: Scene, region: Region, url: str) -> Facts:
    return Facts(
        sku=labels.shown_sku(scene, url),
        gtin=labels.shown_gtin(scene),
        brand=labels.shown_brand(scene),
        availability=shown_availability(scene),
        image=labels.shown_image(scene, region.machine),
    )


def _looks_like_product(
    signs: tuple[object, ...], code: str | None, shown: ShownPrice, visible: Facts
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

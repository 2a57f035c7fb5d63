"""One product from all that a page says: which source is believed about what."""

from decimal import Decimal
from urllib.parse import parse_qs, urlsplit

from msgspec.structs import replace

from pipeline.extract.auto import facts, labels
from pipeline.extract.auto.embedded import embedded_product
from pipeline.extract.auto.facts import Facts, Product
from pipeline.extract.auto.head import Head
from pipeline.extract.auto.prices import CONVINCING, Shown, choose_price
from pipeline.extract.auto.region import Region
from pipeline.extract.auto.scene import Scene
from pipeline.extract.auto.schema import item_name, other_code, product_items, read_items
from pipeline.extract.auto.stock import UNAVAILABLE, can_be_bought, shown_availability
from pipeline.extract.auto.tags import find_tags
from pipeline.parse.document import Document
from pipeline.parse.items import Item
from pipeline.parse.urls import identity


def read_page(document: Document, region: Region) -> Product | None:
    """`shared` is the page's one row, and `offers` its variants. None if it shows no product."""
    head = Head(document)
    syntaxes = product_items(document)
    stated = [name for items in syntaxes if len(items) == 1 and (name := item_name(items[0]))]
    scene = Scene(document, head.titles or stated)
    syntaxes = [own for items in syntaxes if (own := _own(items, scene, head, document))]
    names = [name for name in (scene.name, *head.titles, *map(_name, syntaxes)) if name]
    described = [read_items(items, region) for items in syntaxes]
    embedded = embedded_product(document, scene, names, region)
    meta = head.facts(region)

    sources = [*described, embedded, Product(meta, (Facts(price=meta.price),))]
    claimed = {offer.price for source in sources for offer in source.offers if offer.price}
    shown = choose_price(scene, find_tags(scene.layout, region), claimed)
    visible = _visible(scene, shown, region)
    if not (described or claimed or _looks_like_product(scene, head, shown, visible)):
        return None

    leads = [lead_offer(source, visible.price, document.url) for source in sources]
    declared = Facts().backed_by(*leads[: len(described)])
    heading = Facts(name=scene.name, sku=visible.sku)
    row = declared.backed_by(heading, *leads[len(described) :], visible)
    row = _todays(row, visible, shown, scene)
    if not row.sku:
        codes = (other_code(items) for items in syntaxes)
        row = replace(
            row, sku=next(filter(None, codes), None) or labels.likely_sku(scene, document.url)
        )
    addresses = [source.shared.url for source in sources]
    row = replace(row, url=_address(document.url, addresses), variant=None)
    offers = max((source.offers for source in sources), key=len)
    return Product(row, offers)


def _name(items: list[Item]) -> str | None:
    return item_name(items[0])


def _own(items: list[Item], scene: Scene, head: Head, document: Document) -> list[Item]:
    """The items of the one product that the page is about: none on a page that lists several."""
    boxes = scene.layout.boxes
    titles = [title for title in (scene.name, *head.titles) if title]
    groups: dict[object, list[Item]] = {}
    for item in items:
        box = None if item.element is None else boxes.get(item.element)
        listed = any("ListItem" in i.types or "ItemList" in i.types for i in item.lineage)
        if not (listed or (box and box.foreign)):
            groups.setdefault(item_name(item), []).append(item)
    kept = [group for group in groups.values() if _fits(group[0], titles, document, len(groups))]
    if len(kept) > 1:
        exact = [group for group in kept if facts.words(_name(group)) == facts.words(scene.name)]
        variants = all(facts.words(scene.name) <= facts.words(_name(group)) for group in kept)
        kept = exact or (kept if variants and scene.button else [])
    return [item for group in kept for item in group]


def _fits(item: Item, titles: list[str], document: Document, rivals: int) -> bool:
    name = item_name(item)
    likeness = max((facts.overlap(name, title) for title in titles), default=1.0)
    if likeness >= 0.8 or rivals > 1:
        return likeness >= 0.8
    url = item.data.get("url")
    if isinstance(url, str) and (target := document.resolve(url)):
        here = urlsplit(target).path.rstrip("/") == urlsplit(document.url).path.rstrip("/")
        return here or likeness > 0.5
    return not name or likeness > 0 or len(titles) < 2


def _visible(scene: Scene, shown: Shown, region: Region) -> Facts:
    return Facts(
        sku=labels.shown_sku(scene),
        gtin=labels.shown_gtin(scene),
        brand=labels.shown_brand(scene),
        price=shown.tag.amount if shown.tag else None,
        currency=shown.tag.currency if shown.tag else None,
        availability=shown_availability(scene),
        image=labels.shown_image(scene, region.machine),
    )


def _looks_like_product(scene: Scene, head: Head, shown: Shown, visible: Facts) -> bool:
    if not (scene.name or head.titles):
        return False
    signs = (head.says_product, scene.button, visible.sku or visible.gtin, visible.availability)
    count = sum(map(bool, signs))
    sold_out = visible.availability in UNAVAILABLE
    return (
        count >= 2 or sold_out or (shown.tag is not None and (count or shown.score >= CONVINCING))
    )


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
            bool(asked) and all(pair in query for pair in asked),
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


def _todays(row: Facts, visible: Facts, shown: Shown, scene: Scene) -> Facts:
    """Structured data gives way where the page plainly tells its readers otherwise."""
    if visible.price and row.price != visible.price and _is_stale(row.price, shown):
        row = replace(row, price=visible.price, currency=_currency(row, visible))
    elif row.price in shown.former and row.price not in shown.live:
        row = replace(row, price=None)
    if visible.availability in UNAVAILABLE and not can_be_bought(scene):
        stated = row.availability if row.availability in UNAVAILABLE else None
        row = replace(row, availability=stated or visible.availability)
    return row


def _is_stale(price: Decimal | None, shown: Shown) -> bool:
    return price is None or price in shown.former or shown.score >= CONVINCING


def _currency(row: Facts, visible: Facts) -> str | None:
    """A code in the data knows better than a `$` on the page, but not than a `€`."""
    return (
        row.currency or visible.currency if visible.currency in (None, "USD") else visible.currency
    )


def _address(url: str, declared: list[str | None]) -> str:
    """The address that the page declares, unless other products' pages may declare it too."""
    own = urlsplit(identity(url))
    for candidate in filter(None, declared):
        parts = urlsplit(identity(candidate))
        path = parts.path.rstrip("/")
        above = own.path.rstrip("/").startswith(f"{path}/") or not (path or parts.query)
        if not above and not (
            own.query and path == own.path.rstrip("/") and parts.query != own.query
        ):
            return candidate.partition("#")[0]
    return url

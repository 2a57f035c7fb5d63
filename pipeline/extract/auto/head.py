"""What a page's title, meta tags and RDFa properties say."""

from lxml import etree

from pipeline.extract.auto import facts
from pipeline.extract.auto.facts import Facts
from pipeline.extract.auto.region import Region
from pipeline.extract.auto.stock import read_availability
from pipeline.parse.document import Document
from pipeline.parse.markup.text import text_of
from pipeline.parse.structured.microdata import short_name

_RDFA_PRODUCTS = etree.XPath("//*[contains(@typeof, 'Product')]")
_CANONICAL = etree.XPath("//link[@rel='canonical']/@href")


class Head:
    def __init__(self, document: Document) -> None:
        self._tags: dict[str, str] = {}
        for meta in document.root.iter("meta"):
            name = (meta.get("property") or meta.get("name") or "").lower()
            if content := meta.get("content", "").strip():
                self._tags.setdefault(name.removeprefix("og:").removeprefix("product:"), content)
        self._tags |= _rdfa(document)
        title = next(document.root.iter("title"), None)
        written = (self._tags.get("title"), None if title is None else text_of(title))
        self.titles = [title for title in map(facts.text, written) if title]
        self.canonical = next(map(str, _CANONICAL(document.root)), None)
        self.says_product = "product" in self._tags.get("type", "").lower().split(".")[:1] and (
            "group" not in self._tags["type"]
        )

    def facts(self, region: Region) -> Facts:
        context = region.machine
        amount = self._get("rdfa:price", "sale_price:amount", "price:amount")
        card = self._card_price()
        currency = self._get("rdfa:pricecurrency", "price:currency", "sale_price:currency")
        gtin = self._get("rdfa:gtin13", "rdfa:gtin", "gtin", "ean", "upc", "isbn")
        return Facts(
            name=facts.text(self._get("rdfa:name", "title")),
            sku=facts.text(self._get("rdfa:sku", "sku", "retailer_item_id", "retailer_part_no")),
            gtin=facts.typed("gtin", gtin, context),
            brand=facts.text(self._get("rdfa:brand", "brand")),
            price=facts.price(amount, context) or (region.price(card) if card else None),
            currency=region.currency(currency or card),
            availability=read_availability(self._get("rdfa:availability", "availability")),
            url=facts.address(self.canonical or self._get("url"), context),
            image=facts.address(self._get("rdfa:image", "image", "twitter:image"), context),
        )

    def _card_price(self) -> str | None:
        """A Twitter card has two free fields, each with a label."""
        labelled = (n for n in "12" if self._tags.get(f"twitter:label{n}", "").lower() == "price")
        return self._get(*(f"twitter:data{n}" for n in labelled))

    def _get(self, *names: str) -> str | None:
        return next((self._tags[name] for name in names if name in self._tags), None)


def _rdfa(document: Document) -> dict[str, str]:
    """The properties of the page's RDFa product and its offer, unless there are several."""
    products = _RDFA_PRODUCTS(document.root)
    if len(products) != 1:
        return {}
    found = {"type": "product"}
    for element in products[0].iterfind(".//*[@property]"):
        owner = next(outer for outer in element.iterancestors() if outer.get("typeof"))
        if owner is products[0] or "Offer" in owner.get("typeof"):
            written = map(element.get, ("content", "href", "resource", "src"))
            value = next(filter(None, written), None) or text_of(element)
            found.setdefault(f"rdfa:{short_name(element.get('property')).lower()}", value)
    return found

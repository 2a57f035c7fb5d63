"""What shops' markup says of itself: the words in class names, ids and test hooks."""

import re
from functools import lru_cache

from pipeline.parse.markup.text import Element
from pipeline.parse.values.price_labels import CLASS_STATE, PRICE_WORD

_NAMING = (
    "class",
    "id",
    "itemprop",
    "data-testid",
    "data-test",
    "data-test-id",
    "data-qa",
    "data-hook",
    "data-price-type",
)
_NAMES_CHARS = 400  # what follows is utility classes
_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|[\W_]+")
# A state or a category ("product_cat-accessories") does not name the element.
_STATE = re.compile(rf"{CLASS_STATE.pattern}|^product_(?:cat|tag)-")


def _names(table: str) -> re.Pattern[str]:
    return re.compile(rf"\b(?:{'|'.join(table.split())})\b".replace("_", " ?"))


PRICE = PRICE_WORD
AMOUNT = _names("amount money cost currency")
CURRENT = _names(
    r"""(?:current|final|special|sales?|now|new|our|actual|offer|promo|main|selling|reduced
    discounted)(?:price)? price_?(?:now|new|sale|final) ins neu nuevo por aktuell\w*"""
)
NOT_A_PRICE = _names(
    r"""sav(?:e|ed|ings?) yousave shipping delivery freight postage versand\w* instal+ments?
    financ\w* credit monthly parcel\w* cuotas? klarna afterpay affirm unit_price price_unit
    per_unit ppu grundpreis loyalty points bonus coupon voucher deposit eco_?(?:tax|part)\w*
    warranty subtotal discount_(?:amount|value) tiers? add_?ons?"""
)
CONDITIONAL = _names(r"members?(?:hip)? club autoship subscri\w+ wholesale trade_in")
EXCLUDING_TAX = _names(r"ex(?:cl?|cluding)?_(?:vat|tax) without_(?:vat|tax) net netto ht")
CENTS = _names(r"cents? decimals? fraction\w* penny pence minor sup centavos")

HIDDEN = re.compile(
    r"(?<!\S)(?:(?:is-|uk?-|ng-|js-|tw-)?hid(?:den|e)|d(?:isplay)?[-_]?none|invisible)(?!\S)"
)
SHOWN_WHEN_WIDE = re.compile(r"\b(?:d-(?:sm|md|lg|xl)-|(?:sm|md|lg|xl):)(?:block|flex|inline|grid)")
FURNITURE = _names(
    r"""mini_?(?:cart|basket|bag) (?:header|top|side|shopping|dropdown|drawer)_(?:cart|basket)
    (?:cart|basket)_(?:drawer|total|summary|preview|dropdown|count|items?|widget|block) blockcart
    (?:site|main|page|global)_(?:header|footer|nav|menu) navbar mega_?menu breadcrumbs? cookies?
    newsletter announcement top_?bar modal popup filters facets?"""
)
NEIGHBOURS = _names(
    r"""related\w* recommend\w* recs reco similar\w* up_?sells? cross_?sell\w* xsell suggest\w*
    also_(?:like|bought|viewed|purchased) recently_\w+ last_(?:seen|viewed) viewed accessories
    best_?sellers? bought_together complementary (?:other|more|featured)_products"""
)
CARD = _names(r"card tile teaser thumb\w* miniature pod slide product_(?:item|box|list)")

TITLE = _names(
    r"(?:product|prod|item|pdp|article|goods|detail)s?_(?:name|title|heading) page_heading"
)
CAPTION = _names(r"title heading headline")
LOGO = _names(r"logo site_(?:title|name)")
BUY = _names(r"add_?(?:to|2)_?(?:cart|bag|basket) (?:cart|basket)_add add_cart buy_(?:now|button)")
BUTTON = _names(r"btn button")
CHOICE = _names(r"swatch\w* sizes? colou?rs? options? variants?")
STOCK = re.compile(r"stock|availab|dispon|sold ?out|verfueg|sklad|lager")
DORMANT = re.compile(r"out ?of|sold ?out|unavail|badge|error|notif|alert|template")
SKU = _names(r"sku (?:product|item|article|art)_(?:id|code|number|no|nr|ref|reference|identifier)")
BRAND = _names("brand manufacturer vendor")
GALLERY = _names(r"gallery zoom carousel (?:product|main|primary)_(?:image|img|photo|media)s?")


def names_of(element: Element) -> str:
    """The words that an element is named by, in lower case: `oldPrice` is "old price"."""
    tag = str(element.tag)
    written = " ".join([value for key, value in element.items() if key in _NAMING])
    return _split(f"{written} {tag}" if "-" in tag else written)


@lru_cache(maxsize=8192)
def _split(written: str) -> str:
    kept = [name for name in written[:_NAMES_CHARS].split() if not _STATE.search(name)]
    return " | ".join(_BREAK.sub(" ", name).lower().strip() for name in kept)

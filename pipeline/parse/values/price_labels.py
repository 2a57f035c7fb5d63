"""What a page calls an amount that is not today's price: in its text, and in its markup's names."""

import re
from functools import lru_cache

STRUCK_TAGS = ("del", "s", "strike")
PRICE_WORD = re.compile(
    r"pric(?:e|ing)|preis|prix|preci?o\b|prezzo|prijs|\bpris\b|\bcena|цена|fiyat|\bprc"
)

_LABEL_CHARS = 60  # the longest label, and the words that may part it from its amount


def phrases(table: str, before: str = "", after: str = "") -> re.Pattern[str]:
    """Alternatives, parted by commas or lines. One in an alphabet must start at a word's start."""
    entries = [entry.strip() for entry in re.split(r",(?!\d)|\n", table) if entry.strip()]
    spaced = "|".join(entry for entry in entries if entry[0].isalpha() and entry[0] < "\u0e00")
    others = "|".join(entry for entry in entries if not entry[0].isalpha() or entry[0] >= "\u0e00")
    spaced, others = spaced or "(?!)", others or "(?!)"
    return re.compile(rf"{before}(?:(?<![^\W\d])(?:{spaced})|{others}){after}")


# Before an amount: it is what the product cost once, or costs elsewhere.
_FORMER = phrases(
    r"""
    was\b, rrp, msrp, srp\b, m\.?r\.?p, list(?: price|e?n?preis), (?:old|original|previous) price
    retail(?: price)?, compare(?:d)? (?:at|to), originally, before, lowest, valued? at, worth, uvp
    statt, vorher, bisher, ursprünglich, alter preis, niedrigster, avant, au lieu de, ancien prix
    prix (?:conseillé|initial|barré|public), antes, anterior, pvpr, prima, anziché, listino
    consigliato, adviesprijs, najniższa, katalogowa, p[uůô]vodn, b[eě][zž]n[aá] cena, doporučená
    stara cena, eredeti, pre[tț] vechi, prp\b, eski fiyat, ord\. ?pris, tidigare, før\b, førpris
    vejl, veil\., ovh\b, старая цена, стара ц[іе]на, было, αρχική, بدلا من, giá (?:gốc|niêm yết)
    定価, 参考価格, 希望小売価格, 原价, 原價, 市场价, 정가, 소비자가
    """,
    after=r"(?P<gap>[^\d]{0,25})$",
)

# Before an amount: it is the price, unless a special one is shown too.
_REGULAR = phrases(
    r"""
    reg(?:ular|ulär\w*|ularna)?\b, normal, standard, habituel, обычная, звичайна, ราคาปกติ, 通常価格
    """,
    after=r"[^\d]{0,12}$",
)

# Tables for `phrases`. They stand before their amount, but for SAVED.
SAVINGS = r"""
    sav(?:e|ing), discount, rebate, spar(?:en|e|a|ar)?\b, ersparnis, rabat, [eé]conomi[sz], ahorr
    descuento, desconto, poup, risparmi, sconto, bespaar, korting, oszczędz, ušet[rř], ušted, sleva
    zľava, prihran, megtakar, sutaup, ietaup, sääst, спест, эконом, економ, скидк, знижк, выгода
    κερδίζ, وفر, tiết kiệm, hemat, ประหยัด, 节省
"""
SAVED = r"""
    off\b, discount, cashback, gespart, rabatt, de (?:réduction|remise|descuento|desconto)
    di sconto, korting, 引き
"""
DELIVERY = r"""
    shipping, delivery, postage, franco\b, versand, lieferung, livraison, env[ií]o, frete, portes
    spedizione, verzend, dostaw, wysyłk, doprav, doruč, poštovn, poštnin, dostav, szállítás, livrare
    transport, kargo, frakt, fragt, toimitus, доставк, μεταφορικ, شحن, توصيل, משלוח, vận chuyển
    ongkir, ค่าส่ง, 送料, 运费, 運費, 배송비
"""
MINIMUM_ORDER = r"orders\b, min\w* order, spend, bestellwert"

WITH_DISCOUNT = phrases(
    r"(?:with|after|mit|con|com|met|со|зі) (?:discount|rabat|desc|scont|kort|ск|зн)\w*",
    after=r"[ :!]*$",
)
_SAVING_BEFORE = phrases(SAVINGS, after=r"\w*(?: (?:of|up to|sie|je|de))?[ :-]*$")
# In "$22 Discount: $5" the word is the second amount's, and "off-white" is a colour.
_SAVING_AFTER = phrases(SAVED, before="^ ?", after=r"(?![\w-]| ?:| price)")
_THRESHOLD = re.compile(
    rf"{phrases(DELIVERY).pattern}.*\b(?:over|above|ab|dès|desde|partir de|vanaf|od|nad|от)\W*$"
    rf"|{phrases(MINIMUM_ORDER).pattern}(?: \w+)?[ :]*$"
)
_OTHER_NAME = phrases(f"{SAVINGS}, {DELIVERY}, off\\b, drop, diff, min")

_NAME_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?:[^\w|]|_)+")
_FORMER_NAME = re.compile(
    r"\b(?:(?:old|was|before|prev(?:ious)?|orig(?:inal)?|compared?|former)(?:price)?"
    r"|(?:list|retail|market) ?prices?|prices? ?(?:old|was|list|del)|alt(?:er)? ?preis|preis ?alt"
    r"|rrp|msrp|uvp|mrp|del|strike\w*|struck|\w*through|cross(?:ed)?(?:out)?|slashed|barre|barrato"
    r"|tachado|antes|anterior|streich\w*|statt|pseudo|omnibus)\b"
)
# The part of a class that tells a state ("has-old-price"), or a utility for one ("md:hidden").
CLASS_STATE = re.compile(r"(?:^|[-_])(?:has|with|no|not|without|show)[-_A-Z].*|^.*:.*")
_REGULAR_NAME = re.compile(r"\b(?:regular|standard|normal|base|full)\b")


def is_former_label(before: str, adjacent: bool = False) -> bool:
    """Whether the text in front of an amount calls it a former price, as "Was" and "UVP" do.

    With `adjacent`, no word but "price" may come between: "Before tax" is no such label.
    """
    found = _FORMER.search(before[-_LABEL_CHARS:].lower())
    if not found or not adjacent:
        return bool(found)
    return all(PRICE_WORD.search(word) for word in re.findall(r"(?<=\W)\w+", found["gap"]))


def is_regular_label(before: str) -> bool:
    """Whether it calls it the regular price, which is today's unless a lower one is shown too."""
    return bool(_REGULAR.search(before[-_LABEL_CHARS:].lower()))


def is_saving(before: str, after: str) -> bool:
    """Whether the words on its sides make an amount a saving, or what an order must come to."""
    label = re.split(r"\d(?![\d.,]* ?%)", before[-_LABEL_CHARS:].lower())[-1]
    if after and _SAVING_AFTER.search(after[:_LABEL_CHARS].lower()):
        return True
    if not label or PRICE_WORD.search(label) or WITH_DISCOUNT.search(label):
        return False
    return bool(_SAVING_BEFORE.search(label) or _THRESHOLD.search(label))


def is_price_name(name: str) -> bool:
    """Whether a field is named for a price, and not for a saving on one or for delivery."""
    words = _words(name)
    return bool(PRICE_WORD.search(words)) and not _OTHER_NAME.search(words)


def is_former_name(name: str) -> bool:
    """Whether a class, a selector, a JSON key or a field is named for a former price."""
    return bool(_FORMER_NAME.search(_words(name)))


@lru_cache(maxsize=8192)
def is_former_class(classes: str) -> bool:
    """Whether any one of an element's classes is. `price list-item` names no list price."""
    return any(is_former_name(CLASS_STATE.sub("", name)) for name in classes.split())


def is_regular_name(name: str) -> bool:
    """Whether it is named for the regular price."""
    return bool(_REGULAR_NAME.search(_words(name)))


@lru_cache(maxsize=8192)
def _words(name: str) -> str:
    """`oldPrice` and `old-price` as "old price". A `|` keeps two names apart."""
    return _NAME_BREAK.sub(" ", name).lower()

"""What a page calls an amount that is not today's price: in its text, and in its markup's names."""

import re
from functools import lru_cache

STRUCK_TAGS = ("del", "s", "strike")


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
    after=r"[^\d]{0,25}$",
)

# Before an amount: it is the price, unless a special one is shown too.
_REGULAR = phrases(
    r"""
    reg(?:ular|ulär\w*|ularna)?\b, normal, standard, habituel, обычная, звичайна, ราคาปกติ, 通常価格
    """,
    after=r"[^\d]{0,12}$",
)

_NAME_BREAK = re.compile(r"(?<=[a-z])(?=[A-Z])|(?:[^\w|]|_)+")
_FORMER_NAME = re.compile(
    r"\b(?:(?:old|was|before|prev(?:ious)?|orig(?:inal)?|compared?|former)(?:price)?"
    r"|(?:list|retail|market) ?prices?|prices? ?(?:old|was|list|del)|alt(?:er)? ?preis|preis ?alt"
    r"|rrp|msrp|uvp|mrp|del|strike\w*|struck|\w*through|cross(?:ed)?(?:out)?|slashed|barre|barrato"
    r"|tachado|antes|anterior|streich\w*|statt|pseudo|omnibus)\b"
)
_REGULAR_NAME = re.compile(r"\b(?:regular|standard|normal|base|full)\b")


def is_former_label(before: str) -> bool:
    """Whether the text in front of an amount calls it a former price, as "Was" and "UVP" do."""
    return bool(_FORMER.search(before.lower()))


def is_regular_label(before: str) -> bool:
    """Whether it calls it the regular price, which is today's unless a lower one is shown too."""
    return bool(_REGULAR.search(before.lower()))


def is_former_name(name: str) -> bool:
    """Whether a class, a selector, a JSON key or a field is named for a former price."""
    return bool(_FORMER_NAME.search(_words(name)))


def is_regular_name(name: str) -> bool:
    """Whether it is named for the regular price."""
    return bool(_REGULAR_NAME.search(_words(name)))


@lru_cache(maxsize=8192)
def _words(name: str) -> str:
    """`oldPrice` and `old-price` as "old price". A `|` keeps two names apart."""
    return _NAME_BREAK.sub(" ", name).lower()

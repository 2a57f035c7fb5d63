"""What one source says about a product, and how raw values become such facts."""

import html
import re
from decimal import Decimal

from msgspec.structs import asdict, replace

from pipeline.model.errors import BadValueError
from pipeline.model.record import Record
from pipeline.model.row import Value
from pipeline.model.spec import ValueType
from pipeline.parse.markup.text import collapse
from pipeline.parse.values import Context, read_value

MAX_TEXT_CHARS = 500
# As `overlap`s: two spellings of one name, and a name beside its short form.
SAME_NAME = 0.8
AKIN_NAME = 0.5

_NOTHING = frozenset({"", "-", "–", "0", "n/a", "na", "none", "null", "undefined", "default title"})
_PLACEHOLDER = re.compile(r"\{\{|\$\{|\{%")
_WORD = re.compile(r"[\u3040-\u9fff\u0e00-\u0e7f]|[^\W_]+")


class Facts(Record, frozen=True):
    name: str | None = None
    sku: str | None = None
    gtin: str | None = None
    brand: str | None = None
    price: Decimal | None = None
    currency: str | None = None
    availability: str | None = None
    url: str | None = None
    image: str | None = None
    variant: str | None = None
    variant_id: str | None = None  # what an address would choose it by

    def backed_by(self, *others: "Facts") -> "Facts":
        """These facts, with each gap filled from the first of the others that knows."""
        known = {k: v for one in reversed((self, *others)) for k, v in asdict(one).items() if v}
        return replace(self, **known)


class Product(Record, frozen=True):
    """What holds for the product as a whole, and for each way to buy it."""

    shared: Facts = Facts()
    offers: tuple[Facts, ...] = ()


def typed(kind: ValueType, raw: Value, context: Context) -> Value:
    """The value, or None where it is not one: nobody chose this source, so it cannot be wrong."""
    if isinstance(raw, dict | list | bool) or (isinstance(raw, str) and _PLACEHOLDER.search(raw)):
        return None
    try:
        return read_value(kind, raw, context)
    except BadValueError:
        return None


def text(raw: Value) -> str | None:
    value = collapse(html.unescape(typed("text", raw, Context()) or ""))
    return None if value.lower() in _NOTHING or len(value) > MAX_TEXT_CHARS else value


def price(raw: Value, context: Context) -> Decimal | None:
    """Shops write a zero where they have no price."""
    amount: Decimal | None = typed("money", raw, context)
    return amount if amount and amount > 0 else None


def address(raw: Value, context: Context) -> str | None:
    url: str | None = typed("url", raw, context) if isinstance(raw, str) else None
    return url if url and url.startswith(("http://", "https://", "file://")) else None


def words(phrase: str | None) -> set[str]:
    return set(_WORD.findall((phrase or "").casefold()))


def overlap(phrase: str | None, other: str | None) -> float:
    """The share of the shorter phrase's words that the longer one has too."""
    ours, theirs = words(phrase), words(other)
    return len(ours & theirs) / min(len(ours), len(theirs)) if ours and theirs else 0.0

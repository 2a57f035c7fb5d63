"""The records of a comparison: shops' offers, and what rules and people say about pairs of them."""

from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, TypeAlias

from pipeline.model.record import Record
from pipeline.model.row import Data
from pipeline.model.spec import Column
from pipeline.model.wording import shown

Ref: TypeAlias = tuple[str, str]  # a shop's spec, and the key of one of its rows

COLUMNS = (
    Column("product_id"),
    Column("product"),
    Column("brand"),
    Column("size"),
    Column("shop"),
    Column("shop_key"),
    Column("price", "money"),
    Column("currency", "currency"),
    Column("rate", "number"),
    Column("rate_date", "date"),
    Column("converted", "money"),
    Column("unit_price", "money"),
    Column("unit"),
    Column("cheapest", "boolean"),
    Column("in_stock", "boolean"),
    Column("stale", "boolean"),
    Column("matched_by"),
    Column("seen_at", "datetime"),
    Column("url", "url"),
    Column("shop_name"),
    Column("shop_size"),
)
KEY = ("shop", "shop_key")
DATES = ("rate_date", "seen_at")  # a new one alone is no change to a row


class Offer(Record, frozen=True):
    """What one row of a shop says about the thing that it sells."""

    shop: str
    key: str
    name: str
    brand: str | None = None
    gtin: str | None = None
    model: str | None = None
    size: str | None = None
    locale: str | None = None
    price: Decimal | None = None  # in the comparison's currency

    @property
    def ref(self) -> Ref:
        return self.shop, self.key

    @property
    def description(self) -> tuple[str | None, ...]:
        """All but the price."""
        return (*self.ref, self.name, self.brand, self.gtin, self.model, self.size, self.locale)


class Link(Record, frozen=True, omit_defaults=True):
    """Two offers that may be one product. `score` estimates the chance that they are."""

    a: Ref
    b: Ref
    score: float
    why: str
    sure: str | None = None  # if they merge without a person: the digest of their descriptions
    conflict: bool = False  # they have one GTIN, but not one size


class Decision(Record, frozen=True):
    """A person's word on two offers. A split without `b` parts `a` from all others."""

    action: Literal["merge", "split"]
    a: Ref
    b: Ref | None
    date: str = ""
    reason: str = ""


def can_be_bought(row: Data) -> bool:
    """Whether a row of the table may be the cheapest. A price of 0 stands for "on request"."""
    return (row["converted"] or 0) > 0 and row["in_stock"] is not False and not row["stale"]


def measure_of(rows: Sequence[Data]) -> str:
    """The column by which one product's rows rank. A person may have merged two sizes."""
    units = {row["unit"] for row in rows}
    decided = any(row["matched_by"] == "decision" for row in rows)
    return "unit_price" if decided and len(units) == 1 and None not in units else "converted"


def ref_text(ref: Ref) -> str:
    return f"{ref[0]}:{ref[1]}"


def ref_in(text: str) -> Ref:
    """The inverse of `ref_text`. Raises ValueError."""
    shop, _, key = text.partition(":")
    if not shop.strip() or not key.strip():
        raise ValueError(f"found {shown(text)}; write an offer as SHOP:KEY")
    return shop.strip().lower(), key.strip()


def decisions_file(spec: str) -> str:
    """Relative to the workspace."""
    return f"specs/{spec}.decisions.csv"

"""The records of a comparison: shops' offers, and what rules and people say about pairs of them."""

from decimal import Decimal
from typing import Literal, TypeAlias

from pipeline.model.record import Record
from pipeline.model.wording import shown

Ref: TypeAlias = tuple[str, str]  # a shop's spec, and the key of one of its rows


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


class Decision(Record, frozen=True):
    """A person's word on two offers. A split without `b` parts `a` from all others."""

    action: Literal["merge", "split"]
    a: Ref
    b: Ref | None
    date: str = ""
    reason: str = ""


def ref_text(ref: Ref) -> str:
    return f"{ref[0]}:{ref[1]}"


def ref_in(text: str) -> Ref:
    """The inverse of `ref_text`. Raises ValueError."""
    shop, _, key = text.partition(":")
    if not shop.strip() or not key.strip():
        raise ValueError(f"found {shown(text)}; write an offer as SHOP:KEY")
    return shop.strip().lower(), key.strip()

"""A shop's accepted rows as offers, each with its price and its stock."""

from collections.abc import Callable
from contextlib import suppress
from decimal import Decimal
from typing import TypeVar

from pipeline.model.comparison import Offer
from pipeline.model.errors import BadValueError
from pipeline.model.record import Record
from pipeline.model.row import Row, Value, as_text
from pipeline.model.spec import Extract, Shop
from pipeline.parse.values import read_boolean, read_currency, read_money

T = TypeVar("T")

# schema.org's terms beyond those that `as: boolean` knows. One on order is not in stock.
_STOCK = dict.fromkeys(("limitedavailability", "onlineonly", "instoreonly"), True)
_STOCK |= dict.fromkeys(("discontinued", "preorder", "presale", "backorder", "reserved"), False)


class Listing(Record, frozen=True):
    """What changes from day to day about an offer."""

    offer: Offer
    price: Decimal | None
    currency: str | None
    in_stock: bool | None
    url: str
    page: tuple[str, str]  # the address and snapshot of the page that it was read from
    seen_at: str
    stale: bool


class ShopReader:
    """`extract` is the shop's as of its table, which today's spec may no longer be."""

    def __init__(self, shop: Shop, extract: Extract) -> None:
        self.shop, self._extract = shop, extract
        self._columns = {column.name for column in extract.columns}
        fields = (*extract.fields, *extract.detail, *extract.computed)
        size = next((f for f in fields if f.name == shop.field("size")), None)
        self._unit = size.unit if size else None

    def gives(self, role: str) -> bool:
        return role in self.shop.constants or self.shop.field(role) in self._columns

    def read(self, row: Row, seen_at: str, stale: bool) -> Listing:
        def value(role: str) -> Value:
            found = self.shop.constants.get(role, row.data.get(self.shop.field(role)))
            return next(iter(found), None) if isinstance(found, list) else found

        def text(role: str) -> str | None:
            return as_text(value(role)) or None

        locale, size, price = self._extract.locale, text("size"), value("price")
        if size and self._unit:
            # A fourth decimal, since `1.125 l` may be read as over a thousand.
            size = f"{size}{'0' * (size[-4:-3] == '.')} {self._unit}"
        if isinstance(price, str):
            price = _read(price, lambda written: read_money(written, locale, is_price=True))
        name = text("name") or ""
        described = name, text("brand"), text("gtin"), text("model"), size, locale
        return Listing(
            Offer(self.shop.name, row.key or "", *described),
            Decimal(price) if type(price) in (int, Decimal) else None,
            _read(text("currency"), lambda written: read_currency(written, locale)),
            _in_stock(value("availability")),
            text("url") or (row.detail or row).url,
            (row.url, row.snapshot),
            seen_at,
            stale,
        )


def _in_stock(value: Value) -> bool | None:
    if isinstance(value, bool | int | Decimal):
        return value > 0
    text = as_text(value)
    if text.isdecimal():
        return bool(text.strip("0"))
    return _STOCK.get(text.rpartition("/")[2].lower(), _read(text, read_boolean))


def _read(text: str | None, reader: Callable[[str], T]) -> T | None:
    with suppress(BadValueError):
        return reader(text) if text else None
    return None

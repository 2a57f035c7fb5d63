"""A site whose pages can be changed: markup with slots, and the facts that fill them."""

import re
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import date, timedelta
from decimal import Decimal
from functools import cache, cached_property
from html import escape

from pipeline.spec import parse_spec

SLOT = re.compile(r"@@(\w+)@@")
_FIELD_NAME = re.compile(r"(?<= {8})\w+(?=:)|(?<=key: )\w+|\w+(?=[\w, ]*\])")
FIRST_DAY = date(2026, 2, 20)


@dataclass(frozen=True)
class Item:
    """One thing on a site. `facts` are by slot: key, name, text, group, price, stock and so on."""

    markup: str
    facts: dict

    def but(self, **facts):
        return Item(self.markup, self.facts | facts)


@dataclass
class Card:
    """An item as a page shows it. Each slot holds markup."""

    item: Item
    slots: dict
    markup: str

    def __str__(self):
        parts = list(_parts(self.markup))
        parts[1::2] = [self.slots.get(name, "") for name in parts[1::2]]
        return "".join(parts)


@cache
def _parts(markup):
    return tuple(SLOT.split(markup))


@dataclass
class Sheet:
    """A page on its way to becoming bytes."""

    url: str
    cards: list
    frame: str = "@@cards@@"
    encode: Callable = str.encode
    read: bool = True

    def body(self):
        return self.encode(self.frame.replace("@@cards@@", "\n".join(map(str, self.cards))))


@dataclass(frozen=True, eq=False)
class Site:
    name: str
    extract: str  # that section of its spec
    items: Callable  # (how many, random) -> items
    slots: frozenset  # those that the spec reads
    per_page: int = 1
    frame: str = "@@cards@@"
    most: int = 5000
    money: Callable = "£{:,.2f}".format
    stock: Callable = "{} in stock".format
    drift: str = "{}"
    formats: dict = field(default_factory=dict)
    daily: Callable = lambda facts, day: {}  # the slots that change with the calendar

    @cached_property
    def spec(self):
        head = f"fetch: {{start: 'http://127.0.0.1/', next: .next}}\ndrift: {self.drift}\nextract:"
        return parse_spec(self.name, head + self.extract)

    def unnamed(self):
        """The same site under a spec whose fields are called f1, f2 and so on."""
        columns = enumerate(self.spec.extract.columns, start=1)
        names = {column.name: f"f{n}" for n, column in columns}
        extract, drift = (
            _FIELD_NAME.sub(lambda found: names.get(found[0], found[0]), text)
            for text in (self.extract, self.drift)
        )
        return replace(self, extract=extract, drift=drift)

    def card(self, item, day):
        formats = {"price": self.money, "was": self.money, "stock": self.stock} | self.formats
        slots = {
            name: "" if fact is None else escape(formats.get(name, str)(fact))
            for name, fact in item.facts.items()
        }
        slots |= self.daily(item.facts, day)
        today = FIRST_DAY + timedelta(day)
        return Card(item, slots | {"date": formats.get("date", str)(today)}, item.markup)

    def sheets(self, items, day):
        cards = [self.card(item, day) for item in items]
        if self.per_page == 1:
            return [Sheet(_url(f"item/{c.item.facts['id']}"), [c], self.frame) for c in cards]
        starts = enumerate(range(0, len(cards), self.per_page), start=1)
        return [
            Sheet(_url(f"page/{n}"), cards[i : i + self.per_page], self.frame) for n, i in starts
        ]


def _url(path):
    return f"http://127.0.0.1/{path}"


def cents(amount):
    return max(Decimal(f"{amount:.2f}"), Decimal("0.01"))

"""One catalogue, and what it takes to show it in any layout."""

import json
import random
from collections.abc import Callable
from dataclasses import dataclass, replace
from decimal import Decimal
from html import escape

from pipeline.cli.shop import catalogue
from tests.support.site import Reply

PER_PAGE = 12
BRANDS = ("Alder & Ash", "Norrby", "Kiln Co", "Maison Léa", "Hearth")
SUFFIXES = ("set of 2", "large", "28 cm", "with lid", "cook's choice", "no. 5", "mini", "1.5 l")


@dataclass(frozen=True)
class Item:
    sku: str
    name: str
    brand: str
    price: Decimal | None  # None once it has sold out
    was: Decimal | None
    stock: int
    number: int

    @property
    def title(self):
        return escape(self.name)

    @property
    def maker(self):
        return escape(self.brand)

    @property
    def url(self):
        return f"/p/{self.sku.lower()}"

    def cost(self, plain, sale=None, gone="", style="£{:,}"):
        """The markup for its price, out of three templates with `{now}`, `{was}` and `{off}`."""
        if self.price is None:
            return gone
        write = style if callable(style) else style.format
        off = round(100 - 100 * self.price / self.was) if self.was else 0
        template = sale if self.was and sale else plain
        return template.format(now=write(self.price), was=write(self.was or 0), off=off)


@dataclass(frozen=True)
class Layout:
    """`frame` has `@rows`, and may have `@next` and `@others`: a few items from other pages."""

    name: str
    row: Callable[[Item], str]
    frame: str
    next: str = '<a rel="next" href="@url">Next</a>'
    fields: tuple[str, ...] = ("sku", "name", "price")
    other: Callable[[Item], str] | None = None
    lang: str = "en"

    def page(self, items, others, following):
        link = self.next.replace("@url", following) if following else ""
        body = self.frame.replace("@rows", "\n".join(map(self.row, items))).replace("@next", link)
        body = body.replace("@others", "".join(map(self.other or self.row, others)))
        return (
            f'<!doctype html><html lang="{self.lang}"><head><title>Kitchen shop</title></head>'
            '<body><header><a href="/">Kitchen shop</a><ul><li><a href="/about">About</a></li>'
            '<li><a href="/help">Help</a></li><li><a href="/cart">Basket £0.00</a></li></ul>'
            f"</header>{body}<footer>Free delivery over £50.00</footer></body></html>"
        )


@dataclass(frozen=True)
class Data(Layout):
    """Its rows are JSON, and its frame is an API's answer or a page with a script."""

    next: str = "@url"

    def page(self, items, others, following):
        rows = json.dumps([self.row(item) for item in items], default=float)
        text = self.frame.replace("@rows", rows).replace("@next", json.dumps(following))
        text = text.replace("@link", self.next.replace("@url", following) if following else "")
        return text if text.startswith("<") else Reply(text, type="application/json")


def euros(amount):
    return f"{amount:,}\xa0€".translate(str.maketrans(",.", ".,"))


def items(size=36, seed=0):
    """About a fifth are reduced, and a few have sold out or cost over a thousand."""
    chance, found = random.Random(seed), []
    for number, product in enumerate(catalogue(size, seed)):
        name = f"{product.name}, {SUFFIXES[number % len(SUFFIXES)]}"
        price = product.price + 1200 * (number % 17 == 9)
        item = Item(product.sku, name, chance.choice(BRANDS), price, None, product.stock, number)
        if number % 5 == 2:
            item = reduced(item, chance.choice((10, 20, 25)))
        found.append(replace(item, price=None, was=None, stock=0) if number % 13 == 6 else item)
    return found


def reduced(item, percent):
    if item.price is None:
        return item
    full = item.was or item.price
    return replace(item, price=round(full * (100 - percent) / 100, 2), was=full)


def listing(layout, stock):
    """The pages of a list, by path."""
    paths = ["/", *(f"/?page={n + 1}" for n in range(1, -(-len(stock) // PER_PAGE))), None]
    return {
        path: layout.page(stock[n * PER_PAGE : (n + 1) * PER_PAGE], stock[-3:], paths[n + 1])
        for n, path in enumerate(paths[:-1])
    }


def product_pages(layout, stock):
    """A page for each item, which recommends the two before it."""
    return {
        item.url: layout.page([item], [stock[n - 1], stock[n - 2]], None)
        for n, item in enumerate(stock)
    }

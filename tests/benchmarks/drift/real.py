"""Pages that others wrote, with a slot cut into each place that the spec reads."""

import gzip
import re
from decimal import Decimal
from functools import cache
from pathlib import Path

from lxml import html

from tests.benchmarks.drift.site import Item, Site
from tests.support.data import ROOT

DOCS = Path("/usr/share/doc")


def _cut(path, body, **places):
    """The page as an item, or None if it lacks one of the places."""
    tree = html.fromstring(body, parser=html.HTMLParser(encoding="utf-8"))
    facts = {"id": path.name}
    for slot, xpath in places.items():
        found = tree.xpath(xpath)
        if not found or not found[0].text_content().strip():
            return None
        facts[slot] = " ".join(found[0].text_content().split())
        found[0][:] = []
        found[0].text = f"@@{slot}@@"
    return Item(html.tostring(tree, encoding="unicode"), facts)


def _manual(paths, **places):
    return list(filter(None, (_cut(path, path.read_bytes(), **places) for path in sorted(paths))))


def _some(pages):
    def choose(size, chance):
        if not pages():
            raise SystemExit(f"{pages.__name__[1:]} has no pages: see docs/benchmarks.md.")
        return chance.sample(pages(), min(size, len(pages())))

    return choose


@cache
def _books():
    items = []
    for path in sorted((ROOT / "books" / "pages").glob("*.gz")):
        item = _cut(
            path,
            gzip.decompress(path.read_bytes()),
            key="//th[.='UPC']/following-sibling::td",
            name="//h1",
            group="//ul[@class='breadcrumb']/li[3]/a",
            text="//div[@id='product_description']/following-sibling::p",
            price="//div[contains(@class, 'product_main')]/p[@class='price_color']",
            stock="//div[contains(@class, 'product_main')]/p[contains(@class, 'availability')]",
        )
        if item:
            stock = int(re.search(r"\d+", item.facts["stock"])[0])
            items.append(item.but(price=Decimal(item.facts["price"][1:]), stock=stock))
    return items


BOOKS = Site(
    "books",
    """
      key: upc
      fields:
        upc: {label: UPC}
        title: h1
        category: .breadcrumb li:nth-child(3) a
        description: "#product_description + p"
        price: {css: .product_main .price_color, as: money}
        availability: .product_main .availability
        kind: {label: Product Type}
        tax: {label: Tax, as: money}
    """,
    _some(_books),
    frozenset({"key", "name", "group", "text", "price", "stock"}),
    most=160,
    stock=lambda n: f"In stock ({n} available)" if n else "Out of stock",
)


@cache
def _postgresql():
    return _manual(
        (DOCS / "postgresql-doc-15" / "html").glob("sql-*.html"),
        key="//div[@class='refnamediv']/h2",
        name="//div[@class='refnamediv']/p",
        text="//pre[@class='synopsis']",
    )


POSTGRESQL = Site(
    "postgresql",
    """
      key: command
      fields:
        command: .refnamediv h2
        purpose: .refnamediv p
        synopsis: pre.synopsis
        url: {page: url}
    """,
    _some(_postgresql),
    frozenset({"key", "name", "text"}),
    most=150,
)


@cache
def _sqlite():
    return _manual(
        (DOCS / "sqlite3" / "c3ref").glob("*.html"),
        name="//div[@class='nosearch']/h2",
        group="//blockquote/pre",
        text="//blockquote/following-sibling::p",
    )


SQLITE = Site(
    "sqlite",
    """
      key: url
      fields:
        url: {page: url}
        heading: div.nosearch > h2
        declaration: blockquote pre
        summary: blockquote + p
    """,
    _some(_sqlite),
    frozenset({"name", "group", "text"}),
    most=160,
)


@cache
def _releases():
    return _manual(
        (DOCS / "sqlite3" / "releaselog").glob("3_*.html"),
        group="//h2",
        name="//ol[@class='lessindent']/li[1]",
        text="//ol[@class='lessindent']/li[2]",
    )


RELEASES = Site(
    "releases",
    """
      key: url
      fields:
        url: {page: url}
        release: h2
        first_change: ol.lessindent > li:nth-child(1)
        second_change: ol.lessindent > li:nth-child(2)
    """,
    _some(_releases),
    frozenset({"name", "group", "text"}),
    most=160,
)

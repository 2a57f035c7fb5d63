"""Real pages. The books have published answers; those of the manuals come from XPath."""

# ruff: noqa: E501 - an XPath reads best unbroken

import gzip
import json
from decimal import Decimal
from pathlib import Path

from lxml import html

from tests.benchmarks.learn.lessons import Lesson
from tests.support.data import ROOT

POSTGRESQL = Path("/usr/share/doc/postgresql-doc-15/html")
SQLITE = Path("/usr/share/doc/sqlite3")

_NEXT = "following-sibling::*[1]"
# The pages, the XPath of a row, and that of each field.
TUNING = [
    (POSTGRESQL, "sql-commands.html", "//dt[span]", {"command": "span[1]", "purpose": "substring-after(span[2], '— ')"}),
    (POSTGRESQL, "errcodes-appendix.html", "//tr[td[2]/code]", {"code": "td[1]", "condition": "td[2]"}),
    (POSTGRESQL, "acronyms.html", "//dt", {"acronym": ".", "meaning": _NEXT}),
    (POSTGRESQL, "sql-create*.html", "/html", {"command": "//span[@class='refentrytitle']", "purpose": "substring-after(//div[@class='refnamediv']/p, '— ')"}),
    (SQLITE, "chronology.html", "//tbody/tr", {"date": "td[1]", "version": "td[2]"}),
    (SQLITE, "c3ref/funclist.html", "//div[@class='columns']//li", {"function": "*[1]"}),
]  # fmt: skip
HELD_OUT = [
    (POSTGRESQL, "sql-keywords-appendix.html", "//table[@class='table']/tbody/tr", {"word": "td[1]", "postgresql": "td[2]", "standard": "td[3]"}),
    (POSTGRESQL, "catalog-pg-class.html", "//tbody/tr[td/p]", {"column": "td/p[1]/code[1]", "type": "td/p[1]/code[2]", "description": "td/p[last()]"}),
    (POSTGRESQL, "runtime-config-wal.html", "//dt[@id]", {"setting": "span/code[1]", "type": "span/code[2]"}),
    (SQLITE, "lang_corefunc.html", "//dt", {"call": ".", "description": _NEXT}),
    (SQLITE, "news.html", "//h3", {"date": "substring-before(., ' - ')", "title": "substring-after(., ' - ')"}),
]  # fmt: skip


def manuals(cases):
    """Those that are installed."""
    for folder, pattern, row, fields in cases:
        pages = {f"/{p.relative_to(folder)}": p.read_bytes() for p in sorted(folder.glob(pattern))}
        rows = [
            {name: _text(element, path) for name, path in fields.items()}
            for body in pages.values()
            for element in _parsed(body).xpath(row)
        ]
        if rows:
            example = next(n for n, values in enumerate(rows) if all(values.values()))
            name = f"{'postgresql' if folder == POSTGRESQL else 'sqlite'} {pattern}"
            yield Lesson(name, pages, rows, example, paged=False)


def _parsed(body):
    root = html.fromstring(body, parser=html.HTMLParser(encoding="utf-8"))
    for element in root.iter("br", "p", "li", "td", "th", "dt", "dd", "pre", "blockquote"):
        element.text, element.tail = f" {element.text or ''}", f" {element.tail or ''}"
    return root


def _text(element, path):
    return " ".join(element.xpath(f"string({path})").replace("\u200b", "").split()) or None


def books():
    """The pages by path and their rows, or nothing if the data set is absent."""
    index = ROOT / "books" / "cases.jsonl"
    pages, rows = {}, []
    for line in index.read_text("utf-8").splitlines() if index.exists() else ():
        case = json.loads(line)
        known = case["expected"]
        pages[f"/book/{len(pages)}"] = gzip.decompress((index.parent / case["file"]).read_bytes())
        title = " ".join(known["title"].split())
        rows.append({"title": title, "price": Decimal(known["price"]), "rating": known["rating"]})
    return pages, rows


def book_lessons():
    pages, rows = books()
    return [Lesson("books", pages, rows, paged=False)] if rows else []

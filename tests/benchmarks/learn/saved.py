"""The saved pages of real sites, in the data sets `lessons` and `redesigns`, and their scoring."""

import gzip
import json
from collections import defaultdict
from dataclasses import dataclass
from decimal import Decimal, InvalidOperation
from urllib.parse import urljoin

from pipeline.model.row import as_text
from tests.support.data import ROOT
from tests.support.pages import SITE, Crawled

SET_ASIDE = 3  # every third site, in the order of their names


@dataclass(frozen=True)
class SavedSite:
    name: str
    case: dict
    folder: object

    def body(self, page):
        return page.get("body") or gzip.decompress((self.folder / page["file"]).read_bytes())

    def crawl(self, pages):
        crawl = Crawled()
        for page in pages:
            crawl.add(page["url_path"], self.body(page), type=content_type(page))
        return crawl

    def differences(self, rows):
        """The expected rows that are missing, and the rows that are wrong or too many.

        `rows` are pairs of a page's address and its values, or None for an invalid row.
        """
        waiting = defaultdict(list)
        for row in self.case["expected"]:
            waiting[SITE + row["page"]].append(row)
        wrong, seen = [], set()
        for url, values in rows:
            said = (url, *(as_text((values or {}).get(name)) for name in self.case["types"]))
            fitting = (row for row in waiting[url] if values and self._fits(row, values))
            if found := next(fitting, None):
                waiting[url].remove(found)
            elif not values or said not in seen:  # a row that repeats on a page is listed once
                wrong.append((url, values))
            seen.add(said)
        return [row for rows in waiting.values() for row in rows], wrong

    def _fits(self, row, values):
        return all(
            _is_spelling(values.get(name), spellings, self.case["types"][name], SITE + row["page"])
            for name, spellings in row["values"].items()
        )


def sites(data_set, part=None):
    """`part` is "real" for the sites that the code was first developed on, or "set-aside"."""
    for number, path in enumerate(sorted((ROOT / data_set).glob("*/case.json")), start=1):
        if part is None or (number % SET_ASIDE == 0) == (part == "set-aside"):
            yield SavedSite(path.parent.name, json.loads(path.read_text("utf-8")), path.parent)


def content_type(page):
    return page.get("type") or f"text/html; charset={page['charset']}"


def values_of(rows):
    return [(row.url, row.data if row.valid else None) for row in rows]


def _is_spelling(value, spellings, kind, url):
    if value is None or not spellings:
        return value is None and not spellings
    if isinstance(value, int | Decimal):
        return value in map(_number, spellings)
    text = as_text(value)
    resolved = [
        urljoin(url, link) + end for link in spellings if kind == "url" for end in ("", "/")
    ]
    return text in (" ".join(spelling.split()) for spelling in spellings + resolved)


def _number(text):
    try:
        return Decimal(text)
    except InvalidOperation:
        return None

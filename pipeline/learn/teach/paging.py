"""A draft's further pages: an API's next ones, the site's own count, rows' own pages, siblings."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qs, parse_qsl, urlencode, urlsplit

from pipeline.learn.search.css import POSITION
from pipeline.learn.search.data import Leaf, leaves
from pipeline.learn.search.field_candidates import candidates_from, read
from pipeline.learn.search.links import anchors_of
from pipeline.learn.search.names import in_aside, words
from pipeline.learn.search.occurrences import WHOLE, Occurrence
from pipeline.learn.search.places import places_in
from pipeline.learn.search.row_candidates import resembling
from pipeline.learn.search.scopes import ParsedPage, RowScope, matches, spread
from pipeline.learn.search.tables import DraftTable
from pipeline.learn.teach.fields import link_fields
from pipeline.model.row import as_text
from pipeline.model.spec import Field, Paging, Source
from pipeline.parse.markup.text import collapse

MAX_GUESSES = 4
MAX_COUNT_TEXT = 80  # characters

_CURSORS = frozenset(["cursor", "token", "after", "next", "continuation", "continue"])
_BACKWARDS = frozenset(["prev", "previous", "start", "before", "has", "csrf", "access", "current"])
_COUNTERS = re.compile(r"(?:current)?(page)(?:number)?|(offset|skip)")
_TOTAL_KEY = re.compile(
    r"(?:total|nb|num)(?:count|results?|items?|hits|found|records|elements|rows)?|\w*count"
)
_NUMBER = r"(\d(?:[\d.,]*\d)?)"
_TOTAL_WORDS = re.compile(
    rf"(?i)\D*{_NUMBER} (results?|items?|artikel|ergebnisse|r[ée]sulta\w+|produ\w+)\b\D*$"
)

MAX_SIBLINGS = 2
MIN_SAME_TEMPLATE = 0.6  # of their tags and classes


def guesses(page: ParsedPage, rows: Source) -> list[tuple[Paging, str]]:
    """Ways of paging that the answer hints at, each with the address of the second page."""
    if page.next_url:
        return [(Paging("link"), page.next_url)]
    url, outer = urlsplit(page.document.url), _outer(page)
    query = dict(parse_qsl(url.query, keep_blank_values=True))
    found = [*_cursors(outer, query), *_counters(outer, query, rows, len(matches(page, rows)))]
    return [
        (paging, url._replace(query=urlencode(query | {paging.param or "": value})).geturl())
        for paging, value in found[:MAX_GUESSES]
    ]


def says_more(page: ParsedPage) -> str | None:
    """The key by which an answer says that it goes on."""
    said = (leaf.path for leaf in _outer(page) if leaf.value)
    return next((path for path in said if _CURSORS.union(["more"]) & set(words(path))), None)


def stated_total(page: ParsedPage, size: int) -> tuple[Field, int] | None:
    """What reads the site's own count of a list with `size` rows on this page, and the count."""
    for field in _totals(page, size):
        (cell,) = read(field, [page.whole])
        if cell.filled and cell.value >= size:
            return field, cell.value
    return None


def _totals(page: ParsedPage, size: int) -> Iterator[Field]:
    keyed = (leaf for leaf in _outer(page) if _TOTAL_KEY.fullmatch("".join(words(leaf.key))))
    for leaf in sorted(keyed, key=lambda leaf: "total" not in words(leaf.key)):
        # A bare count that equals the rows may be this page's alone.
        if "page" not in words(leaf.key) and (leaf.value != size or "total" in words(leaf.key)):
            yield Field("total", Source(json=(leaf.path,)), "integer")
    spanned = re.compile(rf"\b1 ?(?:\W|\w{{1,3}}) ?{size} \D{{1,12}}{_NUMBER}")  # "1-12 of 36"
    short = (p for p in places_in(page.whole) if p.is_element and len(p.text) < MAX_COUNT_TEXT)
    for place in sorted(short, key=lambda place: len(place.text)):
        alone = re.fullmatch(_NUMBER, place.text)  # "<b>36</b> results"
        after = getattr(place.element, "tail", "") if alone else ""
        said = spanned.search(place.text) or _TOTAL_WORDS.match(collapse(f"{place.text} {after}"))
        if said and not in_aside(place.element):
            pattern = rf"\d+\D+\d+\D+{_NUMBER}" if said.re is spanned else f"{_NUMBER} {said[2]}"
            field = Field("total", Source(), "integer", None if alone else pattern)
            one = Occurrence(place, field, int(re.sub(r"\D", "", said[1])), WHOLE)
            named = sorted(candidates_from([one], page.whole, 1), key=lambda one: one.cost)
            yield from (best.field for best in named[:1] if best.cost < POSITION)


def _outer(page: ParsedPage) -> list[Leaf]:
    found = leaves(page.document.root) if page.document.kind == "json" else ()
    return [leaf for leaf in found if "[" not in leaf.path]


def _cursors(outer: list[Leaf], query: dict[str, str]) -> Iterator[tuple[Paging, str]]:
    for leaf in outer:
        said = words(leaf.key)
        if _CURSORS.isdisjoint(words(leaf.path)) or _BACKWARDS.intersection(said):
            continue
        if isinstance(leaf.value, bool) or not any(map(str.isalnum, as_text(leaf.value))):
            continue
        stem = leaf.key[4:].lstrip("_-") if said[:1] == ("next",) else leaf.key
        own = [stem[0].lower() + stem[1:]] if stem and said[:1] != ("end",) else []
        usual = ["page"] if type(leaf.value) is int and leaf.value <= 2 else ["after", "cursor"]
        used = [name for name in query if _CURSORS.intersection(words(name))]
        for name in dict.fromkeys([*used, *own, *usual]):
            yield Paging("cursor", name, cursor=Source(json=(leaf.path,))), as_text(leaf.value)
        return


def _counters(
    outer: list[Leaf], query: dict[str, str], rows: Source, size: int
) -> Iterator[tuple[Paging, str]]:
    stated = [(leaf.key, as_text(leaf.value)) for leaf in outer]
    found: dict[str, int] = {}
    for key, value in [*query.items(), *stated] if rows.json and not rows.css else ():
        said = _COUNTERS.fullmatch("".join(words(key)))
        if said and re.fullmatch(r"[0-9]{1,8}", value):
            found.setdefault(key if key in query else said[1] or said[2], int(value))
    for name, first in found.items():
        step = 1 if "page" in name.lower() else size
        yield Paging("count", name, first, step, items=rows), str(first + step)


def link_columns(table: DraftTable) -> Iterator[dict[RowScope, str]]:
    """For each link of the example's row, where its like lead in all the rows."""
    for field in link_fields(table):
        column = {cell.row: cell.value for cell in read(field, table.rows) if cell.filled}
        if 2 * len(set(column.values())) > len(column):
            yield column


def sibling_addresses(page: ParsedPage) -> list[str]:
    """The page's links whose addresses are built like its own."""
    own, urls = _form(page.document.url), anchors_of(page).values()
    return spread([url for url in dict.fromkeys(urls) if _form(url) == own], MAX_SIBLINGS)


def is_sibling(page: ParsedPage, other: ParsedPage) -> bool:
    is_html = other.document.kind == "html"
    return is_html and resembling(page.whole, other.whole) >= MIN_SAME_TEMPLATE


def _form(url: str) -> object:
    parts = urlsplit(url)
    folders = parts.path.strip("/").split("/")[:-1]
    fixed = [folder for folder in folders[:1] if not re.search(r"\d", folder)]
    numbered = bool(re.search(r"\d", parts.path + parts.query))
    return parts.netloc, fixed, len(folders), numbered, parse_qs(parts.query).keys()

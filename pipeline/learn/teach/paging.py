"""How an API that has no link to its next page is paged, and how many rows a list says it has."""

import re
from collections.abc import Iterator
from urllib.parse import parse_qsl, urlencode, urlsplit

from pipeline.learn.search.css import POSITION
from pipeline.learn.search.data import Leaf, leaves
from pipeline.learn.search.field_candidates import candidates_from, read
from pipeline.learn.search.names import aside_of, words
from pipeline.learn.search.occurrences import Occurrence
from pipeline.learn.search.places import places_in
from pipeline.learn.search.scopes import ParsedPage, matches
from pipeline.model.row import as_text
from pipeline.model.spec import Field, Paging, Source

MAX_GUESSES = 4
MAX_COUNT_TEXT = 80  # characters

_CURSORS = frozenset(["cursor", "token", "after", "next", "continuation", "continue"])
_BACKWARDS = frozenset(["prev", "previous", "start", "before", "has", "csrf", "access", "current"])
_COUNTERS = dict.fromkeys(["page", "currentpage", "pagenumber"], "page") | {
    "offset": "offset",
    "skip": "skip",
}
_TOTAL_KEY = re.compile(
    r"(?:total|nb|num)(?:count|results?|items?|hits|found|records|elements|rows)?|\w*count"
)
_NUMBER = r"(\d(?:[\d.,]*\d)?)"
_TOTAL_WORDS = r"(?i)\d (results?|products?|items?|artikel|ergebnisse|r[ée]sulta\w+|produ\w+)\b"


def guesses(page: ParsedPage, rows: Source) -> list[tuple[Paging, str]]:
    """Ways of paging that the answer hints at, each with the address of the second page."""
    url = urlsplit(page.document.url)
    query = dict(parse_qsl(url.query, keep_blank_values=True))
    found = [
        *_cursors(_outer(page), query),
        *_counters(_outer(page), query, rows, len(matches(page, rows))),
    ]
    return [
        (paging, url._replace(query=urlencode(query | {paging.param or "": value})).geturl())
        for paging, value in found[:MAX_GUESSES]
    ]


def says_more(page: ParsedPage) -> str | None:
    """The key by which an answer says that it goes on."""
    said = (
        leaf
        for leaf in _outer(page)
        if leaf.value and _CURSORS.union(["more"]) & set(words(leaf.path))
    )
    return next((leaf.path for leaf in said), None)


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
    short = (p for p in places_in(page.whole) if p.is_element and len(p.text) < MAX_COUNT_TEXT)
    for place in sorted(short, key=lambda place: len(place.text)):
        if re.search(
            rf"\b1 ?(?:\W|\w{{1,3}}) ?{size} \D{{1,12}}\d", place.text
        ):  # "1-12 of 36", in any language
            pattern = rf"\d+\D+\d+\D+{_NUMBER}"
        elif (said := re.search(_TOTAL_WORDS, place.text)) and len(
            re.findall(_NUMBER, place.text)
        ) == 1:
            pattern = f"{_NUMBER} {said[1]}"
        else:
            continue
        field = Field("total", Source(), "integer", pattern)
        if (
            place.element is not None
            and aside_of(place.element) is None
            and (found := re.search(pattern, place.text))
        ):
            one = Occurrence(place, field, int(re.sub(r"\D", "", found[1])), 0)
            named = sorted(candidates_from([one], page.whole), key=lambda candidate: candidate.cost)
            yield from (c.field for c in named[:1] if c.cost < POSITION)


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
        if (name := _COUNTERS.get("".join(words(key)))) and re.fullmatch(r"[0-9]{1,8}", value):
            found.setdefault(key if key in query else name, int(value))
    for name, first in found.items():
        step = 1 if "page" in name.lower() else size
        yield Paging("count", name, first, step, items=rows), str(first + step)

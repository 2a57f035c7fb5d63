"""How an API that has no link to its next page is paged."""

from collections.abc import Iterator
from urllib.parse import parse_qsl, urlencode, urlsplit

from pipeline.learn.search.data import Leaf, leaves
from pipeline.learn.search.names import words
from pipeline.learn.search.scopes import ParsedPage
from pipeline.model.row import as_text
from pipeline.model.spec import Paging, Source

MAX_GUESSES = 4

_CURSORS = frozenset(["cursor", "token", "after", "next", "continuation"])
_BACKWARDS = frozenset(["prev", "previous", "start", "before", "has", "csrf", "access", "current"])
_COUNTERS = {
    "page": "page",
    "currentpage": "page",
    "pagenumber": "page",
    "offset": "offset",
    "skip": "skip",
}


def guesses(page: ParsedPage, rows: Source, size: int) -> list[tuple[Paging, str]]:
    """Ways of paging that the answer hints at, each with the address of the second page."""
    if page.document.kind != "json":
        return []
    url = page.document.url
    outer = [leaf for leaf in leaves(page.document.root) if "[" not in leaf.path]
    query = dict(parse_qsl(urlsplit(url).query, keep_blank_values=True))
    found = [*_cursors(outer, query), *_counters(outer, query, rows, size)]
    return [
        (
            paging,
            urlsplit(url)._replace(query=urlencode(query | {paging.param or "": value})).geturl(),
        )
        for paging, value in found[:MAX_GUESSES]
    ]


def _cursors(outer: list[Leaf], query: dict[str, str]) -> Iterator[tuple[Paging, str]]:
    for leaf in outer:
        said = words(leaf.key)
        if _CURSORS.isdisjoint(said) or _BACKWARDS.intersection(said):
            continue
        if isinstance(leaf.value, bool) or leaf.value == "":
            continue
        stem = leaf.key[4:].lstrip("_-") if said[0] == "next" else leaf.key
        own = [stem[0].lower() + stem[1:]] if stem and said[0] != "end" else []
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
    for key, value in [*query.items(), *stated]:
        if (name := _COUNTERS.get("".join(words(key)))) and value.isdecimal() and len(value) < 9:
            found.setdefault(key if key in query else name, int(value))
    for name, first in found.items():
        step = 1 if "page" in name.lower() else size
        yield Paging("count", name, first, step, items=rows), str(first + step)

"""Which of a page's `follow` links are a row's own."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pipeline.model.spec import Source
from pipeline.parse.document import Document
from pipeline.parse.markup.text import Element
from pipeline.parse.selectors.matches import Node, place_of
from pipeline.parse.selectors.sources import compile_source, links_in
from pipeline.parse.structured.hydration import hydration_data, search_hydration
from pipeline.parse.structured.items import Item
from pipeline.parse.structured.jmes import JsonPath, listed
from pipeline.parse.structured.json import Json
from pipeline.parse.urls import identity

_LINK_DEPTH = 4  # as of `offers[0].url`, counting the row itself

Holders = dict[int, tuple[Json, str | None]]  # by a container's id: what holds it, and as what


class DetailLinks:
    """`follow` is written for the whole page, as `ul.shelf h3 a` or `results[].url`.

    So a row's links are those of the page's matches that come from inside the row.
    """

    def __init__(self, source: Source) -> None:
        self._on_page = compile_source(source, traced=True)
        embedded = source.json and (source.css or source.xpath)
        self._scripts = compile_source(replace(source, json=("[@]",))) if embedded else None
        self._hydration = [JsonPath(path) for path in source.hydration]
        self._in_json = compile_source(Source(json=source.json)) if embedded else self._on_page

    def of(self, row: Node, document: Document) -> tuple[str, ...]:
        """Their URLs; or, for one that cannot be requested, its text."""
        if row is document.root:
            nodes = self._on_page(row, document)
        elif isinstance(row, Element):
            nodes = self._in_element(row, document)
        elif isinstance(row, Item):
            nodes = self._in_item(row, document)
        else:
            nodes = self._in_data(row, document)
        here = document.once(identity, document.url)
        urls = dict.fromkeys(link.url or link.href for link in links_in(nodes, document))
        return tuple(url for url in urls if identity(url) != here)

    def _in_element(self, row: Element, document: Document) -> Sequence[Node]:
        """The matches inside the row, or else that of a link which wraps it."""
        inside = document.once(self._by_element, document)
        if not inside:
            return self._among_followed([row], document)
        holders = (row, *row.iterancestors("a"))
        return next((inside[holder] for holder in holders if holder in inside), [])

    def _by_element(self, document: Document) -> dict[Element, list[Node]]:
        inside: dict[Element, list[Node]] = {}
        for node in self._on_page(document.root, document):
            place = place_of(node)
            for holder in () if place is None else (place, *place.iterancestors()):
                inside.setdefault(holder, []).append(node)
        return inside

    def _in_item(self, row: Item, document: Document) -> Sequence[Node]:
        inside = [] if row.element is None else self._in_element(row.element, document)
        return inside or self._among_followed(list(_texts_in(row.data)), document)

    def _in_data(self, row: Json, document: Document) -> Sequence[Node]:
        """What `follow` finds in the page's JSON once all but this row is taken out of it."""
        holders = document.once(self._json_holders, document)
        if id(row) not in holders:  # the row is computed, or the links are not in its JSON
            return self._among_followed(list(_texts_in(row)), document)
        alone = place = row
        while id(place) in holders:
            place, name = holders[id(place)]
            alone = [alone] if name is None else {name: alone}
        if self._hydration:
            return next(filter(None, (search_hydration([alone], p) for p in self._hydration)), [])
        return (self._on_page if document.kind == "json" else self._in_json)(alone, document)

    def _json_holders(self, document: Document) -> Holders:
        waiting = [document.root] if document.kind == "json" else []
        if self._hydration:
            waiting = list(hydration_data(document))
        elif self._scripts and document.kind != "json":
            waiting += self._scripts(document.root, document)
        holders: Holders = {}
        while waiting:
            node = waiting.pop()
            named = node.items() if isinstance(node, dict) else ((None, v) for v in listed(node))
            for name, value in named:
                if isinstance(value, dict | list):
                    holders[id(value)] = (node, name)
                    waiting.append(value)
        return holders

    def _among_followed(self, candidates: list[Node], document: Document) -> list[Node]:
        followed = document.once(self._followed, document)
        return [link.url for link in links_in(candidates, document) if link.url in followed]

    def _followed(self, document: Document) -> set[str | None]:
        found = links_in(self._on_page(document.root, document), document)
        return {link.url for link in found} - {None}


def _texts_in(row: Json) -> Iterator[str]:
    """The texts of a JSON row, the nearest first. Items can be cyclic, so it stops early."""
    level = [row]
    for _ in range(_LINK_DEPTH):
        yield from (value for value in level if isinstance(value, str))
        nested = [value for value in level if isinstance(value, dict | list)]
        level = [v for node in nested for v in (node.values() if type(node) is dict else node)]

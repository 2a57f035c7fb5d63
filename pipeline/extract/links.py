"""Which of a page's `follow` links is a row's own."""

from collections.abc import Iterator

from pipeline.model.spec import Source
from pipeline.parse.document import Document
from pipeline.parse.items import Item
from pipeline.parse.matches import Node, place_of
from pipeline.parse.sources import compile_source, links_in
from pipeline.parse.text import Element
from pipeline.parse.urls import identity


class DetailLink:
    """`follow` is written for the whole page, as `ul.shelf h3 a` or `results[].url`.

    So a row's link is the first of the page's matches that lies inside the row.
    """

    def __init__(self, source: Source) -> None:
        self._on_page = compile_source(source, traced=True)

    def of(self, row: Node, document: Document) -> str | None:
        if row is document.root:
            nodes = list(self._on_page(row, document))
        elif isinstance(row, Element):
            nodes = self._in_element(row, document) or self._by_address(row, document)
        else:
            nodes = self._by_address(row, document)
            if isinstance(row, Item) and row.element is not None:
                nodes += self._in_element(row.element, document)
        here = document.once(identity, document.url)
        urls = (link.url for link in links_in(nodes, document) if link.url)
        return next((url for url in urls if identity(url) != here), None)

    def _in_element(self, row: Element, document: Document) -> list[Node]:
        """The matches inside the row, or else that of a link which wraps it."""
        inside = document.once(self._by_holder, document)
        holders = (row, *row.iterancestors("a"))
        return next((list(inside[holder]) for holder in holders if holder in inside), [])

    def _by_holder(self, document: Document) -> dict[Element, list[Node]]:
        inside: dict[Element, list[Node]] = {}
        for node in self._on_page(document.root, document):
            place = place_of(node)
            for holder in () if place is None else (place, *place.iterancestors()):
                inside.setdefault(holder, []).append(node)
        return inside

    def _by_address(self, row: Node, document: Document) -> list[Node]:
        """JSON has no places: the row's link is one that it spells out and the page follows."""
        own: list[Node]
        if isinstance(row, Element):
            own = [] if document.once(self._by_holder, document) else [row]
        else:
            own = list(_texts_in(row.data if isinstance(row, Item) else row))
        followed = document.once(self._followed, document)
        return [link.url for link in links_in(own, document) if link.url in followed]

    def _followed(self, document: Document) -> set[str | None]:
        found = links_in(self._on_page(document.root, document), document)
        return {link.url for link in found} - {None}


def _texts_in(row: Node) -> Iterator[str | int]:
    """The values of a JSON row, the nearest first."""
    level = [row]
    seen: set[int] = set()
    while level:
        yield from (value for value in level if type(value) in (str, int))
        nested = [v for v in level if isinstance(v, dict | list) and id(v) not in seen]
        seen.update(map(id, nested))
        level = [v for node in nested for v in (node.values() if type(node) is dict else node)]

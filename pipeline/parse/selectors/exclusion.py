"""`exclude`: the elements of a page whose text is left out."""

from collections.abc import Sequence

from pipeline.model.spec import Source
from pipeline.parse.document import Document
from pipeline.parse.markup.text import Element, left_out
from pipeline.parse.selectors.matches import Node, place_of
from pipeline.parse.selectors.sources import select


def excluded(document: Document, selectors: tuple[str, ...]) -> frozenset[Element]:
    return document.once(_matches, document, selectors) if selectors else frozenset()


def _matches(document: Document, selectors: tuple[str, ...]) -> frozenset[Element]:
    found = (node for one in selectors for node in select(document, Source(css=(one,))))
    return frozenset(node for node in found if isinstance(node, Element))


def not_excluded(nodes: Sequence[Node], selectable: frozenset[Element] = frozenset()) -> list[Node]:
    """The matches that lie in nothing that is left out.

    If there are none, those that are `selectable`: a field may ask for just what others leave out.
    """
    if not (out := left_out()):
        return list(nodes)

    def is_kept(node: Node) -> bool:
        place = place_of(node)
        return place is None or (place not in out and out.isdisjoint(place.iterancestors()))

    return list(filter(is_kept, nodes)) or [n for n in nodes if place_of(n) in selectable]

"""Every place in a row or a page from which a value could be read."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import dataclass

from lxml import etree

from pipeline.learn.search.data import Leaf, embedded, hydrated, item_types, leaves
from pipeline.learn.search.names import TITLES, cells_of, headers, is_name, naming, words
from pipeline.learn.search.scopes import ANY_TABLE, RowScope, scopes_of
from pipeline.model.errors import PageError
from pipeline.model.row import Value, as_text
from pipeline.model.spec import Source
from pipeline.parse.document import Document
from pipeline.parse.markup.text import Element, collapse, gap_around, is_seen
from pipeline.parse.structured.items import Item
from pipeline.parse.structured.ownership import own_items
from pipeline.parse.tabular.sheets import SheetRow

MAX_TEXT = 20_000
MAX_ITEM_LEAVES = 300
MAX_HALF = 20  # characters in each half of a value that two elements share, as `1` and `cups`

_UNSEEN = ("script", "style", "template", "html", "head", "path")


@dataclass(eq=False, slots=True)
class Place:
    """An element's text, one of its own text nodes, an attribute, or a value in JSON or a file."""

    text: str
    element: Element | None = None
    attribute: str | None = None
    own_text: int | None = None  # which of the element's own text nodes, from 1
    second_half: Element | None = None  # the next element, whose text is part of this one's
    leaf: Leaf | None = None
    holder: Source = Source()  # noqa: RUF009 - frozen; what leads to the data that has the leaf

    @property
    def raw(self) -> Value:
        return self.leaf.value if self.leaf and not isinstance(self.leaf.value, str) else self.text

    @property
    def is_shown(self) -> bool:
        return self.element is not None and self.attribute is None

    @property
    def is_element(self) -> bool:
        return self.is_shown and not self.own_text and self.second_half is None

    @property
    def is_title(self) -> bool:
        return self.is_shown and getattr(self.element, "tag", None) in TITLES

    @property
    def name(self) -> str:
        """What the page calls it, as words."""
        if self.element is None:
            return " ".join(words(self.leaf.path if self.leaf else ""))
        return " ".join((naming(self.element), *words(self.attribute or "")))


def places_in(scope: RowScope, *, tail: bool = False) -> list[Place]:
    """The row's own and, with `tail`, those of its tail."""
    own = scope.document.once(_places, scope)
    return own + _inside(scope.tail, scope.document) if tail and scope.tail else own


def _places(scope: RowScope) -> list[Place]:
    node, document = scope.node, scope.document
    if isinstance(node, SheetRow):
        named = zip(document.once(headers, node.table), node.cells, strict=False)
        return _in_data(
            (Leaf(cell, name, name, 0) for name, cell in named if cell != ""), ANY_TABLE
        )
    if document.file:
        return [place for row in scopes_of(ANY_TABLE, [scope.page]) for place in places_in(row)]
    if not isinstance(node, Element):
        found = leaves(node.data, MAX_ITEM_LEAVES) if isinstance(node, Item) else leaves(node)
        return _in_data(found, Source())
    cells = cells_of(node, document).values() if scope.in_table else ()
    places = _inside([node, *(cell for cell in cells if cell.getparent() is not node)], document)
    if scope.is_page:
        places += _in_data(hydrated(document), Source(hydration=("@",)))
        for kind in document.once(item_types, document):
            with suppress(PageError):
                for first, *_ in own_items(document, kind, node):
                    places += _in_data(leaves(first.data, MAX_ITEM_LEAVES), Source(item=kind))
    return places


def _in_data(found: Iterable[Leaf], holder: Source) -> list[Place]:
    return [Place(collapse(as_text(leaf.value)), leaf=leaf, holder=holder) for leaf in found]


def _inside(parts: Iterable[Element], document: Document) -> list[Place]:
    own = document.once(_in_markup, document)
    return [place for part in parts for element in part.iter() for place in own.get(element, ())]


def _in_markup(document: Document) -> dict[Element, list[Place]]:
    """Each element's own. Its text is put together from its children's, so none is read twice."""
    found: dict[Element, list[Place]] = {}
    texts: dict[Element | None, str] = {}
    for element in reversed(list(document.root.iter(etree.Element))):
        parts = [element.text or ""]
        for child in element:
            gap = gap_around(child)
            parts += (gap, texts[child] if is_seen(child) else "", gap, child.tail or "")
        texts[element] = collapse(f"|{''.join(parts)}|")[1:-1][: 2 * MAX_TEXT]  # with edge spaces
        text, after = texts[element].strip(), texts.get(element.getnext(), "").strip()
        places = [] if element.tag == "body" else [Place(text, element)]
        tail = (element.tail or "").strip()
        if len(element):
            nodes = (element.text or "", *(child.tail or "" for child in element))
            own = enumerate((collapse(node) for node in nodes if node.strip(" \t\r\n")), start=1)
            places += [Place(t, element, own_text=n) for n, t in own if t != text]
        elif all(0 < len(t) <= MAX_HALF for t in (text, after)) and not tail:
            places.append(Place(f"{text} {after}", element, second_half=element.getnext()))
        places += [Place(collapse(v), element, k) for k, v in element.items() if is_name(k)]
        shown = element.tag not in _UNSEEN
        found[element] = [place for place in places if shown and 0 < len(place.text) <= MAX_TEXT]
        for holder, value in embedded(element, document):
            found[element] += _in_data(leaves(value), holder)
    return found

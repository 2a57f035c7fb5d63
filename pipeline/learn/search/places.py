"""Every place in a row or a page from which a value could be read."""

from collections.abc import Iterator
from dataclasses import dataclass

from lxml import etree
from msgspec.structs import replace

from pipeline.learn.search.data import Leaf, embedded, hydrated, item_types, leaves
from pipeline.learn.search.labels import cells_of, headers
from pipeline.learn.search.names import IDENTIFIER, naming, words
from pipeline.learn.search.scopes import ANY_TABLE, RowScope, scopes_of
from pipeline.model.errors import PageError
from pipeline.model.row import Value, as_text
from pipeline.model.spec import Source
from pipeline.parse.markup.text import Element, collapse, text_of
from pipeline.parse.selectors.sources import table_of
from pipeline.parse.structured.items import Item
from pipeline.parse.structured.ownership import own_items
from pipeline.parse.tabular.sheets import SheetRow

MAX_TEXT = 20_000
MAX_ITEM_LEAVES = 300
MAX_HALF = 20  # characters in each half of a value that two elements share, as `1` and `cups`

_UNSEEN = ("script", "style", "template", "html", "head", "body", "path")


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
    def name(self) -> str:
        """What the page calls it, as words."""
        if self.element is None:
            return " ".join(words(self.leaf.path if self.leaf else ""))
        return " ".join((naming(self.element), *words(self.attribute or "")))


def places_in(scope: RowScope) -> list[Place]:
    """The row's own. See `places_after` for those of its tail."""
    return scope.document.once(_places, scope)


def places_after(scope: RowScope) -> list[Place]:
    return [place for part in scope.tail for place in scope.document.once(_in_markup, part)]


def _places(scope: RowScope) -> list[Place]:
    node, document = scope.node, scope.document
    if isinstance(node, SheetRow):
        named = zip(document.once(headers, node.table), node.cells, strict=False)
        return [
            _in_data(Leaf(cell, name, name, 0), ANY_TABLE) for name, cell in named if cell != ""
        ]
    if document.file:
        return [place for row in scopes_of(ANY_TABLE, [scope.page]) for place in places_in(row)]
    if not isinstance(node, Element):
        found = leaves(node.data, MAX_ITEM_LEAVES) if isinstance(node, Item) else leaves(node)
        return [_in_data(leaf, Source()) for leaf in found]
    places = list(document.once(_in_markup, node))
    if scope.in_table and (table := table_of(node, document)):
        spanning = (c for c in cells_of(table, node) if c is not None and c.getparent() is not node)
        places += (place for cell in spanning for place in _in_markup(cell))
    if scope.is_page:
        places += (_in_data(leaf, Source(hydration=("@",))) for leaf in hydrated(document))
    for holder, value in embedded(node, document):
        places += (_in_data(leaf, holder) for leaf in leaves(value))
    return places + list(_in_items(scope))


def _in_data(leaf: Leaf, holder: Source) -> Place:
    return Place(collapse(as_text(leaf.value)), leaf=leaf, holder=holder)


def source_of(leaf: Leaf, holder: Source) -> Source:
    key = "column" if holder.table else "hydration" if holder.hydration else "json"
    return replace(holder, table=None, **{key: (leaf.path,)})


def _in_items(scope: RowScope) -> Iterator[Place]:
    for kind in scope.document.once(item_types, scope.document):
        try:
            readings = own_items(scope.document, kind, scope.node)
        except PageError:
            continue
        for first, *_ in readings:
            if scope.is_page or first.element is None:  # in a row, `[itemprop=...]` is plainer
                found = leaves(first.data, MAX_ITEM_LEAVES)
                yield from (_in_data(leaf, Source(item=kind)) for leaf in found)


def _in_markup(top: Element) -> list[Place]:
    found: list[Place] = []
    previous = Place("")
    for element in top.iter(etree.Element):
        if element.tag in _UNSEEN:
            continue
        if 0 < len(text := text_of(element)) <= MAX_TEXT:
            found.append(place := Place(text, element))
            found += _halves(previous, place)
            previous = place
        if len(element):
            parts = (element.text, *(child.tail for child in element))
            own = enumerate((collapse(p) for p in parts if p and p.strip(" \t\r\n")), start=1)
            found += (Place(p, element, own_text=n) for n, p in own if p and p != text)
        for name, value in element.items():
            if IDENTIFIER.fullmatch(name) and 0 < len(value := collapse(value)) <= MAX_TEXT:
                found.append(Place(value, element, name))
    return found


def _halves(first: Place, second: Place) -> Iterator[Place]:
    one, other = first.element, second.element
    short = max(len(first.text), len(second.text)) <= MAX_HALF
    if short and one is not None and one.getnext() is other and not (one.tail or "").strip():
        yield Place(f"{first.text} {second.text}", one, second_half=other)

"""A page's schema.org items, from JSON-LD and microdata alike."""

import re
from dataclasses import dataclass, field
from typing import Any

from pipeline.model.errors import PageError
from pipeline.parse.document import Document
from pipeline.parse.markup.text import Element, collapse
from pipeline.parse.structured.jmes import JsonPath, listed
from pipeline.parse.structured.json import Json
from pipeline.parse.structured.jsonld import JsonLd, Thing
from pipeline.parse.structured.microdata import read_microdata

# The properties that put a thing in its place, even when it is described elsewhere on the page.
RELATED = frozenset(
    """isRelatedTo isSimilarTo isAccessoryOrSparePartFor isConsumableFor predecessorOf successorOf
    addOn""".split()  # noqa: SIM905
)
_OWNING = RELATED | {"offers", "hasVariant", "mainEntity", "itemListElement", "item"}
_SUMMARIES = ("name", "value", "url", "contentUrl", "@id")


@dataclass(eq=False)
class Item:
    """`data` is shaped like JSON-LD, with short names. Following it blindly can go in circles."""

    data: Thing = field(repr=False)
    parent: "Item | None" = None
    via: str | None = None  # the parent's property that holds it
    element: Element | None = None  # a microdata item's own
    script: Element | None = None  # where a JSON-LD item is written

    @property
    def types(self) -> list[str]:
        return [name for name in listed(self.data.get("@type")) if isinstance(name, str)]

    @property
    def lineage(self) -> "list[Item]":
        """Itself, then what holds it, outwards."""
        line = [self]
        while line[-1].parent:
            line.append(line[-1].parent)
        return line

    @property
    def summary(self) -> Json:
        """What stands for it where one value is wanted: a brand's name, an image's URL."""
        names = ("contentUrl", "url") if "ImageObject" in self.types else _SUMMARIES
        found = (value for name in names for value in listed(self.data.get(name)))
        value = next((value for value in found if not isinstance(value, dict)), None)
        return collapse(value) if isinstance(value, str) else value

    def search(self, path: JsonPath) -> list[Any]:
        return [
            Item(found, self, None, self.element, self.script) if type(found) is dict else found
            for found in path.search(self.data, linked=True)
        ]


def page_items(document: Document) -> list[Item]:
    """Every item, nested ones too: JSON-LD first, each syntax in the page's order."""
    return document.once(_read_items, document)


def check_readable(document: Document, kinds: set[str]) -> None:
    """Raises PageError if JSON-LD that speaks of any of these types is broken."""
    for text, error in document.once(JsonLd, document).broken:
        if any(re.search(rf'\b{re.escape(kind)}"', text, re.I) for kind in kinds):
            raise PageError(f"its JSON-LD cannot be read: {error}")


def _read_items(document: Document) -> list[Item]:
    tops = [Item(thing, script=script) for thing, script in document.once(JsonLd, document).tops]
    scopes = read_microdata(document) if document.kind == "html" else {}
    elements = {id(thing): element for element, thing in scopes.items()}
    nested = {id(child) for thing in scopes.values() for _, child in _children(thing)}
    tops += (Item(thing, element=e) for e, thing in scopes.items() if id(thing) not in nested)
    _join_variants([top.data for top in tops])
    declared = {id(top.data) for top in tops}
    owned = _owned([top.data for top in tops])
    items: dict[int, Item] = {}
    for top in sorted(tops, key=lambda top: id(top.data) in owned):
        waiting = [top]
        while waiting:
            item = waiting.pop()
            if items.setdefault(id(item.data), item) is not item:
                continue
            waiting += (
                Item(child, item, name, elements.get(id(child)), item.script)
                for name, child in reversed(_children(item.data))
                if name in _OWNING or id(child) not in declared
            )
    return sorted(items.values(), key=lambda item: item.element is not None)


def _join_variants(things: list[Thing]) -> None:
    """A variant may name its group, where the group does not list its variants."""
    groups = [thing for thing in things if "ProductGroup" in listed(thing.get("@type"))]
    by_name = {name: group for group in groups for name in _group_names(group)}
    listed_already = {id(one) for group in groups for one in listed(group.get("hasVariant"))}
    for thing in things if groups else ():
        named = listed(thing.get("isVariantOf")) + listed(thing.get("inProductGroupWithID"))
        names = (name for one in named for name in _group_names(one))
        group = next((by_name[name] for name in names if name in by_name), thing)
        if group is not thing and id(thing) not in listed_already:
            members = group["hasVariant"] = listed(group.get("hasVariant"))
            members.append(thing)


def _group_names(group: Json) -> list[object]:
    if not isinstance(group, dict):
        return [str(group)]
    names = (group.get(key) for key in ("@id", "productGroupID"))
    return [id(group), *(str(name) for name in names if name and isinstance(name, str | int))]


def _children(thing: Thing) -> list[tuple[str, Thing]]:
    if "BreadcrumbList" in listed(thing.get("@type")):  # it points at things, and holds none
        return []
    return [(k, v) for k, values in thing.items() for v in listed(values) if isinstance(v, dict)]


def _owned(tops: list[Thing]) -> set[int]:
    owned: set[int] = set()
    seen = set(map(id, tops))
    waiting = list(tops)
    while waiting:
        for name, child in _children(waiting.pop()):
            if name in _OWNING:
                owned.add(id(child))
            if id(child) not in seen:
                seen.add(id(child))
                waiting.append(child)
    return owned

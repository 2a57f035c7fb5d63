"""Which schema.org items are a page's own, and which only stand beside them."""

import re
from collections.abc import Iterable
from dataclasses import replace

from pipeline.model.addresses import without_fragment
from pipeline.parse.document import Document
from pipeline.parse.markup.text import Element, heading_key, text_of
from pipeline.parse.structured.items import RELATED, Item, check_readable, page_items
from pipeline.parse.structured.jmes import listed
from pipeline.parse.structured.microdata import short_name
from pipeline.parse.urls import identity

_SUBTYPES = {
    "product": {
        "productgroup",
        "productmodel",
        "individualproduct",
        "someproducts",
        "vehicle",
        "car",
    },
    "offer": {"aggregateoffer"},
    "article": {"newsarticle", "blogposting", "techarticle", "scholarlyarticle", "report"},
    "organization": {"corporation", "localbusiness", "store", "onlinestore", "restaurant"},
}
_LISTS = frozenset(["ItemList", "OfferCatalog", "ListItem", "DataFeed"])
# Such as the product that a review says it is about: it counts only if there is no other.
_MENTIONS = ("itemReviewed", "itemOffered", "isVariantOf", "model")
# In the name of a list, a box or a JSON key: what it holds are other products.
RECOMMENDATIONS = re.compile(
    r"related|recommend|similar|(?:up|cross)[\W_]?sell|also[\W_]?(?:like|bought|viewed)|"
    r"recently[\W_]?viewed|you[\W_]m(?:ay|ight)",
    re.I,
)
# A group, the property that lists its members, and what a member does not take from it.
_GROUPS = {
    "ProductGroup": ("hasVariant", {"hasVariant", "@id", "offers", "sku", "variesBy"}),
    "AggregateOffer": ("offers", {"offers", "@id", "price", "lowPrice", "highPrice", "offerCount"}),
}


def own_items(
    document: Document, kind: str, scope: object = None, *, single: bool = False
) -> list[list[Item]]:
    """The items of a type that belong to a page, or to a row of it.

    There is one list for each syntax that has any, since a page often says the same in both.
    With `single`, they are all part of one subject, so a value that it lacks is never another's.
    """
    kind = short_name(kind)
    if isinstance(scope, Item):
        found = _around(scope, kind, document)
    elif isinstance(scope, Element) and scope is not document.root:
        inside = document.once(_by_container, document, kind)
        found = inside.get(scope, [])
    else:
        found = document.once(_own, document, kind, single)
    json_ld = [item for item in found if item.element is None]
    microdata = [item for item in found if item.element is not None]
    return [items for items in (json_ld, microdata) if items]


def _is_a(item: Item, kind: str) -> bool:
    kind = kind.lower()
    names = {name.lower() for name in item.types}
    if not names and item.via == "offers":
        names = {"offer"}
    if kind == "event":
        return any(name.endswith(("event", "festival")) for name in names)
    return kind in names or not names.isdisjoint(_SUBTYPES.get(kind, ()))


def _of_type(document: Document, kind: str) -> list[Item]:
    """A group gives way to its members, which inherit what they do not say themselves."""
    items = [item for item in page_items(document) if _is_a(item, kind)]
    if kind in _GROUPS:
        return items
    groups = {item.parent for item in items if _group_of(item)}
    return [_inherit(item) for item in items if item not in groups]


def _group_of(item: Item) -> set[str] | None:
    types = item.parent.types if item.parent else []
    return next((_GROUPS[t][1] for t in types if t in _GROUPS and _GROUPS[t][0] == item.via), None)


def _inherit(item: Item) -> Item:
    if item.parent is None or (private := _group_of(item)) is None:
        return item
    shared = {name: value for name, value in item.parent.data.items() if name not in private}
    return replace(item, data=shared | item.data)


def _around(row: Item, kind: str, document: Document) -> list[Item]:
    """From a row that is an item: what holds it, or what it holds, or else the page's own."""
    for holder in row.lineage:
        if _is_a(holder, kind):
            return [_inherit(holder)]
    values = (v for name, vs in row.data.items() if name not in RELATED for v in listed(vs))
    held = [Item(value, row, None, row.element) for value in values if isinstance(value, dict)]
    if found := [item for item in held if _is_a(item, kind)]:
        return found
    return document.once(_free_standing, document, kind)


def _free_standing(document: Document, kind: str) -> list[Item]:
    """Those that describe the page, and so are no other row's."""
    found = [item for item in document.once(_own, document, kind) if _subject(item) is item]
    return found if len(found) == 1 else []


def _by_container(document: Document, kind: str) -> dict[Element, list[Item]]:
    inside: dict[Element, list[Item]] = {}
    for item in _of_type(document, kind):
        place = item.script if item.element is None else item.element
        if place is not None and not any(step.via in RELATED for step in item.lineage):
            for container in (place, *place.iterancestors()):
                inside.setdefault(container, []).append(item)
    return inside


def _own(document: Document, kind: str, single: bool = False) -> list[Item]:
    candidates = [item for item in _of_type(document, kind) if not _is_beside(item)]
    # A product without an offer still outranks a neighbour with one, so all its peers compete.
    families = {_family(_subject(item)) for item in candidates}
    subjects = dict.fromkeys(
        _subject(item) for item in page_items(document) if not _is_beside(item)
    )
    own: set[int] = set()
    for family in families:
        peers = [subject for subject in subjects if _family(subject) == family]
        principal = _principal(peers, document)
        chosen = _one_of(principal, document) if single else principal
        own.update(id(subject.data) for subject in chosen)
    found = [item for item in candidates if id(_subject(item).data) in own]
    if all(map(_is_listed, found)):  # the page's own may be in a script that is broken
        check_readable(document, {kind, *families})
    described = [item for item in found if item.via not in _MENTIONS]
    return _merged(described or found) if kind.lower() == "product" else described or found


def _merged(products: list[Item]) -> list[Item]:
    """A review widget describes the product again in a script of its own, without offers."""
    scripted = [p for p in products if p.parent is None and p.element is None]
    sold = [p for p in scripted if "offers" in p.data]
    if len(sold) != 1 or not _name(main := sold[0]):
        return products
    sku = main.data.get("sku")
    echoes = [
        p
        for p in scripted
        if p.script is not main.script and _name(p) == _name(main) and p.data.get("sku", sku) == sku
    ]
    if not echoes:
        return products
    whole = replace(main, data={k: v for p in (*echoes, main) for k, v in p.data.items()})
    return [whole if p is main else p for p in products if p not in echoes]


def _one_of(peers: list[Item], document: Document) -> list[Item]:
    """Those named as the one whose name is like the heading or the title, or else as the first."""
    names = list(dict.fromkeys(filter(None, map(_name, peers))))
    if len(names) < 2:
        return peers
    heading = document.once(_landmarks, document)[1]
    title = heading_key(document.root.findtext(".//title") or "") if document.kind == "html" else ""
    alike = (n for text in (heading, title) if text for n in names if n in text or text in n)
    name = next(alike, names[0])
    return [peer for peer in peers if _name(peer) in (name, "")]


def _subject(item: Item) -> Item:
    """The outermost thing that it is part of, short of a list or the page."""
    subject = item
    for holder in item.lineage[1:]:
        if not holder.types or any(
            t in _LISTS or t.endswith(("Page", "Site")) for t in holder.types
        ):
            break
        subject = holder
    return subject


def _family(item: Item) -> str:
    known = (kind for kind in _SUBTYPES if _is_a(item, kind))
    return next(known, item.types[0] if item.types else "")


def _is_beside(item: Item) -> bool:
    """Whether the page itself says that it is a recommendation."""
    for step in item.lineage:
        if step.via in RELATED:
            return True
        if not _LISTS.isdisjoint(step.types) and RECOMMENDATIONS.search(str(step.summary or "")):
            return True
    place = item.script if item.element is None else item.element
    for box in () if place is None else place.iterancestors("div", "section", "aside", "ul"):
        named = RECOMMENDATIONS.search(f"{box.get('class', '')} {box.get('id', '')}")
        if named and next(box.iter("h1"), None) is None:
            return True
    return False


def _is_listed(item: Item) -> bool:
    if any(not _LISTS.isdisjoint(holder.types) for holder in item.lineage[1:]):
        return True
    return item.element is not None and next(item.element.iterancestors("aside"), None) is not None


def _principal(peers: list[Item], document: Document) -> list[Item]:
    """Those that the page shows to be its subject; else those outside any list; else all."""
    peers = [item for item in peers if not _is_listed(item)] or peers
    if len(peers) == 1 or _is_listed(peers[0]):
        return peers
    addresses, heading = document.once(_landmarks, document)
    chosen = {
        item
        for item in peers
        if item.via == "mainEntity"
        or not addresses.isdisjoint(_addresses(item, document))
        or (heading and _name(item) == heading)
        or (item.element is not None and next(item.element.iter("h1"), None) is not None)
    }
    kin = {mark for item in chosen for mark in _kinship(item)}
    return [item for item in peers if item in chosen or kin & _kinship(item)] if chosen else peers


def _landmarks(document: Document) -> tuple[set[str], str]:
    """The page's addresses and its heading."""
    if document.kind != "html":
        return _pages([document.url]), ""
    canonical = document.root.xpath("//link[@rel='canonical']/@href")
    urls = [document.url, *filter(None, map(document.resolve, canonical))]
    headings = [heading_key(text_of(h1)) for h1 in document.root.iter("h1")]
    return _pages(urls), headings[0] if len(headings) == 1 else ""


def _addresses(item: Item, document: Document) -> set[str]:
    """An `@id` such as `#item-2` is on every page's own address, and so tells nothing."""
    names = ("url", "mainEntityOfPage") if "url" in item.data else ("@id", "mainEntityOfPage")
    values = [value for name in names for value in listed(item.data.get(name))]
    hrefs = [v.get("@id") if isinstance(v, dict) else v for v in values]
    urls = (document.resolve(href) for href in hrefs if isinstance(href, str) and href[:1] != "#")
    return _pages(urls)


def _pages(urls: Iterable[str | None]) -> set[str]:
    """A variant's `#/red` is on the product's own page."""
    return {identity(without_fragment(url)) for url in urls if url}


def _name(item: Item) -> str:
    names = listed(item.data.get("name"))
    return heading_key(names[0]) if names and isinstance(names[0], str) else ""


def _kinship(item: Item) -> set[object]:
    """What its variants, and its description in the other syntax, have in common with it."""
    group = item.data.get("isVariantOf") or item.data.get("inProductGroupWithID")
    if isinstance(group, dict):
        group = group.get("@id") or group.get("productGroupID") or group.get("name")
    return {mark for mark in (_name(item), group) if mark and isinstance(mark, str)}

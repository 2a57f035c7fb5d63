"""The sources that may lead from a row to one place in it."""

from collections.abc import Iterator

from pipeline.learn.search.css import CssPath, css_tag, like_siblings, paths, steps
from pipeline.learn.search.labels import headers, labels_of
from pipeline.learn.search.names import (
    HEADINGS,
    aside_of,
    classes,
    fragility,
    lineage,
    resembles,
    words,
)
from pipeline.learn.search.places import Place, cells_of
from pipeline.learn.search.scopes import RowScope
from pipeline.model.spec import Source
from pipeline.parse.markup.text import Element
from pipeline.parse.selectors.sources import table_of

Priced = tuple[Source, float]

_LINKS = ("href", "src", "content", "datetime")


def sources_for(place: Place, scope: RowScope, field: str) -> Iterator[Priced]:
    """They are guesses: only reading one shows that it finds the place, and finds it first."""
    if place.element is None:
        yield place.json_source, _json_cost(place, field)
        return
    if place.is_shown or place.attribute == "href":
        extra = 3.0 * (place.attribute is not None)
        yield from ((Source(label=(t,)), cost + extra) for t, cost in labels_of(place, field))
        yield from _columns(place.element, scope, field)
    if place.own_text:
        yield from _own_texts(place.element, place.own_text, scope)
        return
    suffix, extra = _attribute(place.attribute, field)
    if scope.is_page and (aside_of(place.element) is not None or place.element.tag == "title"):
        extra += 8
    if scope.part_with(place.element) is None:
        yield from _outside(place.element, scope)
    for step in _routes(place.element, scope, field):
        yield Source(css=(step.css + suffix or ":scope",)), step.cost + extra


def _json_cost(place: Place, field: str) -> float:
    assert place.leaf
    leaf, holder = place.leaf, place.holder
    start = 0 if holder.item else 3.5 if holder.css else 1
    if holder.item and leaf.path.split(".")[0].startswith(("itemListElement", "isRelatedTo")):
        start = 9
    unlike = 0 if words(leaf.key) == words(field) else 0.2 if resembles(leaf.path, field) else 0.6
    minor = 0.4 * (holder.item in ("Offer", "Brand", "Organization", "WebPage", "ListItem"))
    return start + unlike + minor + 0.05 * leaf.path.count(".") + 0.3 * leaf.positions


def _attribute(name: str | None, field: str) -> tuple[str, float]:
    if name is None:
        return "", 0
    apt = name in _LINKS or (name.startswith("data-") and resembles(name, field))
    return f"::attr({name})", 0.2 if apt else 2.5


def _routes(element: Element, scope: RowScope, field: str) -> list[CssPath]:
    part = scope.part_with(element)
    if part is None:
        return []
    inside = [CssPath("", 1)] if element is part else paths(element, part, field)
    if part is scope.node:
        return inside
    between = scope.tail[: scope.tail.index(part)]
    hops = "".join(f"+ {css_tag(sibling)} " for sibling in between)
    return [
        CssPath(f"{hops}+ {head.css} {step.css}".strip(), head.cost / 2 + step.cost + len(between))
        for head in [*steps(part, field)[:3], CssPath(css_tag(part), 3)]
        for step in sorted(inside, key=lambda step: step.cost)[:40]
    ]


def _columns(element: Element, scope: RowScope, field: str) -> Iterator[Priced]:
    table = table_of(scope.node, scope.document) if scope.in_table else None
    if table:
        holders = set(lineage(element))
        named = zip(cells_of(table, scope.node), scope.document.once(headers, table), strict=False)
        for cell, name in named:
            if name and cell in holders:
                yield Source(column=(name,)), 0.8 - 0.5 * resembles(name, field)


def _own_texts(element: Element, number: int, scope: RowScope) -> Iterator[Priced]:
    """CSS cannot leave out the text of an element's children."""
    part = scope.part_with(element)
    if part is None:
        return
    tag = css_tag(element)
    start = "." if part is scope.node else f"following-sibling::*[{scope.tail.index(part) + 1}]"
    holders = [(start, 3.0)]
    if element is not part:
        place = like_siblings(element, preceding=True) + 1
        holders = [(f"{start}//{tag}", 5.5), (f"{start}//{tag}[{place}]", 7.5)]
        holders += (
            (f'{start}//{tag}[contains(@class, "{name}")]', fragility(name) + 1)
            for name in classes(element)
        )
    for holder, cost in holders:
        for which, extra in ((f"[{number}]" if number > 1 else "", 1.0), ("[last()]", 1.2)):
            path = f"{holder}/text()[normalize-space()]{which}".removeprefix("./" * (holder == "."))
            yield Source(xpath=(path,)), cost + extra


def _outside(element: Element, scope: RowScope) -> Iterator[Priced]:
    """A heading that several rows stand under."""
    if element.tag in (*HEADINGS, "caption"):
        yield Source(xpath=(f"preceding::{css_tag(element)}[1]",)), 5
        for name in classes(element):
            test = f'{css_tag(element)}[contains(@class, "{name}")]'
            yield Source(xpath=(f"preceding::{test}[1]",)), 5 + fragility(name) / 4

"""The sources that may lead from a row to one place in it, with costs on the scale of `css`."""

from collections.abc import Iterator
from itertools import islice

from pipeline.learn.search.css import (
    ANY_TAG,
    DATA_NAME,
    POSITION,
    SLIGHT,
    TELLING_TAG,
    CssPath,
    css_tag,
    like_siblings,
    paths,
    steps,
)
from pipeline.learn.search.labels import cells_of, headers, is_label, may_be_label, previous
from pipeline.learn.search.names import (
    CHOSEN_NAME,
    HEADINGS,
    aside_of,
    classes,
    fragility,
    lineage,
    resembles,
    words,
)
from pipeline.learn.search.places import Place, source_of
from pipeline.learn.search.scopes import RowScope
from pipeline.model.spec import Source
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.selectors.sources import table_of

Priced = tuple[Source, float]

HEADER = 0.8  # a column's header is the page's own word for the value
MARKED_LABEL = 1.2  # a `th`, a `dt`, or a text with a colon
LIKELY_LABEL = 4.2  # bold text, a small heading or the cell before: better than a plain tag
ANY_TEXT = 12  # as a label, it is the last resort
MAX_LABEL_WORDS = 5  # more make a sentence, which will differ on the next page
XPATH = 1  # harder to read than the same in CSS
UNUSUAL_ATTRIBUTE = 2.5  # what the reader sees comes first
IN_SCRIPT = 3.5  # likewise, and a script's data is nobody's public interface
ELSEWHERE = 8  # in a menu, a box of recommendations or the title

_LINKS = ("href", "src", "content", "datetime")
_LIKELY_LABELS = ("b", "strong", "td", *HEADINGS[1:])
_OTHER_THINGS = ("itemListElement", "isRelatedTo")
_MINOR_ITEMS = ("Offer", "Brand", "Organization", "WebPage", "ListItem")


def sources_for(place: Place, scope: RowScope, field: str) -> Iterator[Priced]:
    """They are guesses: only reading one shows that it finds the place, and finds it first."""
    element = place.element
    if element is None:
        yield _in_data(place, field)
        return
    if place.second_half is not None:
        halves = zip(_xpaths(element, scope), _xpaths(place.second_half, scope), strict=False)
        for (one, cost), (other, more) in halves:
            yield Source(xpath=(f'concat({one}, " ", {other})',)), max(cost, more) + XPATH
        return
    suffix, extra = _attribute(place.attribute, field)
    if scope.is_page and (aside_of(element) is not None or element.tag == "title"):
        extra += ELSEWHERE
    if scope.is_page and any(holder.tag == "h1" for holder in lineage(element)):
        extra -= XPATH + 1  # the page's subject, even where a label elsewhere has the same word
    if place.is_shown or place.attribute == "href":
        inner = 0 if place.is_shown else UNUSUAL_ATTRIBUTE
        yield from ((source, cost + extra + inner) for source, cost in _labelled(place, field))
        yield from _columns(element, scope, field)
    if place.own_text:
        nth = f"[{place.own_text}]" if place.own_text > 1 else ""
        for holder, cost in _xpaths(element, scope):
            text = f"{holder}/text()[normalize-space()]".removeprefix("./" * (holder == "."))
            yield Source(xpath=(text + nth,)), cost + extra + XPATH
            yield Source(xpath=(text + "[last()]",)), cost + extra + XPATH + SLIGHT
    elif scope.part_with(element) is None:
        yield from _heading_above(element)
    else:
        for path in _routes(element, scope, field):
            yield Source(css=(path.css + suffix or ":scope",)), path.cost + extra
            if element.tag == "img" and place.attribute in ("src", "data-src") and path.css:
                yield Source(css=(path.css,)), path.cost  # `as: url` knows lazy images


def _in_data(place: Place, field: str) -> Priced:
    assert place.leaf
    leaf, holder = place.leaf, place.holder
    cost = (
        0
        if holder.item
        else IN_SCRIPT
        if holder.css
        else TELLING_TAG
        if holder.hydration
        else DATA_NAME
    )
    cost += ELSEWHERE * bool(holder.item and leaf.path.startswith(_OTHER_THINGS))
    unlike = 0 if words(leaf.key) == words(field) else 1 if resembles(leaf.path, field) else 3
    flaws = unlike + 2 * (holder.item in _MINOR_ITEMS) + leaf.path.count(".") / 4
    return source_of(leaf, holder), cost + 2 * SLIGHT * (flaws + 1.5 * leaf.positions)


def _attribute(name: str | None, field: str) -> tuple[str, float]:
    if name is None:
        return "", 0
    apt = name in _LINKS or (name.startswith("data-") and resembles(name, field))
    return f"::attr({name})", SLIGHT if apt else UNUSUAL_ATTRIBUTE


def _labelled(place: Place, field: str) -> Iterator[Priced]:
    """By `label` or, where that reads more than the value, by XPath from the label."""
    element = place.element
    assert element is not None
    name, colon, rest = place.text.partition(":")
    if colon and place.is_shown and may_be_label(name) and not rest.startswith("//"):
        yield Source(label=(name.strip(),)), MARKED_LABEL + SLIGHT
    tag = css_tag(element)
    onward = (f"{tag}[1]", f"*[1]//{tag}", f"*[1]//{tag}")
    labels = list(zip(map(previous, islice(lineage(element), 3)), onward, strict=False))
    if place.own_text:
        before = (c for c in element if place.text in " ".join((c.tail or "").split()))
        labels = [(label, "text()[normalize-space()][1]") for label in before]
    elif place.is_shown:
        labels += [(label, "") for label in element[:1]]
    for label, step in labels:
        if label is None or not isinstance(label.tag, str) or not may_be_label(text_of(label)):
            continue
        text = text_of(label).rstrip(":： ")
        likely = label.tag in _LIKELY_LABELS and not any(map(str.isdigit, text))
        marked = is_label(label) or resembles(text, field)
        cost = MARKED_LABEL if marked else LIKELY_LABEL if likely else ANY_TEXT
        cost = ANY_TEXT if len(text.split()) > MAX_LABEL_WORDS else cost
        yield Source(label=(text,)), cost
        if step and cost < ANY_TEXT and '"' not in text and not place.attribute:
            anchor = f'.//{css_tag(label)}[starts-with(normalize-space(), "{text}")]'
            yield Source(xpath=(f"{anchor}/following-sibling::{step}",)), cost + XPATH


def _routes(element: Element, scope: RowScope, field: str) -> list[CssPath]:
    part = scope.part_with(element)
    assert part is not None
    inside = [CssPath("", DATA_NAME)] if element is part else paths(element, part, field)
    if part is scope.node:
        return inside
    between = scope.tail[: scope.tail.index(part)]
    hops = "".join(f"+ {css_tag(sibling)} " for sibling in between)
    return [
        CssPath(f"{hops}+ {head.css} {path.css}".strip(), head.cost / 2 + path.cost + len(between))
        for head in [*steps(part, field)[:3], CssPath(css_tag(part), ANY_TAG)]
        for path in sorted(inside, key=lambda path: path.cost)[:40]
    ]


def _columns(element: Element, scope: RowScope, field: str) -> Iterator[Priced]:
    if table := table_of(scope.node, scope.document) if scope.in_table else None:
        holders = set(lineage(element))
        names = scope.document.once(headers, table)
        for cell, name in zip(cells_of(table, scope.node), names, strict=False):
            if cell in holders:
                cost = POSITION - SLIGHT if name.startswith("#") else HEADER
                yield Source(column=(name,)), cost - SLIGHT * resembles(name, field)


def _xpaths(element: Element, scope: RowScope) -> list[tuple[str, float]]:
    """For what CSS cannot say: a text without its element's children, or two elements as one."""
    part, tag = scope.part_with(element), css_tag(element)
    if part is None:
        return []
    start = "." if part is scope.node else f"following-sibling::*[{scope.tail.index(part) + 1}]"
    if element is part:
        return [(start, CHOSEN_NAME + XPATH)]
    nth = f"{tag}[{like_siblings(element, preceding=True) + 1}]"
    found = [(f"{start}//{nth}", POSITION + XPATH)]
    found += [(f"{start}//{tag}", min(s.cost for s in steps(element) if s.css == tag) + XPATH)]
    for holder in islice(lineage(element, part), 2):
        for name in classes(holder):
            named = f'{start}//{css_tag(holder)}[contains(@class, "{name}")]'
            inner = holder is not element
            found.append((named + f"/{nth}" * inner, fragility(name) + XPATH + 3 * inner))
    return found


def _heading_above(element: Element) -> Iterator[Priced]:
    """One that several rows stand under."""
    if element.tag in (*HEADINGS, "caption"):
        tests = [
            ("", 0.0),
            *((f'[contains(@class, "{n}")]', fragility(n)) for n in classes(element)),
        ]
        for test, cost in tests:
            yield Source(xpath=(f"preceding::{element.tag}{test}[1]",)), ANY_TAG + cost * SLIGHT

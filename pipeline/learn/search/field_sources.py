"""The sources that may lead from a row to one place in it, with costs on the scale of `css`."""

import re
from collections.abc import Iterator
from itertools import islice

from msgspec.structs import replace

from pipeline.learn.search.css import (
    ANY_TAG,
    DATA_NAME,
    MAX_CONTEXTS,
    POSITION,
    SLIGHT,
    TELLING_TAG,
    CssPath,
    css_tag,
    like_siblings,
    names_of,
    paths,
    steps,
    tag_cost,
)
from pipeline.learn.search.data import Leaf
from pipeline.learn.search.names import (
    CHOSEN_NAME,
    TITLES,
    cells_of,
    classes,
    in_aside,
    is_label,
    lineage,
    may_be_label,
    previous,
    resembles,
    words,
)
from pipeline.learn.search.places import Place
from pipeline.learn.search.scopes import RowScope
from pipeline.model.spec import Source
from pipeline.parse.markup.text import HEADINGS, Element, text_of

Priced = tuple[Source, float]

HEADER = 0.8  # a column's header is the page's own word for the value
MARKED_LABEL = 1.2  # a `th`, a `dt`, or a text with a colon
LIKELY_LABEL = 4.2  # bold text, a small heading or the cell before: better than a plain tag
ANY_TEXT = 12  # as a label, it is the last resort
MAX_LABEL_WORDS = 5  # more make a sentence, which will differ on the next page
XPATH = 1  # harder to read than the same in CSS
UNUSUAL_ATTRIBUTE = 2.5  # what the reader sees comes first
IN_SCRIPT = 3.5  # likewise, and a script's data is nobody's public interface
OTHER_KEY = 0.25  # for each way in which a key is unlike the field's name, and each list index
HEADLINE = 2  # taken off the page's subject, even where a label elsewhere has the same word
MAX_PATHS = 40  # inside a row's tail
ELSEWHERE = 8  # in a menu, a box of recommendations or the title

_LETTERS = re.compile(r"[^\W\d_]+")
_LINKS = ("href", "src", "content", "datetime")
_LIKELY_LABELS = ("b", "strong", "td", *HEADINGS[1:])


def sources_for(place: Place, scope: RowScope, field: str) -> Iterator[Priced]:
    """They are guesses: only reading one shows that it finds the place, and finds it first."""
    if (element := place.element) is None:
        assert place.leaf
        yield _in_data(place.leaf, place.holder, field)
    elif place.second_half is not None:
        halves = zip(
            *(_xpaths(half, scope, field) for half in (element, place.second_half)), strict=False
        )
        for (one, cost), (other, more) in halves:
            yield Source(xpath=(f'concat({one}, " ", {other})',)), max(cost, more) + XPATH
    else:
        extra = _surcharge(place, scope, field)
        found = (*_labelled(place, field), *_by_markup(place, element, scope, field))
        yield from ((source, cost + extra) for source, cost in found)
        cells = cells_of(scope.node, scope.document) if scope.in_table else {}
        for header, cell in cells.items() if place.is_shown or place.attribute == "href" else ():
            if cell in lineage(element):
                cost = POSITION - SLIGHT if header.startswith("#") else HEADER
                yield Source(column=(header,)), cost - SLIGHT * resembles(header, field)


def _surcharge(place: Place, scope: RowScope, field: str) -> float:
    """For the kind of place, whichever way leads to it."""
    name, element = place.attribute or "", place.element
    apt = name in _LINKS or (name.startswith("data-") and resembles(name, field))
    cost = 0 if not name else SLIGHT if apt else UNUSUAL_ATTRIBUTE
    tags = [holder.tag for holder in lineage(element)] if scope.is_page else []
    aside = scope.is_page and (in_aside(element) or "title" in tags)
    return cost + ELSEWHERE * aside - HEADLINE * ("h1" in tags)


def _by_markup(place: Place, element: Element, scope: RowScope, field: str) -> Iterator[Priced]:
    if place.own_text:
        nth = f"[{place.own_text}]" if place.own_text > 1 else ""
        for holder, cost in _xpaths(element, scope, field):
            text = f"{holder}/text()[normalize-space()]".removeprefix("./" * (holder == "."))
            yield Source(xpath=(text + nth,)), max(cost + XPATH, POSITION * bool(nth))
    elif scope.part_with(element) is not None:
        suffix = f"::attr({place.attribute})" if place.attribute else ""
        for path in _routes(element, scope, field):
            yield Source(css=(path.css + suffix or ":scope",)), path.cost
            if element.tag == "img" and place.attribute in ("src", "data-src") and path.css:
                lazy = UNUSUAL_ATTRIBUTE if place.attribute == "data-src" else SLIGHT
                yield Source(css=(path.css,)), path.cost - lazy  # `as: url` knows lazy images
    elif element.tag in TITLES:  # one that several rows stand under
        for test in ["", *(f'[contains(@class, "{name}")]' for name in classes(element))]:
            yield Source(xpath=(f"preceding::{element.tag}{test}[1]",)), ANY_TAG


def _in_data(leaf: Leaf, holder: Source, field: str) -> Priced:
    cost = IN_SCRIPT if holder.css else TELLING_TAG if holder.hydration else DATA_NAME
    if holder.item:
        cost = SLIGHT * (holder.item != "Product")
    unlike = (words(leaf.key) != words(field)) + 2 * (not resembles(leaf.path, field))
    cost += OTHER_KEY * (unlike + leaf.positions) + SLIGHT * leaf.path.count(".")
    key = "column" if holder.table else "hydration" if holder.hydration else "json"
    return replace(holder, table=None, **{key: (leaf.path,)}), cost


def _labelled(place: Place, field: str) -> Iterator[Priced]:
    """By `label` or, where that reads more than the value, by XPath from the label."""
    element = place.element
    if element is None or place.attribute not in (None, "href"):
        return
    if place.attribute:
        yield from _links_called(field, text_of(element), place.text)
    name, colon, rest = place.text.partition(":")
    if colon and place.is_shown and may_be_label(name) and not re.match(r"\S*/", rest):
        yield Source(label=(name.strip(),)), MARKED_LABEL + SLIGHT
    tag = css_tag(element)
    onward = (f"{tag}[1]", f"*[1]//{tag}", f"*[1]//{tag}")
    labels = list(zip(map(previous, islice(lineage(element), 3)), onward, strict=False))
    if place.own_text:
        before = (c for c in element if place.text in " ".join((c.tail or "").split()))
        labels = [(label, "text()[normalize-space()][1]") for label in before]
    for label, step in labels:
        if label is None or not isinstance(label.tag, str) or not may_be_label(text_of(label)):
            continue
        text = text_of(label).rstrip(":： ")
        likely = label.tag in _LIKELY_LABELS and not any(map(str.isdigit, text))
        marked = is_label(label) or resembles(text, field)
        cost = MARKED_LABEL if marked else LIKELY_LABEL if likely else ANY_TEXT
        cost += OTHER_KEY * (not resembles(text, field))
        cost = ANY_TEXT if len(text.split()) > MAX_LABEL_WORDS else cost
        yield Source(label=(text,)), cost + UNUSUAL_ATTRIBUTE * bool(place.attribute)
        if cost < ANY_TEXT and '"' not in text and not place.attribute:
            anchor = f'.//{css_tag(label)}[starts-with(normalize-space(), "{text}")]'
            yield Source(xpath=(f"{anchor}/following-sibling::{step}",)), cost + XPATH


def _links_called(field: str, text: str, address: str) -> Iterator[Priced]:
    """By the field's name in a link's text or its address, as in "Agenda" or `agenda.pdf`."""
    for test, said in (':contains("{}")', text), ("[href*={}]", address):
        if word := next((w for w in _LETTERS.findall(said) if resembles(w, field)), None):
            yield Source(css=(f"a{test.format(word)}::attr(href)",)), TELLING_TAG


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
        for head in [*steps(part, field)[:MAX_CONTEXTS], CssPath(css_tag(part), ANY_TAG)]
        for path in sorted(inside, key=lambda path: path.cost)[:MAX_PATHS]
    ]


def _xpaths(element: Element, scope: RowScope, field: str) -> list[tuple[str, float]]:
    """For what CSS cannot say: a text without its element's children, or two elements as one."""
    part, tag = scope.part_with(element), css_tag(element)
    if part is None:
        return []
    start = "." if part is scope.node else f"following-sibling::*[{scope.tail.index(part) + 1}]"
    if element is part:
        return [(start, CHOSEN_NAME + XPATH)]
    nth = f"{tag}[{like_siblings(element, preceding=True) + 1}]"
    found = [(f"{start}//{nth}", POSITION), (f"{start}//{tag}", tag_cost(element))]
    found += ((f"{start}//{tag}{test}", cost) for _, test, cost in names_of(element, field))
    for parent in islice(lineage(element, part), 1, 2):
        step = nth if len(parent.findall(tag)) > 1 else tag
        for _, test, cost in names_of(parent, field):
            found.append((f"{start}//{css_tag(parent)}{test}/{step}", cost + TELLING_TAG))
    return [(path, cost + XPATH) for path, cost in found]

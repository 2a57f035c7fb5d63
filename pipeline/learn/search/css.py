"""CSS for an element, each selector with a cost: how likely a restyle is to break it."""

import json
import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from pipeline.learn.search.names import (
    CHOSEN_NAME,
    HEADINGS,
    IDENTIFIER,
    children,
    classes,
    fragility,
    lineage,
    resembles,
    shows_former,
    tag_of,
)
from pipeline.model.record import Record
from pipeline.parse.markup.text import Element

# The scale, with that of the classes in `names`. Its order matters more than its numbers.
DATA_NAME = 1  # schema.org, which a site keeps for the search engines
NAMING_ATTRIBUTE = 1.4  # `data-testid`, which it keeps for its own tests
ONLY_TAG = 1.6  # the `h1`, or any tag of XML
TELLING_TAG = 3  # a heading or a link, and likewise the stem of a name
ANY_TAG = 4.5
POSITION = 6.5
NUMBERED_ID = 9  # it belongs to one row
FULL_ROUTE = 11  # a position at each level
FIELDS_WORD = 0.7  # taken off a name that shares a word with the field's
SLIGHT = 0.1  # breaks a tie

MAX_STEPS = 8
MAX_ANCESTORS = 8
MAX_CONTEXTS = 3  # names of an ancestor, and ancestors that may be counted
MAX_RIVALS = 200

_TELLING = {"a", "address", "article", "dd", "del", "dt", "img", "ins", "main", "time"}
_NAMING = re.compile(
    r"itemprop|itemtype|property|name|rel|role|headers"
    r"|data-(?:test.*|qa.*|cy|automation.*|hook|field|label|th|col|column|role|component.*|ui|key|e2e)"
)
_STEM = re.compile(r"[A-Za-z][A-Za-z_-]{3,}")
_MODULE = re.compile(r"([A-Za-z]+(?:[-_]+[A-Za-z]+)*?_+)[A-Za-z0-9-]{5,8}(?:_\d+)?")


class CssPath(Record, frozen=True):
    css: str
    cost: float


def steps(element: Element, field: str = "") -> list[CssPath]:
    """What an element can be called wherever it stands, best first."""
    tag = css_tag(element)
    found = [CssPath(tag, _tag_cost(element))]
    for name, css, cost in _names(element):
        cost -= FIELDS_WORD * resembles(name, field)
        found += (CssPath(css, cost), CssPath(tag + css, cost + SLIGHT))
    found.sort(key=lambda step: step.cost)
    kept = found[:MAX_STEPS] + [s for s in found[MAX_STEPS:] if s.css[0] in ".[" or s.css == tag]
    return kept[: 2 * MAX_STEPS]


def positions(element: Element) -> list[CssPath]:
    tag = css_tag(element)
    if tag == "body":
        return [CssPath(tag, POSITION - 1)]
    before, after = like_siblings(element, preceding=True), like_siblings(element, preceding=False)
    last = f"nth-last-of-type({after + 1})" if after else "last-of-type"
    found = [
        CssPath(f"{tag}:nth-of-type({before + 1})", POSITION),
        CssPath(f"{tag}:{last}", POSITION + 2 * SLIGHT * (1 + after)),
    ]
    if not element.get("class"):
        found.append(CssPath(f"{tag}:not([class])", POSITION - 5 * SLIGHT))
    previous = next(element.itersiblings(etree.Element, preceding=True), None)
    if previous is not None and not shows_former(previous):
        anchor = steps(previous)[0]
        found.append(CssPath(f"{anchor.css} + {tag}", max(anchor.cost + 1, POSITION - 6 * SLIGHT)))
    return found


def paths(element: Element, top: Element, field: str = "", *, placed: bool = True) -> list[CssPath]:
    """Selectors that reach `element` from `top`. Only `placed` ones may count its siblings."""
    own = steps(element, field)
    found = own + list(_exclusions(element, top, own[0]))
    above = list(lineage(element, top))[1:]
    own = [s for n, s in enumerate(own) if n < MAX_STEPS / 2 or s.css == css_tag(element)]
    if placed:
        found += (counted := positions(element))
        own += counted
    for distance, ancestor in enumerate(above[:MAX_ANCESTORS]):
        named = [s for s in steps(ancestor, field) if s.css not in ("html", "body", "tbody")]
        near = distance < MAX_CONTEXTS and ancestor.tag != "tbody"
        contexts = named[:MAX_CONTEXTS] + (positions(ancestor) if near else [])
        route = " > ".join(css_tag(between) for between in reversed(above[:distance]))
        for context in contexts:
            for step in own:
                cost = _joint(context.cost, step.cost) + SLIGHT * distance
                found.append(CssPath(f"{context.css} {step.css}", cost))
                child = " > ".join(filter(None, [context.css, route, step.css]))
                found += (
                    [CssPath(child, cost + 2 * SLIGHT + distance / 2)]
                    if distance <= MAX_CONTEXTS
                    else []
                )
    if not above:
        found += (CssPath(f"> {step.css}", step.cost + 3 * SLIGHT) for step in own)
    last = positions(element)[0].css if placed else css_tag(element)
    route = " > ".join([*(positions(ancestor)[0].css for ancestor in reversed(above)), last])
    return [*found, CssPath(route if top.tag == "html" else f"> {route}", FULL_ROUTE)]


def like_siblings(element: Element, *, preceding: bool) -> int:
    return len(list(element.itersiblings(str(element.tag), preceding=preceding)))


def css_tag(element: Element) -> str:
    tag = tag_of(element)
    return tag if IDENTIFIER.fullmatch(tag) else "*"


def attribute_test(name: str, value: str) -> str:
    written = value if IDENTIFIER.fullmatch(value) else json.dumps(value, ensure_ascii=False)
    return f"[{name}={written}]"


def _joint(one: float, other: float) -> float:
    """Two names are a little worse than the better alone, and a position spoils any name."""
    low, high = sorted((one, other))
    return high + low / 5 if high >= POSITION - 1 else low + high / 4 + 3 * SLIGHT


def _tag_cost(element: Element) -> float:
    if element.tag == "h1" or element.getroottree().getroot().tag != "html":
        return ONLY_TAG
    if element.tag in HEADINGS:
        return TELLING_TAG - SLIGHT
    return TELLING_TAG if element.tag in _TELLING else ANY_TAG


def _names(element: Element) -> Iterator[tuple[str, str, float]]:
    for name, value in element.items():
        if _NAMING.fullmatch(name) and re.fullmatch(r"[\w :/.()-]{1,60}", value):
            if not re.search(r"\d", value):
                cost = DATA_NAME if name.startswith("item") else NAMING_ATTRIBUTE
                yield value, attribute_test(name, value), cost
            elif stem := _STEM.match(value):
                yield value, attribute_test(f"{name}^", stem[0]), TELLING_TAG
        elif re.fullmatch(r"data-[a-z-]+", name):
            yield name, f"[{name}]", TELLING_TAG - SLIGHT
    if IDENTIFIER.fullmatch(name := element.get("id", "")):
        numbered = re.search(r"\d", name)
        yield name, f"#{name}", NUMBERED_ID if numbered else fragility(name) - SLIGHT
        for part in _STEM.findall(name)[-1:] if numbered else ():
            if fragility(part) == CHOSEN_NAME:
                yield part, attribute_test("id*", part), TELLING_TAG + 1
    for index, name in enumerate(classes(element)[: 2 * MAX_STEPS]):
        yield name, f".{name}", fragility(name) + SLIGHT * index / 5
        if fragility(name) > POSITION and (stem := _MODULE.fullmatch(name)):
            yield name, attribute_test("class*", stem[1]), TELLING_TAG


def _exclusions(element: Element, top: Element, best: CssPath) -> Iterator[CssPath]:
    """`.price:not(.old)`: the element, and not those that share its best name."""
    ours = set(classes(element))
    parent = element.getparent()
    near = children(parent) if parent is not None and top.tag == "html" else top.iter(etree.Element)
    rivals = (other for other in islice(near, MAX_RIVALS) if ours & set(classes(other)))
    for name in list(dict.fromkeys(n for r in rivals for n in classes(r) if n not in ours))[:4]:
        yield CssPath(f"{best.css}:not(.{name})", best.cost + (fragility(name) + 1) / 2)

"""CSS for an element, each selector with a cost: how likely a restyle is to break it."""

import json
import re
from collections.abc import Iterator
from itertools import product

from pipeline.learn.search.names import (
    classes,
    fragility,
    is_name,
    lineage,
    previous,
    resembles,
    shows_former,
)
from pipeline.model.record import Record
from pipeline.parse.markup.text import HEADINGS, Element

# The scale, with that of the classes in `names`. Its order matters more than its numbers.
DATA_NAME = 1  # schema.org, which a site keeps for the search engines
NAMING_ATTRIBUTE = 1.4  # `data-testid`, which it keeps for its own tests
ONLY_TAG = 1.6  # the `h1`, or any tag of XML
TELLING_TAG = 3  # a heading or a link, and likewise the stem of a name
ANY_TAG = 4.5
POSITION = 6.5
POSITIONAL = POSITION - 1  # whatever costs so much rests on a position
NUMBERED_ID = 9  # it belongs to one row
FULL_ROUTE = 11  # a position at each level
FIELDS_WORD = 0.7  # taken off a name that shares a word with the field's
SLIGHT = 0.1  # breaks a tie

MAX_STEPS = 16  # names of one element, of which the best few are joined with an ancestor's
MAX_JOINED = 4
MAX_ANCESTORS = 8
MAX_CONTEXTS = 3  # names of an ancestor, and ancestors that may be counted

_TELLING = {"a", "address", "article", "dd", "del", "dt", "img", "ins", "main", "time"}
_NAMING = re.compile(
    r"itemprop|itemtype|property|name|rel|role|headers"
    r"|data-(?:test.*|qa.*|cy|automation.*|hook|field|label|th|col|column|role|component.*|ui|key|e2e)"
)
_NAME = re.compile(r"(?!no(?:follow|opener|referrer))(?:[^\W\d]|[ :/.()-]){1,60}")
_MODULE = re.compile(r"([A-Za-z]+(?:[-_]+[A-Za-z]+)*?_+)[A-Za-z0-9-]{5,8}(?:_\d+)?")


class CssPath(Record, frozen=True):
    css: str
    cost: float


def steps(element: Element, field: str = "") -> list[CssPath]:
    """What an element can be called wherever it stands, best first."""
    tag = css_tag(element)
    found = [CssPath(tag, tag_cost(element))]
    for css, _, cost in names_of(element, field):
        found += (CssPath(css, cost), CssPath(tag + css, cost + SLIGHT))
    return sorted(found, key=lambda step: step.cost)


def positions(element: Element) -> list[CssPath]:
    tag = css_tag(element)
    if tag == "body":
        return [CssPath(tag, POSITIONAL)]
    before, after = like_siblings(element, preceding=True), like_siblings(element, preceding=False)
    last = f"nth-last-of-type({after + 1})" if after else "last-of-type"
    found = [
        CssPath(f"{tag}:nth-of-type({before + 1})", POSITION),
        CssPath(f"{tag}:{last}", POSITION + 2 * SLIGHT * (1 + after)),
    ]
    if (neighbour := previous(element)) is not None and not shows_former(neighbour):
        anchor = steps(neighbour)[0]
        found.append(CssPath(f"{anchor.css} + {tag}", max(anchor.cost + 1, POSITION - 6 * SLIGHT)))
    return found


def paths(element: Element, top: Element, field: str = "", *, placed: bool = True) -> list[CssPath]:
    """Selectors that reach `element` from `top`. Only `placed` ones may count its siblings."""
    own = steps(element, field)
    found = list(own)
    above = list(lineage(element, top))[1:]
    own = [s for n, s in enumerate(own) if n < MAX_JOINED or s.css == css_tag(element)]
    if placed:
        found += (counted := positions(element))
        own += counted
    for distance, ancestor in enumerate(above[:MAX_ANCESTORS]):
        named = [s for s in steps(ancestor, field) if s.css not in ("html", "body", "tbody")]
        near = distance < MAX_CONTEXTS and ancestor.tag != "tbody"
        contexts = named[:MAX_CONTEXTS] + (positions(ancestor) if near else [])
        route = " > ".join(css_tag(between) for between in reversed(above[:distance]))
        for context, step in product(contexts, own):
            cost = _joint(context.cost, step.cost) + SLIGHT * distance
            found.append(CssPath(f"{context.css} {step.css}", cost))
            if distance <= MAX_CONTEXTS:
                child = " > ".join(filter(None, [context.css, route, step.css]))
                found.append(CssPath(child, cost + 2 * SLIGHT + distance / 2))
    if not above:
        found += (CssPath(f"> {step.css}", step.cost + 3 * SLIGHT) for step in own)
    last = positions(element)[0].css if placed else css_tag(element)
    route = " > ".join([*(positions(ancestor)[0].css for ancestor in reversed(above)), last])
    return [*found, CssPath(route if top.tag == "html" else f"> {route}", FULL_ROUTE)]


def like_siblings(element: Element, *, preceding: bool) -> int:
    return len(list(element.itersiblings(str(element.tag), preceding=preceding)))


def css_tag(element: Element) -> str:
    tag = str(element.tag).rpartition("}")[2]
    return tag if is_name(tag) else "*"


def attribute_test(name: str, value: str) -> str:
    written = value if is_name(value) else json.dumps(value, ensure_ascii=False)
    return f"[{name}={written}]"


def _joint(one: float, other: float) -> float:
    """Two names are a little worse than the better alone, and a position spoils any name."""
    low, high = sorted((one, other))
    return high + low / 5 if high >= POSITIONAL else low + high / 4 + 3 * SLIGHT


def tag_cost(element: Element) -> float:
    if element.tag == "h1" or element.getroottree().getroot().tag != "html":
        return ONLY_TAG
    if element.tag in HEADINGS:
        return TELLING_TAG - SLIGHT
    return TELLING_TAG if element.tag in _TELLING else ANY_TAG


def names_of(element: Element, field: str) -> Iterator[tuple[str, str, float]]:
    """Each as a test in CSS and in XPath, with its cost."""
    for name, css, xpath, cost in _names(element):
        yield css, f"[{xpath}]", cost - FIELDS_WORD * resembles(name, field)


def _names(element: Element) -> Iterator[tuple[str, str, str, float]]:
    for name, value in element.items():
        if _NAMING.fullmatch(name) and _NAME.fullmatch(value):
            cost = DATA_NAME if name.startswith("item") else NAMING_ATTRIBUTE
            yield value, attribute_test(name, value), f'@{name}="{value}"', cost
        elif re.fullmatch(r"data-[a-z-]+", name):
            yield name, f"[{name}]", f"@{name}", TELLING_TAG - SLIGHT
    if is_name(name := element.get("id", "")):
        cost = NUMBERED_ID if re.search(r"\d", name) else fragility(name) - SLIGHT
        yield name, f"#{name}", f'@id="{name}"', cost
    for index, name in enumerate(classes(element)[:MAX_STEPS]):
        cost = fragility(name) + SLIGHT * index / MAX_STEPS
        yield name, f".{name}", f'contains(@class, "{name}")', cost
        if cost > POSITION and (stem := _MODULE.fullmatch(name)):
            css = attribute_test("class*", stem[1])
            yield name, css, f'contains(@class, "{stem[1]}")', TELLING_TAG

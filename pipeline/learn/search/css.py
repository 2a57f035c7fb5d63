"""CSS for an element, each selector with a cost: how likely a restyle is to break it.

1  schema.org and other attributes that name a thing     4.5  a plain tag
2  a class or an id that a person chose                  6.5  a position
3  a tag with a meaning                                  7.5  a generated or a utility class
"""

import json
import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from pipeline.learn.search.names import (
    HEADINGS,
    IDENTIFIER,
    STRUCK,
    children,
    classes,
    fragility,
    is_former,
    lineage,
    naming,
    resembles,
    tag_of,
)
from pipeline.model.record import Record
from pipeline.parse.markup.text import Element

POSITION = 6.5
MAX_STEPS = 8
MAX_ANCESTORS = 8

_TELLING = {"a", "address", "article", "dd", "del", "dt", "img", "ins", "main", "time"}
_NAMING = re.compile(
    r"itemprop|itemtype|property|name|rel|role|headers"
    r"|data-(?:test.*|qa.*|cy|automation.*|hook|field|label|th|col|column|role|component|ui|key)"
)
_MODULE = re.compile(r"([A-Za-z]+(?:[-_]+[A-Za-z]+)*?_+)[A-Za-z0-9-]{5,8}(?:_\d+)?")


class CssPath(Record, frozen=True):
    css: str
    cost: float


def steps(element: Element, field: str = "") -> list[CssPath]:
    """What an element can be called wherever it stands, best first."""
    tag = css_tag(element)
    found = [CssPath(tag, _tag_cost(element))]
    for name, css, cost in _names(element):
        cost -= 0.7 * resembles(name, field)
        found += (CssPath(css, cost), CssPath(tag + css, cost + 0.1))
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
        CssPath(f"{tag}:{last}", POSITION + 0.2 + 0.2 * after),
    ]
    if not element.get("class"):
        found.append(CssPath(f"{tag}:not([class])", POSITION - 0.5))
    previous = next(element.itersiblings(etree.Element, preceding=True), None)
    if previous is not None and previous.tag not in STRUCK and not is_former(naming(previous)):
        anchor = steps(previous)[0]
        found.append(CssPath(f"{anchor.css} + {tag}", max(anchor.cost + 1, POSITION - 0.6)))
    return found


def paths(element: Element, top: Element, field: str = "", *, placed: bool = True) -> list[CssPath]:
    """Selectors that reach `element` from `top`. Only `placed` ones may count its siblings."""
    own = steps(element, field)
    found = own + list(_exclusions(element, top, own[0]))
    above = list(lineage(element, top))[1:]
    own = own[:4] + [step for step in own[4:] if step.css == css_tag(element)]
    if placed:
        found += (counted := positions(element))
        own += counted
    for distance, ancestor in enumerate(above[:MAX_ANCESTORS]):
        contexts = [s for s in steps(ancestor, field) if s.css not in ("html", "body", "tbody")][:3]
        contexts += positions(ancestor) if distance < 3 and ancestor.tag != "tbody" else []
        route = " > ".join(css_tag(between) for between in reversed(above[:distance]))
        for context in contexts:
            for step in own:
                cost = _joint(context.cost, step.cost) + 0.05 * distance
                found.append(CssPath(f"{context.css} {step.css}", cost))
                child = " > ".join(filter(None, [context.css, route, step.css]))
                found += [CssPath(child, cost + 0.2 + 0.5 * distance)] if distance < 4 else []
    if not above:
        found += (CssPath(f"> {step.css}", step.cost + 0.3) for step in own)
    last = positions(element)[0].css if placed else css_tag(element)
    route = " > ".join([*(positions(ancestor)[0].css for ancestor in reversed(above)), last])
    return [*found, CssPath(route if top.tag == "html" else f"> {route}", 11)]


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
    return high + 0.2 * low if high >= POSITION - 1 else low + 0.25 * high + 0.3


def _tag_cost(element: Element) -> float:
    if element.tag == "h1" or element.getroottree().getroot().tag != "html":
        return 1.6
    return 2.9 if element.tag in HEADINGS else 3 if element.tag in _TELLING else 4.5


def _names(element: Element) -> Iterator[tuple[str, str, float]]:
    for name, value in element.items():
        if _NAMING.fullmatch(name) and re.fullmatch(r"[\w :/.()-]{1,60}", value):
            if not re.search(r"\d", value):
                yield value, attribute_test(name, value), 1 if name.startswith("item") else 1.4
            elif stem := re.match(r"[A-Za-z][A-Za-z_-]{3,}", value):
                yield value, attribute_test(f"{name}^", stem[0]), 3
        elif re.fullmatch(r"data-[a-z-]+", name):
            yield name, f"[{name}]", 2.9
    if IDENTIFIER.fullmatch(name := element.get("id", "")):
        yield name, f"#{name}", 9 if re.search(r"\d", name) else fragility(name) - 0.1
    for index, name in enumerate(classes(element)[: 2 * MAX_STEPS]):
        yield name, f".{name}", fragility(name) + 0.02 * index
        if fragility(name) > POSITION and (stem := _MODULE.fullmatch(name)):
            yield name, attribute_test("class*", stem[1]), 3


def _exclusions(element: Element, top: Element, best: CssPath) -> Iterator[CssPath]:
    """`.price:not(.old)`: the element, and not those that share its best name."""
    ours = set(classes(element))
    parent = element.getparent()
    near = children(parent) if parent is not None and top.tag == "html" else top.iter(etree.Element)
    rivals = (other for other in islice(near, 200) if ours & set(classes(other)))
    for name in list(dict.fromkeys(n for r in rivals for n in classes(r) if n not in ours))[:4]:
        yield CssPath(f"{best.css}:not(.{name})", best.cost + 0.5 * fragility(name) + 0.5)

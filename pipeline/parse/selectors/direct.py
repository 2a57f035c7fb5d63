"""The first match of the commonest selectors, such as `h3 a.name::attr(href)`, without XPath.

Inside a row, starting XPath costs more than the search, and it cannot stop at the first match.
"""

import re
from collections.abc import Callable, Iterator

from lxml import etree

from pipeline.parse.markup.text import Element

Direct = Callable[[Element], Element | str | None]

_SIMPLE = re.compile(r"(?P<steps>[\w. -]*?)(?:(?<! )::attr\((?P<name>[a-z][a-z0-9-]*)\))?", re.A)
_STEP = re.compile(r"([a-z][a-z0-9]*)?(?:\.([a-zA-Z_][\w-]*))?", re.A)
_SPACES = re.compile(r"[ \t\r\n]+")


def direct_search(selector: str) -> Direct | None:
    """For HTML. None unless the selector is one or two steps of a tag, a class or both."""
    found = _SIMPLE.fullmatch(selector.removesuffix("::text"))
    steps = [_STEP.fullmatch(step) for step in found["steps"].split() or [""]] if found else []
    if not found or len(steps) > 2 or not all(steps):
        return None
    *outer, (tag, name) = (step.groups() for step in steps if step)
    attribute = found["name"]
    if not outer:
        return lambda row: _first(row.iter(tag or etree.Element), name, attribute)
    outer_tag, outer_name = outer[0]

    def search(row: Element) -> Element | str | None:
        for holder in row.iter(outer_tag or etree.Element):
            if outer_name is None or _has_class(holder, outer_name):
                match = _first(holder.iterdescendants(tag or etree.Element), name, attribute)
                if match is not None:
                    return match
        return None

    return search


def _first(
    elements: Iterator[Element], name: str | None, attribute: str | None
) -> Element | str | None:
    for element in elements:
        # Most elements lack the name altogether, which is quicker to see.
        if name is None or (name in element.get("class", "") and _has_class(element, name)):
            if attribute is None:
                return element
            if (value := element.get(attribute)) is not None:
                return value
    return None


def _has_class(element: Element, name: str) -> bool:
    classes = element.get("class")
    return (
        classes is not None
        and name in classes
        and (classes == name or name in _SPACES.split(classes))
    )

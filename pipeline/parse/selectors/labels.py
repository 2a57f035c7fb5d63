"""The value that stands beside a label."""

import re
from collections.abc import Iterator
from itertools import islice

from lxml import etree

from pipeline.parse.markup.text import HEADINGS, Element, collapse, heading_key, is_seen, text_of

MAX_LABEL_LENGTH = 120
_LABEL_CHILDREN = 5  # an element with more holds a section, not a label
_LABEL_ELEMENTS = 30  # likewise, at any depth
_MARK_CHARS = 3  # that may follow a label, such as a tooltip's "?"

_LABELS = ("th", "dt", "label")
_CELLS = ("td", "th")
_COLON = re.compile("[:：]")
_INLINE = frozenset(["a", "abbr", "b", "em", "font", "i", "small", "span", "strong", "sup", "u"])
_NEVER = frozenset(["script", "style", "title", "option", "html", "head", "body", "tr"])


def labelled(scope: Element, label: str) -> list[Element | str]:
    """A `th`, `dt` or `label` with that text wins; then any element; then `Label: value` text."""
    wanted = heading_key(label)
    proper = [element for element in scope.iter(*_LABELS) if _says(element, wanted)]
    if found := [value for element in proper for value in _beside(element, scope)]:
        return found
    if proper:
        return []
    for element in scope.iterdescendants(etree.Element):
        if element.tag in _NEVER or not element.text or not _says(element, wanted):
            continue
        if next(element.iterancestors("nav", "thead"), None) is None:
            found += _beside(element, scope)
    return found or list(filter(None, _within_text(scope, wanted)))


def _says(element: Element, wanted: str) -> bool:
    if len(element) > _LABEL_CHILDREN or len(collapse(element.text or "")) > MAX_LABEL_LENGTH:
        return False
    own = heading_key(element.text or "")
    if own == wanted and (not len(element) or element.tag in _LABELS):
        return len(heading_key(text_of(element))) <= len(wanted) + _MARK_CHARS
    if not wanted.startswith(own):
        return False
    is_small = next(islice(element.iter(), _LABEL_ELEMENTS, None), None) is None
    return is_small and heading_key(text_of(element)) == wanted


def _beside(label: Element, scope: Element) -> list[Element | str]:
    if label.tag == "label" and (control := label.find(".//input[@value]")) is not None:
        return [_value_in(control)]
    while (parent := label.getparent()) is not None and _only_wraps(parent, label, scope):
        label = parent
    if label.tag in _CELLS:
        return _beside_cell(label)
    if label.tag == "dt":
        return _definitions(label)
    if label.tag == "label" and (target := label.get("for")):
        for control in scope.xpath(".//*[@id = $id]", id=target):
            return [_value_in(control)]
    return _rest_of_line(label)


def _value_in(control: Element) -> Element | str:
    if control.tag == "select":
        chosen = control.findall(".//option[@selected]") or control.findall(".//option")
        return chosen[0] if chosen else ""
    return control.get("value", "") if control.tag == "input" else control


def _only_wraps(parent: Element, label: Element, scope: Element) -> bool:
    if parent is scope or parent.tag == "li" or label.tag in (*_CELLS, "dt") or len(parent) > 1:
        return False
    return heading_key(text_of(parent)) == heading_key(text_of(label))


def _beside_cell(label: Element) -> list[Element | str]:
    """The next cell; or, in a row of headings, the cell below."""
    row = label.getparent()
    cells = [] if row is None else list(row.iterchildren(*_CELLS))
    if row is not None and all(cell.tag == "th" for cell in cells):
        below = row.xpath("(following-sibling::tr | parent::thead/../tbody/tr)[1][not(th)]/td")
        if len(below) == len(cells):
            return [below[cells.index(label)]]
    after = (cell for cell in label.itersiblings(*_CELLS) if text_of(cell) != ":")
    return [cell] if (cell := next(after, None)) is not None else []


def _definitions(term: Element) -> list[Element | str]:
    found: list[Element | str] = []
    for sibling in term.itersiblings("dt", "dd"):
        if sibling.tag == "dt":  # a term without a value must not get its neighbour's
            break
        found.append(sibling)
    return found


def _rest_of_line(label: Element) -> list[Element | str]:
    """What follows, up to a line break or the next label."""
    parts = [(label.tail or "").lstrip().lstrip(":：")]
    for sibling in label.itersiblings(etree.Element):
        if sibling.tag in _INLINE and not is_seen(sibling):
            parts.append(sibling.tail or "")
            continue
        said = text_of(sibling)
        begun = bool(collapse("".join(parts)))
        if sibling.tag in _LABELS or (len(said) > 1 and said.endswith((":", "："))):
            break
        if sibling.tag == label.tag and label.tag in HEADINGS:
            break
        if not begun and (sibling.tail or "").lstrip().startswith(":") and said:
            break
        if sibling.tag == "br" and not begun and ":" not in (sibling.tail or ""):
            parts.append(sibling.tail or "")
        elif begun and (sibling.tag not in _INLINE or sibling.tag == label.tag):
            break
        elif not begun and said == ":":
            parts.append(sibling.tail or "")
        elif not begun and not (sibling.tag in _INLINE and collapse(sibling.tail or "")):
            return [sibling]
        else:
            parts += (said, sibling.tail or "")
    text = collapse("".join(parts))
    return [text] if text else []


def _within_text(scope: Element, wanted: str) -> Iterator[str]:
    for element in scope.iter(etree.Element):
        if element.tag in _NEVER:
            continue
        own = element.text or ""
        name, value = _halves(own)
        if name and heading_key(name) == wanted:
            one_line = all(child.tag in _INLINE for child in element)
            yield collapse(_halves(text_of(element))[1] if one_line else value)
        name, value = _halves(element.tail or "")
        if name and element is not scope and heading_key(name) == wanted:
            yield collapse(value)


def _halves(text: str) -> tuple[str, str]:
    """What stands before and after the first colon, if there is one."""
    colon = _COLON.search(text)
    return (text[: colon.start()], text[colon.end() :]) if colon else ("", "")

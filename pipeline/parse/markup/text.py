"""What an element says to a reader."""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from copy import deepcopy
from html import escape
from typing import TypeAlias
from unicodedata import normalize

from lxml import etree

Element: TypeAlias = etree._Element

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
_UNSEEN = frozenset(["script", "style", "template"])
_BLOCKS = frozenset(
    """address article aside blockquote body br caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr legend li main
    menu nav ol optgroup option p pre section summary table tbody td tfoot th thead title tr
    ul""".split()  # noqa: SIM905
)
_HIDDEN_STYLE = re.compile(r"display\s*:\s*none|visibility\s*:\s*hidden", re.I)
_BRACKETED = re.compile(r"(?:\[[^\[\]]{1,30}\] ?)+")  # "[3]", "[note 1]", "[citation needed]"
_NOTE_MARK = re.compile(r"[*†‡§]+|\(?\w{1,2}\)")
_LINKED_MARK = re.compile(r"[\w*†‡§,]{1,4}")
_LEFT_OUT: ContextVar[frozenset[Element]] = ContextVar("left_out", default=frozenset())
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\ufeff"))
_TYPOGRAPHY = str.maketrans("’‘“”‐‑–", "''\"\"---", "\u200e\u200f\u202a\u202b\u202c")


def collapse(text: str) -> str:
    """Runs of white space, no-break spaces included, as one space; none at the ends."""
    if not text.isascii() and ("\u00ad" in text or "\u200b" in text or "\ufeff" in text):
        text = text.translate(_INVISIBLE)
    return " ".join(text.split())


def text_of(element: Element, *, hidden: bool = False) -> str:
    """The text inside that `is_seen`, or with `hidden` all but code. Blocks and `<br>` part words.

    The element itself may be hidden, as a closed tab is.
    """
    if not len(element):
        return collapse(element.text or "")
    parts, out = [element.text or ""], _LEFT_OUT.get()
    waiting: list[Element | str] = list(reversed(element))
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            parts.append(node)
            continue
        tag = node.tag
        gap = " " if tag in _BLOCKS else ""
        if tag in _UNSEEN or not isinstance(tag, str) or not (hidden or _is_shown(node, tag, out)):
            parts += (gap, node.tail or "")
        elif len(node):
            parts += (gap, node.text or "")
            waiting.append(gap + (node.tail or ""))
            waiting.extend(reversed(node))
        else:
            parts += (gap, node.text or "", gap, node.tail or "")
    return collapse("".join(parts))


def is_seen(node: Element) -> bool:
    """Whether its text counts in that of the element around it."""
    tag = node.tag
    return isinstance(tag, str) and tag not in _UNSEEN and _is_shown(node, tag, _LEFT_OUT.get())


def _is_shown(element: Element, tag: str, out: frozenset[Element]) -> bool:
    names = element.keys()  # one call, where most elements have neither
    if (("style" in names or "hidden" in names) and is_hidden(element)) or element in out:
        return False
    return not (tag in ("sup", "a") and _is_footnote_mark(element))


def is_hidden(element: Element) -> bool:
    """Whether its own attributes keep it from being displayed. No style sheet is read."""
    if (style := element.get("style")) and _HIDDEN_STYLE.search(style):
        return True
    return element.get("hidden") not in (None, "until-found") and is_html(element)


def is_html(element: Element) -> bool:
    """A feed is XML, and the markup that it quotes is not."""
    return isinstance(element.getroottree().parser, etree.HTMLParser)


def _is_footnote_mark(element: Element) -> bool:
    """Raised and in brackets, or a link to a note. Not the 2 of m², nor the cents of a price."""
    if element.tag == "a" and not _leads_to_note(element):
        return False
    text = collapse("".join(element.itertext()))
    if element.tag == "a":
        is_raised = len(element) == 1 and element[0].tag == "sup" and not element.text
        return bool(_BRACKETED.fullmatch(text) or (is_raised and _LINKED_MARK.fullmatch(text)))
    if _BRACKETED.fullmatch(text) or _NOTE_MARK.fullmatch(text):
        return True
    return any(map(_leads_to_note, element.iter("a")))


def _leads_to_note(link: Element) -> bool:
    return bool(link.get("href", "").partition("#")[2])


@contextmanager
def leaving_out(elements: frozenset[Element]) -> Iterator[None]:
    """Meanwhile these, and no others, are `left_out`. The page itself does not change."""
    token = _LEFT_OUT.set(elements)
    try:
        yield
    finally:
        _LEFT_OUT.reset(token)


def left_out() -> frozenset[Element]:
    return _LEFT_OUT.get()


def gap_around(element: Element) -> str:
    return " " if element.tag in _BLOCKS else ""


def markup_of(element: Element) -> str:
    """The HTML inside an element, less what is left out."""
    if not left_out().isdisjoint(element.iterdescendants()):
        original, element = element, deepcopy(element)
        for theirs, copy in zip(original.iterdescendants(), element.iterdescendants(), strict=True):
            if theirs in left_out():
                copy.tag = "left-out"
        etree.strip_elements(element, "left-out", with_tail=False)
    inside = (etree.tostring(child, encoding="unicode", method="html") for child in element)
    return (escape(element.text or "", quote=False) + "".join(inside)).strip()


def heading_key(text: str) -> str:
    """A label or a column header, as it is compared: without case, spacing or trailing marks."""
    text = collapse(text if text.isascii() else text.translate(_TYPOGRAPHY))
    return "".join(normalize("NFKC", text).casefold().rstrip(":*†‡.▲▼↑↓↕ ").split())

"""What an element says."""

from html import escape
from typing import TypeAlias
from unicodedata import normalize

from lxml import etree

Element: TypeAlias = etree._Element

_UNSEEN = frozenset(["script", "style", "template"])
_BLOCKS = frozenset(
    """address article aside blockquote body br caption center dd details dialog dir div dl dt
    fieldset figcaption figure footer form h1 h2 h3 h4 h5 h6 head header hgroup hr legend li main
    menu nav ol optgroup option p pre section summary table tbody td tfoot th thead title tr
    ul""".split()  # noqa: SIM905
)
_INVISIBLE = dict.fromkeys(map(ord, "\u00ad\u200b\ufeff"))
_TYPOGRAPHY = str.maketrans("’‘“”‐‑–", "''\"\"---", "\u200e\u200f\u202a\u202b\u202c")


def collapse(text: str) -> str:
    """Runs of white space, no-break spaces included, as one space; none at the ends."""
    if not text.isascii() and ("\u00ad" in text or "\u200b" in text or "\ufeff" in text):
        text = text.translate(_INVISIBLE)
    return " ".join(text.split())


def text_of(element: Element) -> str:
    """All the text inside, without scripts and styles. Blocks and `<br>` part words."""
    if not len(element):
        return collapse(element.text or "")
    parts = [element.text or ""]
    waiting: list[Element | str] = list(reversed(element))
    while waiting:
        node = waiting.pop()
        if isinstance(node, str):
            parts.append(node)
            continue
        tag = node.tag
        gap = " " if tag in _BLOCKS else ""
        if tag in _UNSEEN or not isinstance(tag, str):
            parts.append(node.tail or "")
        elif len(node):
            parts += (gap, node.text or "")
            waiting.append(gap + (node.tail or ""))
            waiting.extend(reversed(node))
        else:
            parts += (gap, node.text or "", gap, node.tail or "")
    return collapse("".join(parts))


def is_seen(node: Element) -> bool:
    """Whether it is an element whose text counts."""
    return isinstance(node.tag, str) and node.tag not in _UNSEEN


def gap_around(element: Element) -> str:
    return " " if element.tag in _BLOCKS else ""


def markup_of(element: Element) -> str:
    """The HTML inside an element."""
    inside = (etree.tostring(child, encoding="unicode", method="html") for child in element)
    return (escape(element.text or "", quote=False) + "".join(inside)).strip()


def heading_key(text: str) -> str:
    """A label or a column header, as it is compared: without case, spacing or trailing marks."""
    text = collapse(text if text.isascii() else text.translate(_TYPOGRAPHY))
    return "".join(normalize("NFKC", text).casefold().rstrip(":*†‡.▲▼↑↓↕ ").split())

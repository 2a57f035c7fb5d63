"""What a page calls its elements: their names in markup, their labels and their headers."""

import re
from collections.abc import Iterator
from functools import lru_cache
from itertools import islice

from lxml import etree

from pipeline.parse.document import Document
from pipeline.parse.markup.number_text import is_struck
from pipeline.parse.markup.text import HEADINGS, Element, text_of
from pipeline.parse.selectors.matches import Node
from pipeline.parse.selectors.sources import table_of
from pipeline.parse.tabular.columns import Columns
from pipeline.parse.values import is_former_name, is_regular_name

TITLES = (*HEADINGS, "caption")

# What a name costs in a selector. `css` has the rest of the scale.
CHOSEN_NAME = 2
STATE_NAME = 4  # `odd`, `on-sale`: only some rows have it
GENERATED_NAME = 7.4  # it changes with the next build
UTILITY_NAME = 7.5  # it changes with the next restyle

_WORD = re.compile(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])|[^\W\d_]+")
_GENERATED = re.compile(
    r"^(?:css|sc|jsx|jss|svelte|emotion|astro|ng)-|^_|^[a-zA-Z]{1,2}\d+$"
    r"|[a-zA-Z]\d+[a-zA-Z]|\d[a-zA-Z]+\d|\d{3}|(?:[A-Z][a-z]?){3}(?![a-z])"
    r"|(?:^|[-_])[b-df-hj-np-tv-xz]{5,}$|__[A-Za-z]*\d\w*$"
)
_UTILITY = re.compile(
    r"(?:-?[mp][trblxyse]?|[wh]|(?:min|max)-[wh]|gap|space|z|fs|fw|lh|d|g[xy]?|order|offset|col"
    r"|span|bg|border|rounded|shadow|font|leading|tracking|justify|align|self|float|pull|overflow"
    r"|opacity|object|line|flex|grid|inline|ring|cursor|top|left|right|bottom|u)-.+"
    r"|(?:text|items)-(?:\d?x[sl]|sm|md|lg|base|left|right|center|start|end|muted|white|black"
    r"|primary|secondary|success|danger|nowrap|\w+-\d+)"
    r"|flex|grid|block|inline|relative|absolute|border|rounded|shadow|truncate|clearfix|bold"
    r"|italic|underline|uppercase|small|large|center|left|right|hidden|group|transition|col|.*-\d+"
)
_STATE = re.compile(
    r"(?:is|has)-.+|.+--.+|(?:row-?)?(?:odd|even|alt|first|last)|active|current|selected|featured"
    r"|highlight(?:ed)?|new|hot|(?:on-?)?sale|(?:in|out-?of)-?stock|sold-?out"
)
_ASIDE = re.compile(
    r"\b(?:side ?bar|aside|menu|nav|navbar|navigation|breadcrumbs?|footer|related|recs?|similar"
    r"|recommend\w*|suggest\w*|(?:up|cross) ?sells?|also|recently|best ?sellers?|popular|trending"
    r"|carousel|mini ?cart|you m(?:ay|ight))\b"
)
_LAYOUT = frozenset(["has", "with", "no", "for", "content", "main", "layout", "page"])
_SYNONYMS = ({"name", "title", "heading", "headline"}, {"url", "link", "href"}, {"image", "img"})

MAX_LABEL = 60
COLONS = (":", "：")

_LABEL_NAME = re.compile(r"\b(?:label|lbl|key|term|caption)\b")


@lru_cache(maxsize=1 << 14)
def words(name: str) -> tuple[str, ...]:
    """`productCard__old-price` as product, card, old, price."""
    return tuple(word.lower() for word in _WORD.findall(name))


def resembles(name: str, field: str) -> bool:
    """Whether a name on the page shares a word with a field's."""
    wanted = set(words(field))
    wanted = wanted.union(*(group for group in _SYNONYMS if group & wanted))
    return not wanted.isdisjoint(words(name))


def is_former(name: str) -> bool:
    """Whether a key or a field is named for the price before a reduction."""
    return is_former_name(name) or is_regular_name(name)


def shows_former(element: Element) -> bool:
    """The same for an element. `text-base` and `w-full` say nothing of a price."""
    regular = any(is_regular_name(name) for name in classes(element) if "price" in name.lower())
    return regular or is_struck(element) or is_former_name(naming(element))


@lru_cache(maxsize=1 << 14)
def fragility(name: str) -> float:
    if _UTILITY.fullmatch(name):
        return UTILITY_NAME
    if _GENERATED.search(name):
        return GENERATED_NAME
    return STATE_NAME if _STATE.fullmatch(name) else CHOSEN_NAME


@lru_cache(maxsize=1 << 14)
def is_name(text: str) -> bool:
    """Whether CSS can write it as it is."""
    return bool(re.fullmatch(r"-?[A-Za-z_][A-Za-z0-9_-]*", text))


def classes(element: Element) -> tuple[str, ...]:
    return class_names(element.get("class", ""))


@lru_cache(maxsize=1 << 14)
def class_names(names: str) -> tuple[str, ...]:
    return tuple(filter(is_name, names.split()))


def meaningful(element: Element) -> set[str]:
    """The classes that say what an element is."""
    return {name for name in classes(element) if fragility(name) == CHOSEN_NAME}


def naming(element: Element) -> str:
    """All that an element is called, as words with spaces between."""
    names = ("class", "id", "role", "itemprop", "data-testid", "data-test")
    return " ".join(words(" ".join(filter(None, map(element.get, names)))))


def children(element: Element) -> Iterator[Element]:
    return element.iterchildren(etree.Element)


def lineage(node: object, top: object = None) -> Iterator[Element]:
    """An element and its ancestors, up to but without `top`. Nothing for what is no element."""
    while isinstance(node, Element) and node is not top:
        yield node
        node = node.getparent()


def in_aside(node: object, top: object = None) -> bool:
    """Whether it is an element in a menu, a sidebar or a box of recommendations."""
    return any(map(is_aside, lineage(node, top)))


def is_aside(element: Element) -> bool:
    if element.tag in ("nav", "aside", "html", "body", "main"):
        return element.tag in ("nav", "aside")
    if element.tag in ("header", "footer"):
        return next(element.iterancestors("main", "article", "section", "li", "div"), None) is None
    return _says_aside(naming(element)) and next(element.iter("h1", "main"), None) is None


@lru_cache(maxsize=1 << 14)
def _says_aside(name: str) -> bool:
    return bool(_ASIDE.search(name)) and _LAYOUT.isdisjoint(name.split())


def label_before(element: Element | None) -> str | None:
    """The text before this element, if that is marked up as a label."""
    label = next((e for e in map(previous, islice(lineage(element), 2)) if e is not None), None)
    return text_of(label) if label is not None and is_label(label) else None


def is_label(element: Element) -> bool:
    if element.tag in ("th", "dt", "label") or _LABEL_NAME.search(naming(element)):
        return True
    return len(element) < 3 and text_of(element).endswith(COLONS)


def may_be_label(text: str) -> bool:
    return len(text) <= MAX_LABEL and any(map(str.isalpha, text))


def titles_above(element: Element) -> set[Element]:
    """The nearest of each rank."""
    return {title for tag in TITLES for title in element.xpath(f"preceding::{tag}[1]")}


def previous(element: Element) -> Element | None:
    return next(element.itersiblings(etree.Element, preceding=True), None)


def headers(table: Columns) -> list[str]:
    """Each column's header, with as many rows of it as tell it from the others, or its number."""
    names = []
    for column, path in enumerate(table.headers):
        spellings = (" ".join(path[start:]) for start in reversed(range(len(path))))
        names.append(next((s for s in spellings if table.column((s,)) == column), f"#{column + 1}"))
    return names


def cells_of(row: Node, document: Document) -> dict[str, Element]:
    """Of a table's row by their `headers`, with the cells that span down into it."""
    table = table_of(row, document) if getattr(row, "tag", None) == "tr" else None
    if table is None:
        return {}
    names = document.once(headers, table)
    names = [*names, *(f"#{n + 1}" for n in range(len(names), len(row)))]
    return {name: cell for n, name in enumerate(names) if (cell := table.cell(row, n)) is not None}


def has_header(table: Element) -> bool:
    return bool(table.xpath("thead | (tr | tbody/tr)[position() < 3][th and not(td)]"))

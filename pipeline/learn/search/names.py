"""What the names in markup say: which were chosen by a person, and what they mark."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lxml import etree

from pipeline.parse.markup.text import Element, text_of

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
STRUCK = ("del", "s", "strike")
IDENTIFIER = re.compile(r"-?[A-Za-z_][A-Za-z0-9_-]*")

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
_FORMER = re.compile(
    r"\b(?:old|was|former|prev|previous|orig|original|regular|before|compare|rrp|msrp|uvp|statt|del"
    r"|strike\w*|struck|line through|crossed|(?:list|full) prices?|prices? (?:list|full))\b"
)
_LAYOUT = frozenset(["has", "with", "no", "for", "content", "main", "layout", "page"])
_SYNONYMS = ({"name", "title", "heading", "headline"}, {"url", "link", "href"}, {"image", "img"})


@lru_cache(maxsize=4096)
def words(name: str) -> tuple[str, ...]:
    """`productCard__old-price` as product, card, old, price."""
    return tuple(word.lower() for word in _WORD.findall(name))


def resembles(name: str, field: str) -> bool:
    """Whether a name on the page shares a word with a field's."""
    wanted = set(words(field))
    wanted = wanted.union(*(group for group in _SYNONYMS if group & wanted))
    return not wanted.isdisjoint(words(name))


def is_former(name: str) -> bool:
    """Whether a name or a selector says that it is about the price before a reduction."""
    return bool(_FORMER.search(" ".join(words(name))))


@lru_cache(maxsize=4096)
def fragility(name: str) -> float:
    """How little a class or an id is worth in a selector. See `steps` for the scale."""
    if _UTILITY.fullmatch(name):
        return 7.5
    if _GENERATED.search(name):
        return 7.4
    return 4 if _STATE.fullmatch(name) else 2


def tag_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def classes(element: Element) -> list[str]:
    return [name for name in element.get("class", "").split() if IDENTIFIER.fullmatch(name)]


def meaningful(element: Element) -> set[str]:
    """The classes that say what an element is."""
    return {name for name in classes(element) if fragility(name) <= 2}


def naming(element: Element) -> str:
    """All that an element is called, as words with spaces between."""
    names = ("class", "id", "role", "itemprop", "data-testid", "data-test")
    return " ".join(word for name in names for word in words(element.get(name, "")))


def children(element: Element) -> Iterator[Element]:
    return element.iterchildren(etree.Element)


def lineage(element: Element, top: object = None) -> Iterator[Element]:
    """The element and its ancestors, up to but without `top`."""
    for member in (element, *element.iterancestors()):
        if member is top:
            return
        yield member


def aside_of(element: Element, top: object = None) -> Element | None:
    """The menu, sidebar or box of recommendations that an element lies in."""
    return next(filter(_is_aside, lineage(element, top)), None)


def _is_aside(element: Element) -> bool:
    if element.tag in ("nav", "aside"):
        return True
    if element.tag in ("header", "footer"):
        return getattr(element.getparent(), "tag", None) == "body"
    if element.tag in ("html", "body", "main"):
        return False
    name = naming(element)
    if _ASIDE.search(name) and _LAYOUT.isdisjoint(name.split()):
        return next(element.iter("h1", "main"), None) is None
    first = next(children(element), None)
    titled = first is not None and first.tag in HEADINGS[1:] and not len(first)
    return titled and first is not None and bool(_ASIDE.search(text_of(first)[:60].lower()))

"""What the names in markup say: which were chosen by a person, and what they mark."""

import re
from collections.abc import Iterator
from functools import lru_cache

from lxml import etree

from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.values import STRUCK_TAGS, is_former_name, is_regular_name

HEADINGS = ("h1", "h2", "h3", "h4", "h5", "h6")
IDENTIFIER = re.compile(r"-?[A-Za-z_][A-Za-z0-9_-]*")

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
    """Whether a key or a field is named for the price before a reduction."""
    return is_former_name(name) or is_regular_name(name)


def shows_former(element: Element) -> bool:
    """The same for an element. `text-base` and `w-full` say nothing of a price."""
    priced = (name for name in classes(element) if "price" in name.lower())
    struck = element.tag in STRUCK_TAGS or "line-through" in element.get("style", "")
    return struck or is_former_name(naming(element)) or any(map(is_regular_name, priced))


@lru_cache(maxsize=4096)
def fragility(name: str) -> float:
    if _UTILITY.fullmatch(name):
        return UTILITY_NAME
    if _GENERATED.search(name):
        return GENERATED_NAME
    return STATE_NAME if _STATE.fullmatch(name) else CHOSEN_NAME


def tag_of(element: Element) -> str:
    return str(element.tag).rpartition("}")[2]


def classes(element: Element) -> tuple[str, ...]:
    return _identifiers(element.get("class", ""))


@lru_cache(maxsize=4096)
def _identifiers(names: str) -> tuple[str, ...]:
    return tuple(filter(IDENTIFIER.fullmatch, names.split()))


def meaningful(element: Element) -> set[str]:
    """The classes that say what an element is."""
    return {name for name in classes(element) if fragility(name) == CHOSEN_NAME}


def naming(element: Element) -> str:
    """All that an element is called, as words with spaces between."""
    names = ("class", "id", "role", "itemprop", "data-testid", "data-test")
    return " ".join(words(" ".join(filter(None, map(element.get, names)))))


def children(element: Element) -> Iterator[Element]:
    return element.iterchildren(etree.Element)


def lineage(element: Element, top: object = None) -> Iterator[Element]:
    """The element and its ancestors, up to but without `top`."""
    member: Element | None = element
    while member is not None and member is not top:
        yield member
        member = member.getparent()


def aside_of(element: Element, top: object = None) -> Element | None:
    """The menu, sidebar or box of recommendations that an element lies in."""
    return next(filter(_is_aside, lineage(element, top)), None)


def _is_aside(element: Element) -> bool:
    if element.tag in ("nav", "aside"):
        return True
    if element.tag in ("header", "footer"):
        return next(element.iterancestors("main", "article", "section", "li", "div"), None) is None
    if element.tag in ("html", "body", "main"):
        return False
    if _says_aside(naming(element)):
        return next(element.iter("h1", "main"), None) is None
    first = next(children(element), None)
    titled = first is not None and first.tag in HEADINGS[1:] and not len(first)
    return titled and first is not None and _says_aside(text_of(first)[:60].lower())


@lru_cache(maxsize=4096)
def _says_aside(name: str) -> bool:
    return bool(_ASIDE.search(name)) and _LAYOUT.isdisjoint(name.split())

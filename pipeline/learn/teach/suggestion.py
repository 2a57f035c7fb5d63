"""With no examples given: the page's main list, and examples taken from a typical row of it."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from statistics import fmean

from lxml import etree

from pipeline.learn.search.names import (
    cells_of,
    children,
    has_header,
    in_aside,
    is_label,
    label_before,
    lineage,
    meaningful,
    words,
)
from pipeline.learn.search.places import places_in
from pipeline.learn.search.prices import amounts_in
from pipeline.learn.search.row_candidates import MAX_MEASURED, data_sources, run_after
from pipeline.learn.search.scopes import ParsedPage, RowScope, matches, scopes_of, spread
from pipeline.learn.teach.examples import Example
from pipeline.model.spec import Source
from pipeline.parse.markup.text import HEADINGS, Element, collapse, text_of

MAX_FIELDS = 16
MIN_ROWS = 2
MIN_SHOWN = 6  # rows in markup, which then go before any list in the page's data
MAX_PRICES = 20  # on a page about one product, with its variants and accessories
MAX_NAME, MAX_VALUE = 40, 1000  # characters
FULL_ROW, FULL_TEXT = 4, 80  # more texts or characters make a row no likelier

_NO_ROWS = ("script", "style", "td", "th", "dd", "option", "tbody")
_NO_FIELDS = ("button", "del", "s")


def lists_products(page: ParsedPage) -> bool:
    """It has a list of prices, and it does not say that it is about one product."""
    if len(matches(page, Source(item="Product"))) == 1:
        return bool(matches(page, Source(item="ItemList")))
    rows = spread(page.document.once(_main_group, page.document.root), MAX_MEASURED)
    priced = sum(bool(amounts_in(RowScope(row, page))) for row in rows)
    shown = {one.value for one in amounts_in(page.whole) if one.place.is_shown}
    return priced >= max(MIN_SHOWN, len(rows) / 2) or len(shown) > MAX_PRICES


def suggest(page: ParsedPage) -> list[Example]:
    """Empty if the page has no list."""
    once = page.document.once
    shown = [] if page.document.kind == "json" else once(_main_group, page.document.root)
    if len(shown) < MIN_SHOWN:
        lists = [scopes_of(source, [page]) for source in once(data_sources, page)]
        data = max(
            lists, key=lambda rows: len(rows) * min(len(_in_data(rows)), FULL_ROW), default=[]
        )
        if len(data) > 2 * len(shown):
            return _covering([_named(_in_data([row])) for row in data[:MAX_MEASURED]])
    if not shown:
        return []
    builds = [tuple(element.tag for element in row.iter()) for row in shown]
    row = shown[builds.index(max(builds, key=Counter(builds).__getitem__))]
    if cells := cells_of(row, page.document):
        titled = has_header(next(row.iterancestors("table")))
        names = (
            name if titled and words(name) else f"column {n}" for n, name in enumerate(cells, 1)
        )
        return [_named(zip(names, map(text_of, cells.values()), strict=True))]
    first: dict[str, str] = {}
    for name, text in _in_card(RowScope(row, page), shown):
        first.setdefault(text, name)
    return [_named((name, text) for text, name in first.items())]


def _covering(rows: list[Example]) -> list[Example]:
    """The fullest row, and one with what that lacks: a reduced item may have no regular price."""
    first = max(rows, key=len)
    second = max(rows, key=lambda row: len(row.keys() - first.keys()))
    return [first, second] if len(first) < len(first | second) <= MAX_FIELDS else [first]


def _main_group(root: Element) -> list[Element]:
    """The like elements with the most to show, a grid's lines taken together."""
    groups: dict[object, list[Element]] = defaultdict(list)
    for element in root.iter(etree.Element):
        if (parent := element.getparent()) is None or element.tag in _NO_ROWS:
            continue
        names = sorted(meaningful(element))[:1]
        if element.tag != "tr" or next(element.iterchildren("td"), None) is not None:
            groups[parent.getparent() if names else parent, element.tag, *names].append(element)
    lists = (g for g in groups.values() if len(g) >= MIN_ROWS and not in_aside(g[0]))
    boxes = (group for group in lists if any(map(len, group)) or group[0].tag in ("li", "dt"))
    return max(boxes, key=_worth, default=[])


def _worth(group: Sequence[Element]) -> float:
    """Its rows, times how regular and distinct they are, and how much each has to show."""
    sample = spread(group, MAX_MEASURED)
    texts = list(map(text_of, sample))
    tags = Counter(frozenset(element.tag for element in row.iter()) for row in sample)
    parts = fmean(min(sum(not t.isspace() for t in row.itertext()), FULL_ROW) for row in sample)
    size = fmean(min(len(text), FULL_TEXT) for text in texts)
    shares = max(tags.values()) * len(set(texts)) / len(sample) ** 2
    pictured = fmean(row.find(".//img") is not None for row in sample)  # as a menu's are not
    return float((len(group) - 1) * shares * parts * size**0.5 * (1 + pictured))


def _in_data(rows: Sequence[RowScope]) -> list[tuple[str, str]]:
    """An array's values are named by the list of as many texts that the answer has beside it."""
    found = [(p.leaf.path, p.text) for row in rows[:1] for p in places_in(row) if p.leaf]
    if rows and isinstance(rows[0].node, list) and isinstance(root := rows[0].document.root, dict):
        lists = (v for v in root.values() if isinstance(v, list) and len(v) == len(rows[0].node))
        names = next((v for v in lists if all(isinstance(name, str) for name in v)), [])
        headed = {f"[{number}]": name for number, name in enumerate(names)}
        found = [(headed.get(path, f"column {path[1:-1]}"), text) for path, text in found]
    short = ((path, text) for path, text in found if len(text) < MAX_VALUE)
    return [pair for pair in short if rows[0].document.file or not re.search(r"[\[@]", pair[0])]


def _in_card(scope: RowScope, group: Sequence[Element]) -> Iterator[tuple[str, str]]:
    row, others = scope.node, [text_of(element) for element in spread(group, MAX_MEASURED)]
    parts = [row, *run_after(row)] if row.tag == "dt" else [row]
    prices = [one for one in amounts_in(scope) if one.place.is_shown]
    boxes = (one.place.element for one in prices if one.place.is_element)
    priced = {element for box in boxes if box is not None for element in box.iter()}
    inside = (e for part in parts for e in part.iter(etree.Element) if e not in priced)
    texts, named = list(filter(_says_something, inside)), ""
    titles = (e for tags in (HEADINGS, ("a",)) for e in row.iter(*tags) if e not in priced)
    alts = {collapse(picture.get("alt", "")) for picture in row.iter("img")}
    likely = [*(e for e in titles if _is_title(e, others)), *texts]
    pictured = (e for e in likely if text_of(e) in alts and len(text_of(e).split()) > 1)
    for title in islice(chain(pictured, likely), 1):
        named, full = text_of(title), (e.get("title", "") for e in title.iter(etree.Element))
        yield "name", next((text for text in full if text.startswith(named.rstrip(".… "))), named)
    yield from [("price", str(one.value)) for one in sorted(prices, key=lambda p: p.marked)[:1]]
    for element in texts:
        text, names = text_of(element), meaningful(element)
        acts = any(holder.tag in _NO_FIELDS for holder in lineage(element, row))
        unnamed = not names or element.tag == "a"  # a "Details" link has a class too
        idle = all(text in other for other in others) or any(map(meaningful, children(element)))
        if not (text in named or (idle and unnamed) or acts or is_label(element)):
            label, colon, value = text.partition(": ")
            said = words(min(names, default="date" * (element.tag == "time")))
            label, value = (label, value) if colon else (label_before(element) or "", text)
            recurs = label and 2 * sum(label in other for other in others) > len(others)
            yield (label, value) if recurs else ("".join(said[-1:]), text)
    for name, tag, attribute in (("url", "a", "href"), ("image", "img", "src")):
        found = (e.get("data-src") or e.get(attribute) or "" for e in row.iter(tag))
        urls = (scope.document.resolve(address) or "" for address in found if address)
        yield from ((name, url) for url in islice(urls, 1) if url.startswith("http"))


def _is_title(element: Element, others: Sequence[str]) -> bool:
    """Not a "Read more" that every row has, one of a row's tags, or a link around the row."""
    text, names = text_of(element), meaningful(element)
    beside = (*element.itersiblings("a"), *element.itersiblings("a", preceding=True))
    repeats = any(names & meaningful(other) for other in beside)
    is_whole = element.tag == "a" and sum(map(_says_something, element.iter(etree.Element))) > 2
    return not (repeats or is_whole or all(text in other for other in others))


def _says_something(element: Element) -> bool:
    if element.tag in ("script", "style") or len(text_of(element)) > MAX_VALUE:
        return False
    own = "".join([element.text or "", *(child.tail or "" for child in children(element))])
    return any(map(str.isalnum, own))


def _named(pairs: Iterable[tuple[str, str]]) -> Example:
    found: Example = {}
    for label, text in pairs:
        stem = re.sub(r"\W+", "_", label.lower()).strip("_")[:MAX_NAME] or "text"
        if text and len(found) < MAX_FIELDS:
            spellings = (stem, *(f"{stem}_{n}" for n in range(2, MAX_FIELDS + 2)))
            found[next(name for name in spellings if name not in found)] = text
    return found

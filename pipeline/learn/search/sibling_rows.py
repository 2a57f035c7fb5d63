"""The elements that are rows of the same list as a given one."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import islice, takewhile

from lxml import etree

from pipeline.learn.search.labels import headers
from pipeline.learn.search.names import aside_of, children, classes, meaningful, naming
from pipeline.learn.search.places import Place
from pipeline.learn.search.scopes import MAX_TAIL, ParsedPage
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.selectors.sources import table_of

MAX_ROW_ELEMENTS = 400

_FILLER = re.compile(r"\b(?:ads?|advert\w*|adslot|banner|skeleton|placeholder|t?head|headers?)\b")
_PROMOTION = re.compile(r"\b(?:sponsor\w*|promo\w*|newsletter)\b")

Test = Callable[[Sequence[Element]], bool]


def sibling_rows(
    row: Element, places: Sequence[Place], pages: Sequence[ParsedPage]
) -> list[Element]:
    """Rows with a place for each place set the pattern. Those that lack some must fit it."""
    spans = any(place.element is not None and not _within(place.element, row) for place in places)
    tests = list(map(_test_for, places))
    in_aside = aside_of(row) is not None
    held: dict[Element, int] = {}
    features: dict[Element, set[str]] = {}
    for element in _relatives(row, pages):
        if (spans and not _same_kind(element, row)) or _is_filler(element, row):
            continue
        if in_aside or aside_of(element) is None:
            parts = (element, *run_after(element)) if spans else (element,)
            inside = [
                e for part in parts for e in islice(part.iter(etree.Element), MAX_ROW_ELEMENTS)
            ]
            held[element] = sum(test(inside) for test in tests)
            features[element] = _features(element, inside)
    full = [element for element, number in held.items() if number == len(tests)]
    core = _common([features[element] for element in full])
    names = _common([set(classes(element)) for element in full])

    def belongs(element: Element) -> bool:
        likeness = len(core & features[element]) / max(len(core), 1)
        if names and names.isdisjoint(classes(element)):
            promoted = _PROMOTION.search(naming(element))
            return held[element] == len(tests) and likeness >= 0.5 and not promoted
        if held[element] == len(tests):
            return True
        marked = names or (row.keys() and element.keys() == row.keys())
        most = 2 * held[element] > len(tests)
        return held[element] > 0 and likeness >= (0.3 if marked or most else 0.6)

    found = [element for element in held if element is row or belongs(element)]
    return found if len(full) > 1 else [row]


def run_after(element: Element) -> list[Element]:
    """The siblings up to the next one of its own kind, as a `dt` has its `dd`."""
    after = islice(element.itersiblings(etree.Element), MAX_TAIL)
    return list(takewhile(lambda sibling: not _same_kind(sibling, element), after))


def _same_kind(one: Element, other: Element) -> bool:
    if one.tag != other.tag:
        return False
    ours, theirs = meaningful(one), meaningful(other)
    if ours or theirs:
        return bool(ours & theirs)
    return one.tag != "tr" or [c.tag for c in children(one)] == [c.tag for c in children(other)]


def _relatives(row: Element, pages: Sequence[ParsedPage]) -> list[Element]:
    """Those that stand where the row does, or that are called what it and its like are."""
    everything = [
        (element, page)
        for page in pages
        if page.document.kind != "json"
        for element in page.document.root.iter(etree.Element)
    ]
    parent = row.getparent()
    places: dict[Element | None, bool] = {parent: True}
    placed = {
        e for e, _ in everything if e.tag == row.tag and _same_place(e.getparent(), parent, places)
    }
    names = _common([meaningful(element) for element in placed]) & meaningful(row)
    names -= {name for inner in row.iterdescendants(etree.Element) for name in classes(inner)}
    names -= {name for outer in row.iterancestors() for name in classes(outer)}
    found = [(e, page) for e, page in everything if e in placed or names.intersection(classes(e))]
    if row.tag != "tr":
        return [element for element, _ in found]
    columns = {element: _columns(element, page) for element, page in found}
    return [e for e in columns if columns[e] == columns[row] and _has_data(e, row)]


def _has_data(other: Element, row: Element) -> bool:
    """Not a header, nor one cell across the table, as a section's title or a pager is."""
    cells = other.findall("td")
    return bool(cells) and (len(row) == 1 or len(other) > 1 or not cells[0].get("colspan"))


def _columns(row: Element, page: ParsedPage) -> list[str]:
    table = table_of(row, page.document)
    titled = table and page.document.once(_has_header, next(row.iterancestors("table")))
    return page.document.once(headers, table) if titled else []


def _has_header(table: Element) -> bool:
    return bool(table.xpath("thead | (tr | tbody/tr)[position() < 3][th and not(td)]"))


def _same_place(
    one: Element | None, other: Element | None, known: dict[Element | None, bool]
) -> bool:
    if one is None or other is None or one is other:
        return one is other
    if one not in known:
        known[one] = _alike(one, other) and _same_place(one.getparent(), other.getparent(), {})
    return known[one]


def _alike(one: Element, other: Element) -> bool:
    if one.tag != other.tag or one.tag in ("html", "body"):
        return one.tag == other.tag
    ours, theirs = meaningful(one), meaningful(other)
    if ours and theirs:
        return bool(ours & theirs)
    ids = {re.sub(r"\d+", "", element.get("id", "")) for element in (one, other)}
    return len(ids) == 1 or one.tag not in ("div", "ul", "ol", "table")


def _is_filler(element: Element, row: Element) -> bool:
    """An advert or a line of headers among the rows."""
    if _FILLER.search(naming(element)) and not _FILLER.search(naming(row)):
        return True
    first = next(children(element), element)
    return element.tag == "th" != row.tag or first.get("role") == "columnheader"


def _test_for(place: Place) -> Test:
    """Whether a row's elements have a place like this place."""
    element, attribute = place.element, place.attribute
    assert element is not None
    if attribute:
        return lambda inside: (
            any(e.get(attribute) for e in inside)
            or (
                attribute in ("title", "src", "data-src")
                and any(e.tag == element.tag for e in inside)
            )
        )
    if len(place.text) < 20 and re.search(r"\d[.,]\d\d|\d ?[$€£¥]|[$€£¥] ?\d", place.text):
        return lambda inside: any(
            re.search(r"\d", e.text or "") or re.search(r"\d", e.tail or "") for e in inside
        )
    names = set(classes(element))
    return lambda inside: any(
        (e.tag == element.tag or names.intersection(classes(e)) or _are_headings(e, element))
        and text_of(e)
        for e in inside
    )


def _are_headings(*elements: Element) -> bool:
    return all(re.fullmatch(r"h\d", str(element.tag)) for element in elements)


def _features(row: Element, inside: Sequence[Element]) -> set[str]:
    inner = [element for element in inside if element is not row]
    counts = Counter(str(element.tag) for element in inner)
    tags = {f"{tag} {n}" for tag, number in counts.items() for n in range(min(number, 6))}
    return tags | {f".{name}" for element in inner for name in classes(element)}


def _common(sets: Sequence[set[str]]) -> set[str]:
    counts = Counter(name for names in sets for name in names)
    return {name for name, number in counts.items() if number > 0.6 * len(sets)}


def _within(element: Element, row: Element) -> bool:
    return element is row or row in element.iterancestors()

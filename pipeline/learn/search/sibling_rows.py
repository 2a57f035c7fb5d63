"""The elements that may be rows of the same list as a given one, by their markup alone."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import islice, takewhile

from lxml import etree

from pipeline.learn.search.labels import cells_of, headers
from pipeline.learn.search.names import (
    HEADINGS,
    STATE_NAME,
    aside_of,
    children,
    classes,
    fragility,
    lineage,
    meaningful,
    naming,
)
from pipeline.learn.search.places import Place
from pipeline.learn.search.scopes import MAX_TAIL, ParsedPage, RowScope
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.selectors.sources import table_of

MAX_ROW_ELEMENTS = 400
MAX_OF_A_TAG = 6  # more of one tag, as in a list of sizes, make no other kind of row
MAX_LARGER = 2  # times the elements of a row: more may be a box of several rows
USUAL = 0.6  # of the rows have a trait that is the list's

_FILLER = re.compile(r"\b(?:ads?|advert\w*|adslot|banner|skeleton|placeholder|t?head|headers?)\b")
_PROMOTION = re.compile(r"\b(?:sponsor\w*|promo\w*|newsletter)\b")
_PRICE = re.compile(r"\D{0,9}(?:\d[.,]\d\d|\d ?[$€£¥]|[$€£¥] ?\d)")

Test = Callable[[Sequence[Element]], bool]


def sibling_rows(
    row: Element, places: Sequence[Place], page: ParsedPage, pages: Sequence[ParsedPage]
) -> dict[Element, ParsedPage]:
    """Rows with a place for each value set the pattern. Those that lack some must fit it."""
    tail = set(run_after(row))
    spans = any(p.element is not None and not tail.isdisjoint(lineage(p.element)) for p in places)
    own = (p for p in places if p.element is not None and (spans or row in lineage(p.element)))
    tests = list(map(_test_for, own))
    used = _used_headers(row, places, page)
    in_aside = aside_of(row) is not None
    held: dict[Element, int] = {}
    features: dict[Element, set[str]] = {}
    related = dict(relatives(row, pages))
    for element, its_page in related.items():
        if (spans and not _same_kind(element, row)) or _is_filler(element, row):
            continue
        if row.tag == "tr" and not _is_data_row(element, row, used, its_page):
            continue
        if in_aside or aside_of(element) is None:
            inside = _inside((element, *run_after(element)) if spans else (element,))
            held[element] = sum(test(inside) for test in tests)
            features[element] = _features(inside[1:])
    full = [element for element, number in held.items() if number == len(tests)]
    core = _usual([features[element] for element in full])
    names = _usual([set(classes(element)) for element in full])

    def belongs(element: Element) -> bool:
        likeness = len(core & features[element]) / max(len(core), 1)
        complete = held[element] == len(tests)
        if names and names.isdisjoint(classes(element)):
            return complete and 2 * likeness >= 1 and not _PROMOTION.search(naming(element))
        marked = names or (row.keys() and element.keys() == row.keys())
        least = USUAL / 2 if marked or 2 * held[element] > len(tests) else USUAL
        return complete or (held[element] > 0 and likeness >= least)

    return {e: related[e] for e in held if e is row or (len(full) > 1 and belongs(e))}


def resembling(one: RowScope, other: RowScope) -> float:
    """The share of their tags and classes that two rows have in common."""
    if not (isinstance(one.node, Element) and isinstance(other.node, Element)):
        return 1
    (ours, size), (theirs, its_size) = (r.document.once(_build, r.node) for r in (one, other))
    fits = min(1, MAX_LARGER * min(size, its_size) / max(size, its_size))
    return fits * len(ours & theirs) / len(ours | theirs)


def _build(row: Element) -> tuple[set[str], int]:
    return _features(_inside([row])), sum(1 for _ in row.iter())


def run_after(element: Element) -> list[Element]:
    """The siblings up to the next one of its own kind, as a `dt` has its `dd`."""
    after = islice(element.itersiblings(etree.Element), MAX_TAIL)
    return list(takewhile(lambda sibling: not _same_kind(sibling, element), after))


def relatives(row: Element, pages: Sequence[ParsedPage]) -> list[tuple[Element, ParsedPage]]:
    """Those that stand where the row does, or that are called what it and its like are."""
    roots = ((page.document.root, page) for page in pages if page.document.kind != "json")
    tagged = [(element, page) for root, page in roots for element in root.iter(row.tag)]
    parent, known = row.getparent(), {}  # type: ignore[var-annotated]
    placed = {e for e, _ in tagged if _same_place(e.getparent(), parent, known)}
    names = _usual([meaningful(element) for element in placed]) & meaningful(row)
    around = {*row.iterdescendants(str(row.tag)), *row.iterancestors(str(row.tag))}
    names -= {name for element in around for name in classes(element)}
    names = names if len(row) else set()  # a bare text's class is only its style
    return [(e, page) for e, page in tagged if e in placed or not names.isdisjoint(classes(e))]


def _same_kind(one: Element, other: Element) -> bool:
    if one.tag != other.tag:
        return False
    if meaningful(one) or meaningful(other):
        return _lasting(one)[:1] == _lasting(other)[:1]
    spanned = any(cell.get("rowspan") for cell in (*children(one), *children(other)))
    return one.tag != "tr" or spanned or [c.tag for c in one] == [c.tag for c in other]


def _lasting(element: Element) -> list[str]:
    """Its classes, without those of a state and those that end in a row's number."""
    return [
        n for n in classes(element) if fragility(n) != STATE_NAME and not re.search(r"[-_]\d+$", n)
    ]


def _used_headers(row: Element, places: Sequence[Place], page: ParsedPage) -> list[str]:
    """Those above the values. Another table has like rows if it has these, whatever else."""
    table = table_of(row, page.document) if row.tag == "tr" else None
    if table is None or not _has_header(next(row.iterancestors("table"))):
        return []
    holders = {h for place in places if place.element is not None for h in lineage(place.element)}
    return [
        n for n, cell in zip(headers(table), cells_of(table, row), strict=False) if cell in holders
    ]


def _is_data_row(other: Element, row: Element, used: Sequence[str], page: ParsedPage) -> bool:
    """Not a header, nor one cell across the table, as a section's title or a pager is."""
    cells, table = other.findall("td"), table_of(other, page.document)
    if not cells or (len(row) > 1 and len(other) == 1 and cells[0].get("colspan")):
        return False
    if table is None or not used:
        holder = next(other.iterancestors("table"), other)
        return (
            row.getparent() is other.getparent()
            or not page.document.once(_has_header, holder)
            or _has_header(next(row.iterancestors("table"), row))
        )
    return all(table.column((name,)) is not None for name in used)


def _has_header(table: Element) -> bool:
    return bool(table.xpath("thead | (tr | tbody/tr)[position() < 3][th and not(td)]"))


def _same_place(one: Element | None, other: Element | None, known: dict[object, bool]) -> bool:
    if one is None or other is None or one is other:
        return one is other
    if (one, other) not in known:
        parents = one.getparent(), other.getparent()
        known[one, other] = _alike(one, other) and _same_place(*parents, known)
    return known[one, other]


def _alike(one: Element, other: Element) -> bool:
    if one.tag != other.tag or one.tag in ("html", "body"):
        return one.tag == other.tag
    for ours, theirs in ((meaningful(one), meaningful(other)), (_lasting(one), _lasting(other))):
        if ours and theirs:
            return not set(ours).isdisjoint(theirs)
    ids = {re.sub(r"\d+", "", element.get("id", "")) for element in (one, other)}
    return len(ids) == 1 or one.tag not in ("div", "ul", "ol")


def _is_filler(element: Element, row: Element) -> bool:
    """An advert or a line of headers among the rows."""
    if _FILLER.search(naming(element)) and not _FILLER.search(naming(row)):
        return True
    return next(children(element), element).get("role") == "columnheader"


def _test_for(place: Place) -> Test:
    """Whether a row's elements have a place like this one."""
    element, attribute = place.element, place.attribute
    assert element is not None
    if attribute:
        optional = attribute in ("title", "src", "data-src")
        return lambda inside: any(
            e.get(attribute) or (optional and e.tag == element.tag) for e in inside
        )
    if _PRICE.match(place.text):
        return lambda inside: any(re.search(r"\d", f"{e.text}{e.tail}") for e in inside)
    names, tags = set(classes(element)), HEADINGS if element.tag in HEADINGS else (element.tag,)
    return lambda inside: any(
        (e.tag in tags or not names.isdisjoint(classes(e))) and text_of(e) for e in inside
    )


def _inside(parts: Iterable[Element]) -> list[Element]:
    return [e for part in parts for e in islice(part.iter(etree.Element), MAX_ROW_ELEMENTS)]


def _features(inside: Sequence[Element]) -> set[str]:
    counts = Counter(str(element.tag) for element in inside)
    tags = {
        f"{tag} {n}" for tag, number in counts.items() for n in range(min(number, MAX_OF_A_TAG))
    }
    return tags | {f".{name}" for element in inside for name in classes(element)}


def _usual(sets: Sequence[Iterable[str]]) -> set[str]:
    counts = Counter(name for names in sets for name in names)
    return {name for name, number in counts.items() if number > USUAL * len(sets)}

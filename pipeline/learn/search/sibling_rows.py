"""The elements that may be rows of the same list as a given one, by their markup alone."""

import re
from collections import Counter
from collections.abc import Sequence
from itertools import islice, takewhile

from lxml import etree

from pipeline.learn.search.labels import cells_of, headers
from pipeline.learn.search.names import (
    STATE_NAME,
    aside_of,
    children,
    classes,
    fragility,
    lineage,
    meaningful,
    naming,
)
from pipeline.learn.search.scopes import MAX_TAIL, Pages, ParsedPage, RowScope, as_rows
from pipeline.parse.markup.text import Element
from pipeline.parse.selectors.sources import table_of

MIN_RESEMBLANCE = 0.3  # markup that is less like a row's has the fields' tags by chance
MAX_OF_A_TAG = 6  # more of one tag, as in a list of sizes, make no other kind of row
MAX_LARGER = 2  # times the elements of a row: more may be a box of several rows
USUAL = 0.6  # of the rows in one place have the class that is the list's

_NUMBERED = re.compile(r"[-_]\d+$")
_FILLER = re.compile(r"\b(?:ads?|advert\w*|adslot|banner|skeleton|placeholder|t?head|headers?)\b")


def sibling_rows(row: RowScope, held: Sequence[Element], pages: Pages) -> list[RowScope]:
    """`held` are the elements with the row's values. The table will show which are no rows."""
    node, in_aside = row.node, aside_of(row.node) is not None
    holders = {holder for element in held for holder in lineage(element)}
    spans = not holders.isdisjoint(run_after(node))
    used = _used_headers(row, holders)

    def belongs(other: RowScope) -> bool:
        if (spans and not _same_kind(other.node, node)) or _is_filler(other.node, node):
            return False
        if node.tag == "tr" and not _is_data_row(other, row, used):
            return False
        return (in_aside or aside_of(other.node) is None) and resembling(
            row, other
        ) > MIN_RESEMBLANCE / 2

    found = [one for one in relatives(node, pages) if one[0] is node or belongs(RowScope(*one))]
    return as_rows(found, in_table=node.tag == "tr")


def resembling(one: RowScope, other: RowScope) -> float:
    """The share of their tags and classes that two rows have in common."""
    if not (isinstance(one.node, Element) and isinstance(other.node, Element)):
        return 1
    if one.build == other.build and len(one.node) == len(other.node):
        return 1
    (ours, size), (theirs, its_size) = (r.document.once(_build, r.node) for r in (one, other))
    fits = min(1, MAX_LARGER * min(size, its_size) / max(size, its_size))
    return fits * len(ours & theirs) / len(ours | theirs)


def _build(row: Element) -> tuple[set[object], int]:
    counts = Counter(element.tag for element in row.iter(etree.Element))
    tags = {(tag, n) for tag, number in counts.items() for n in range(min(number, MAX_OF_A_TAG))}
    return {*tags, *(n for e in row.iter(etree.Element) for n in _lasting(e))}, counts.total()


def run_after(element: Element) -> list[Element]:
    """The siblings up to the next one of its own kind, as a `dt` has its `dd`."""
    after = islice(element.itersiblings(etree.Element), MAX_TAIL)
    return list(takewhile(lambda sibling: not _same_kind(sibling, element), after))


def relatives(row: Element, pages: Pages) -> list[tuple[Element, ParsedPage]]:
    """Those that stand where the row does, or that are called what it and its like are."""
    roots = ((page.document.root, page) for page in pages if page.document.kind != "json")
    tagged = [(element, page) for root, page in roots for element in root.iter(row.tag)]
    parent, known = row.getparent(), {}  # type: ignore[var-annotated]
    placed = {e for e, _ in tagged if _same_place(e.getparent(), parent, known)}
    counts = Counter(name for element in placed for name in meaningful(element))
    names = {name for name in meaningful(row) if counts[name] > USUAL * len(placed)}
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
    return [n for n in classes(element) if fragility(n) != STATE_NAME and not _NUMBERED.search(n)]


def _used_headers(row: RowScope, holders: set[Element]) -> list[str] | None:
    """Those above the values. Another table has like rows if it has these, whatever else."""
    table = table_of(row.node, row.document) if row.node.tag == "tr" else None
    if table is None or not row.document.once(_has_header, next(row.node.iterancestors("table"))):
        return None
    named = zip(headers(table), cells_of(table, row.node), strict=False)
    return [name for name, cell in named if cell in holders]


def _is_data_row(other: RowScope, row: RowScope, used: list[str] | None) -> bool:
    """Not a header, nor one cell across the table, as a section's title or a pager is."""
    cells, table = other.node.findall("td"), table_of(other.node, other.document)
    if not cells or (len(row.node) > 1 and len(other.node) == 1 and cells[0].get("colspan")):
        return False
    if used is None or table is None:
        return _used_headers(other, set()) is None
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

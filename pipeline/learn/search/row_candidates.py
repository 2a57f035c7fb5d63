"""The lists on a page that have a given set of values in one row."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from pipeline.learn.search.data import embedded, item_types, lists
from pipeline.learn.search.names import HEADINGS, aside_of, lineage, meaningful
from pipeline.learn.search.occurrences import Occurrence, WantedValue, occurrences
from pipeline.learn.search.places import places_in
from pipeline.learn.search.row_sources import rows_source
from pipeline.learn.search.scopes import ParsedPage, RowScope, matches, scopes_of
from pipeline.learn.search.sibling_rows import run_after, sibling_rows
from pipeline.model.spec import Source
from pipeline.parse.markup.text import Element, text_of

MAX_ROW_CANDIDATES = 40
MAX_LISTS = 200

Need = Sequence[WantedValue]  # the readings of one value, any of which will do


@dataclass(frozen=True, eq=False)
class RowCandidate:
    source: Source
    size: int  # rows on all the pages
    weight: float  # how much it looks like the page's main content
    cost: float
    row: Element | None = None  # in markup, the one with the values


def row_candidates(
    needs: Sequence[Need], page: ParsedPage, pages: Sequence[ParsedPage]
) -> list[RowCandidate]:
    """The likeliest first. A page's JSON goes before its markup only if it has more to offer."""
    shown = sorted(_in_markup(needs, page, pages), key=lambda one: (-one.weight, one.cost))
    data = sorted(_in_data(needs, page, pages), key=lambda one: (-one.weight, one.cost))
    if not shown or not data:
        return shown + data
    main = shown[0].row is not None and aside_of(shown[0].row) is None
    ahead = data[0].size > shown[0].size or not main
    return data + shown if ahead else shown + data


def data_sources(page: ParsedPage) -> Iterator[tuple[Source, float]]:
    """Every list of objects in a page's JSON and its schema.org data, with a cost."""
    document = page.document
    if document.kind == "json":
        yield from ((Source(json=(path,)), path.count(".")) for path in lists(document.root))
        return
    yield from ((Source(item=kind), kind in ("ListItem", "Offer")) for kind in item_types(document))
    seen = set()
    for holder, value in embedded(document.root, document):
        for path in lists(value):
            if (holder.css, path) not in seen:
                seen.add((holder.css, path))
                yield replace(holder, json=(path,)), 3 + path.count(".")


def _in_data(
    needs: Sequence[Need], page: ParsedPage, pages: Sequence[ParsedPage]
) -> Iterator[RowCandidate]:
    for source, cost in list(data_sources(page))[:MAX_LISTS]:
        scopes = scopes_of(source, [page])
        found = next(filter(None, (_held(needs, scope) for scope in scopes)), None)
        size = sum(len(matches(one, source)) for one in pages)
        if found and (len(scopes) > 1 or page.document.kind == "json"):
            depth = sum(one.place.leaf.path.count(".") for one in found if one.place.leaf)
            nested = sum(one.place.leaf.positions for one in found if one.place.leaf)
            weight = size * 0.3 ** (sum(one.doubt for one in found) + bool(nested))
            yield RowCandidate(source, size, weight, cost + 1.5 * depth)


def _held(needs: Sequence[Need], scope: RowScope) -> list[Occurrence]:
    held = []
    for need in needs:
        if not (found := occurrences(need, places_in(scope), scope.page)):
            return []
        held.append(min(found, key=lambda one: one.doubt))
    return held


def _in_markup(
    needs: Sequence[Need], page: ParsedPage, pages: Sequence[ParsedPage]
) -> Iterator[RowCandidate]:
    if page.document.kind == "json":
        return
    places = [place for place in places_in(page.whole) if place.element is not None]
    seen = [occurrences(need, places, page) for need in needs]
    rows = _rows_holding(seen)
    headed = [found for found in seen if not any(map(_is_heading, found))]
    for skipped in seen if len(seen) > 2 else ():
        if skipped not in headed and any(map(_is_title, skipped)):
            others = _rows_holding([found for found in seen if found is not skipped])
            rows |= {row: held for row, held in others.items() if row not in rows}
    siblings = {
        row: sibling_rows(row, [one.place for one in held], pages) for row, held in rows.items()
    }
    siblings = {row: members for row, members in siblings.items() if len(members) > 1}
    if len(needs) == 1:
        siblings = {
            row: members for row, members in siblings.items() if not _is_fragment(row, siblings)
        }
    for row, members in siblings.items():
        nested = [other for other in siblings if row in lineage(other) or other in lineage(row)]
        most = max(len(siblings[other]) for other in nested)
        if len(members) < most:
            continue
        source, cost = rows_source(row, members, page, pages)
        peers = [other for other in nested if len(siblings[other]) == most]
        weight = max(_weight(other, siblings[other], rows[other]) for other in peers)
        # An inner element leaves out what the outer one shows, such as the link or the picture.
        cost += 3 * any(
            _contents(other) != _contents(row) for other in peers if other in lineage(row)
        )
        yield RowCandidate(source, len(members), weight, cost, row)


def _rows_holding(seen: Sequence[list[Occurrence]]) -> dict[Element, list[Occurrence]]:
    """The elements that hold one sighting of each value, alone or with the siblings after them."""
    holders: list[dict[Element, Occurrence]] = []
    for found in seen:
        holders.append({})
        for one in sorted(found, key=lambda one: (one.doubt, not one.place.is_shown)):
            assert one.place.element is not None
            for holder in lineage(one.place.element):
                holders[-1].setdefault(holder, one)
    rows = {}
    for element in dict.fromkeys(element for held in holders for element in held):
        if element.tag in ("html", "head", "body", "main", "h1") or element.getparent() is None:
            continue
        parts = (element, *run_after(element))
        held = [next((by[part] for part in parts if part in by), None) for by in holders]
        if all(held):
            rows[element] = [one for one in held if one]
    ranked = sorted(
        rows, key=lambda row: (sum(one.doubt for one in rows[row]), aside_of(row) is not None)
    )
    return {row: rows[row] for row in ranked[:MAX_ROW_CANDIDATES]}


def _is_heading(one: Occurrence) -> bool:
    return one.place.element is not None and one.place.element.tag in (*HEADINGS, "caption")


def _is_title(one: Occurrence) -> bool:
    return _is_heading(one) and one.place.is_shown and not one.doubt


def _is_fragment(row: Element, siblings: dict[Element, list[Element]]) -> bool:
    """With one value to go by, a cell and the cells beside it look like a list too."""
    if row.tag in ("li", "tr", "dt", "article", "option") or (meaningful(row) and row.tag != "td"):
        return False
    return any(
        len(siblings.get(outer, ())) > 2
        for outer in row.iterancestors("li", "tr", "article", "div")
    )


def _contents(row: Element) -> tuple[str, int, set[str]]:
    attributes = {name for e in row.iter("*") for name in e.attrib if str(name).startswith("data-")}
    return text_of(row), sum(1 for _ in row.iter("a", "img")), set(map(str, attributes))


def _weight(row: Element, members: Sequence[Element], held: Sequence[Occurrence]) -> float:
    mass = sum(20 + min(len(text_of(member)), 200) for member in members)
    place = (
        0.05
        if aside_of(row) is not None
        else 2
        if next(row.iterancestors("main"), None) is not None
        else 1
    )
    return float(mass * place * 0.3 ** sum(one.doubt for one in held))

"""The lists on a page that have a given set of values in one row."""

from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from itertools import islice, takewhile
from statistics import fmean

from msgspec.structs import replace

from pipeline.learn.search.data import embedded, item_types, lists
from pipeline.learn.search.labels import cells_of
from pipeline.learn.search.names import CHOSEN_NAME, HEADINGS, aside_of, lineage, meaningful
from pipeline.learn.search.occurrences import Occurrence, WantedValue, occurrences
from pipeline.learn.search.places import places_in
from pipeline.learn.search.row_sources import rows_source
from pipeline.learn.search.scopes import ANY_TABLE, Pages, ParsedPage, RowScope, scopes_of, spread
from pipeline.learn.search.sibling_rows import run_after, sibling_rows
from pipeline.model.errors import PageError
from pipeline.model.spec import Source
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.selectors.sources import table_of
from pipeline.parse.structured.outline import listings

MAX_HOLDERS = 40
MAX_LISTS = 200
MAX_MEASURED = 30  # rows whose text is measured

# A row's prominence is the length of its text, within these bounds, times the factors below.
MIN_TEXT, MAX_TEXT = 20, 220
UNSEEN_ROW = 4  # in data, so that five entries weigh less than the smallest card
IN_ASIDE, IN_MAIN = 0.05, 2
PER_DOUBT = 0.3  # for each value that is only a part of its place, or lies in a nested list
LEAVES_OUT = 3  # the cost, as in `css`, of a part of a card that lacks its link or its picture

Need = Sequence[WantedValue]  # the readings of one value, any of which will do
Seen = Sequence[list[Occurrence]]  # where each value is


@dataclass(frozen=True, eq=False)
class RowCandidate:
    source: Callable[[], Source]  # the search for a selector is slow, so it waits to be asked
    rows: list[RowScope]  # on all the pages
    prominence: float  # of one row: how much it looks like the page's main content
    row: Element | None = None  # in markup, the one with the values


def row_candidates(needs: Sequence[Need], page: ParsedPage, pages: Pages) -> list[RowCandidate]:
    """Those that could be worth the most come first."""
    seen = [page.document.once(occurrences_on, tuple(need), page) for need in needs]
    in_data = all(any(one.place.leaf for one in found) for found in seen)
    in_data = in_data or bool(item_types(page.document))
    found = [*_in_markup(seen, page, pages), *(_in_data(needs, page, pages) if in_data else ())]
    found.sort(key=lambda one: -len(one.rows) * one.prominence)
    distinct = {tuple(id(row.node) for row in one.rows): one for one in reversed(found)}
    return [one for one in found if one in distinct.values()]


def occurrences_on(need: Need, page: ParsedPage) -> list[Occurrence]:
    return occurrences(need, places_in(page.whole), page)


def data_sources(page: ParsedPage) -> Iterator[Source]:
    """Every list in a page's JSON and its schema.org data, or a file's tables."""
    document = page.document
    if document.file:
        names = dict.fromkeys(table.name for table in document.file.tables())
        yield from (Source(table=name) for name in names) if len(names) > 1 else [ANY_TABLE]
    elif document.kind == "json":
        yield from (Source(json=(path,)) for path in lists(document.root))
    else:
        kinds = sorted(item_types(document), key=lambda kind: kind in ("ListItem", "Offer"))
        yield from (Source(item=kind) for kind in kinds)
        with suppress(PageError):
            yield from (Source(hydration=(one.path,)) for one in listings(document))
        held = embedded(document.root, document)
        yield from dict.fromkeys(replace(h, json=(p,)) for h, value in held for p in lists(value))


def _in_data(needs: Sequence[Need], page: ParsedPage, pages: Pages) -> Iterator[RowCandidate]:
    for source in islice(data_sources(page), MAX_LISTS):
        scopes = scopes_of(source, [page])
        for scope in scopes if len(scopes) > 1 or page.document.kind == "json" else ():
            each = takewhile(bool, (occurrences(need, places_in(scope), page) for need in needs))
            if len(held := [min(map(_distance, found)) for found in each]) == len(needs):
                prominence = UNSEEN_ROW * PER_DOUBT ** sum(held)
                yield RowCandidate(partial(replace, source), scopes_of(source, pages), prominence)
                break


def _distance(one: Occurrence) -> float:
    """Of lists that are as long, the one with the values nearest to its members is meant."""
    leaf = one.place.leaf
    nested = bool(leaf and leaf.positions > leaf.path.startswith("["))
    return one.doubt + nested + (leaf.path.count(".") / 100 if leaf else 0)


def _in_markup(seen: Seen, page: ParsedPage, pages: Pages) -> Iterator[RowCandidate]:
    rows = holders_of(seen, page)
    for skipped in seen if len(seen) > 1 else ():
        if any(map(_is_heading, skipped)):
            rows = holders_of([found for found in seen if found is not skipped], page) | rows
    held = {row: [o.place.element for o in found] for row, found in rows.items()}
    lists = {row: sibling_rows(RowScope(row, page), held[row], pages) for row in rows}  # type: ignore[arg-type]
    lists = {row: members for row, members in lists.items() if len(members) > 1}
    lists = {r: m for r, m in lists.items() if len(rows[r]) > 1 or not _is_fragment(r, lists)}
    weights: dict[Element, float] = {}
    for row in sorted(lists, key=lambda row: -len(list(lineage(row)))):
        if row not in weights:
            peers = [e for e in lineage(row) if len(lists.get(e, ())) == len(lists[row])]
            own = max(_prominence(peer, lists[peer], rows[peer]) for peer in peers)
            # A line of a grid is no more prominent than each of its cards.
            weight = min([own, *(weights[inner] for inner in weights if row in lineage(inner))])
            weights |= dict.fromkeys(peers, weight)
            cards = [peer for peer in peers if set(peer.iter()).issuperset(held[peer])] or peers
            cards = [peer for peer in peers if peer.tag == "tr"] or cards
            source = partial(_plainest, {card: lists[card] for card in reversed(cards)}, pages)
            yield RowCandidate(source, lists[cards[-1]], weight, cards[-1])


def _plainest(cards: dict[Element, list[RowScope]], pages: Pages) -> Source:
    """Of the nested elements that each make the same rows, the one that is easiest to select."""
    whole, priced = _contents(next(iter(cards))), []
    for card, members in cards.items():
        source, cost = rows_source(sorted(members, key=lambda row: row.node is not card), pages)
        priced.append((cost + LEAVES_OUT * (_contents(card) != whole), source))
        if cost <= CHOSEN_NAME:
            break
    return min(priced, key=lambda pair: pair[0])[1]


def holders_of(seen: Seen, page: ParsedPage) -> dict[Element, list[Occurrence]]:
    """The elements that hold each value, alone or with the siblings after them."""
    holders: list[dict[Element, Occurrence]] = [{} for _ in seen]
    for by, found in zip(holders, seen, strict=True):
        for one in sorted(found, key=lambda one: (one.doubt, not one.place.is_shown)):
            for holder in () if one.place.element is None else lineage(one.place.element):
                by.setdefault(holder, one)
    rows = {}
    for element in dict.fromkeys(element for by in holders for element in by):
        if element.tag in ("html", "head", "body", "main") or element.getparent() is None:
            continue
        table = table_of(element, page.document) if element.tag == "tr" else None
        parts = (element, *(cells_of(table, element) if table else ()), *run_after(element))
        held = [next((by[part] for part in parts if part in by), None) for by in holders]
        if all(held):
            rows[element] = [one for one in held if one]
    ranked = sorted(rows, key=lambda r: (sum(o.doubt for o in rows[r]), aside_of(r) is not None))
    return {row: rows[row] for row in ranked[:MAX_HOLDERS]}


def _is_heading(one: Occurrence) -> bool:
    tag = getattr(one.place.element, "tag", None)
    return tag in (*HEADINGS, "caption") and one.place.is_shown and not one.doubt


def _is_fragment(row: Element, lists: Mapping[Element, Sized]) -> bool:
    """With one value to go by, a cell and the cells beside it look like a list too."""
    if row.tag in ("li", "tr", "dt", "article", "option") or (meaningful(row) and row.tag != "td"):
        return False
    outer = row.iterancestors("li", "tr", "article", "div")
    return any(len(lists.get(element, ())) > 2 for element in outer)


def _contents(row: Element) -> tuple[str, int, set[str]]:
    attributes = {str(n) for e in row.iter("*") for n in e.attrib if str(n).startswith("data-")}
    return text_of(row), sum(1 for _ in row.iter("a", "img")), attributes


def _prominence(row: Element, members: list[RowScope], held: Sequence[Occurrence]) -> float:
    texts = (text_of(member.node) for member in spread(members, MAX_MEASURED))
    length = fmean(min(MIN_TEXT + len(text), MAX_TEXT) for text in texts)
    in_main = next(row.iterancestors("main"), None) is not None
    place = IN_ASIDE if aside_of(row) is not None else IN_MAIN if in_main else 1
    return length * place * PER_DOUBT ** sum(one.doubt for one in held)

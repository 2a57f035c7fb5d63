"""The lists on a page that have a given set of values in one row, and the other rows of each."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence, Sized
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from itertools import islice, takewhile
from statistics import fmean

from lxml import etree
from msgspec.structs import replace

from pipeline.learn.search.css import steps
from pipeline.learn.search.data import embedded, item_types, lists
from pipeline.learn.search.names import (
    CHOSEN_NAME,
    GENERATED_NAME,
    STATE_NAME,
    cells_of,
    children,
    class_names,
    classes,
    fragility,
    has_header,
    in_aside,
    lineage,
    meaningful,
    titles_above,
)
from pipeline.learn.search.occurrences import Occurrence, WantedValue, occurrences, occurrences_on
from pipeline.learn.search.places import places_in
from pipeline.learn.search.row_sources import rows_source
from pipeline.learn.search.scopes import (
    ANY_TABLE,
    MAX_TAIL,
    Build,
    Pages,
    ParsedPage,
    RowScope,
    as_rows,
    scopes_of,
    spread,
)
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
IN_ASIDE = 0.05
PER_DOUBT = 0.3  # for each value that is only a part of its place, or lies in a nested list
PER_KEY = 0.01  # of such a doubt, for each key on the way to a value in data
LEAVES_OUT = 3  # the cost, as in `css`, of a part of a card that lacks its link or its picture

Need = Sequence[WantedValue]  # the readings of one value, any of which will do
Seen = Sequence[list[Occurrence]]  # where each value is

MIN_RESEMBLANCE = 0.3  # markup that is less like a row's has the fields' tags by chance
MAX_OF_A_TAG = 6  # more of one tag, as in a list of sizes, make no other kind of row
MAX_LARGER = 2  # times the elements of a row: more may be a box of several rows
MOSTLY_CARDS = 0.8
MAX_LEADING = 4  # rows in a box of their own, as top hits are
USUAL = 0.6  # of the rows in one place have the class that is the list's

_NUMBERED = re.compile(r"[-_]\d+$")


@dataclass(frozen=True, eq=False)
class RowCandidate:
    source: Callable[[], Source]  # the search for a selector is slow, so it waits to be asked
    rows: list[RowScope]  # on all the pages
    prominence: float  # of one row: how much it looks like the page's main content
    row: Element | None = None  # in markup, the one with the values


def row_candidates(needs: Sequence[Need], page: ParsedPage, pages: Pages) -> list[RowCandidate]:
    """Those that could be worth the most come first."""
    seen = [occurrences_on(tuple(need), page) for need in needs]
    in_data = all(any(one.place.leaf for one in found) for found in seen)
    in_data = in_data or bool(page.document.once(item_types, page.document))
    found = [*_in_markup(seen, page, pages), *(_in_data(needs, page, pages) if in_data else ())]
    found.sort(key=lambda one: -len(one.rows) * one.prominence)
    distinct = {tuple(id(row.node) for row in one.rows): one for one in reversed(found)}
    return [one for one in found if one in distinct.values()]


def data_sources(page: ParsedPage) -> list[Source]:
    """Every list in a page's JSON and its schema.org data, or a file's tables."""
    document = page.document
    if document.file:
        names = dict.fromkeys(table.name for table in document.file.tables())
        return [Source(table=name) for name in names] if len(names) > 1 else [ANY_TABLE]
    if document.kind == "json":
        return [Source(json=(path,)) for path in lists(document.root)]
    kinds = sorted(item_types(document), key=lambda kind: kind in ("ListItem", "Offer"))
    found = [Source(item=kind) for kind in kinds]
    with suppress(PageError):
        found += (Source(hydration=(one.path,)) for one in listings(document))
    held = (one for e in document.root.iter(etree.Element) for one in embedded(e, document))
    return [*found, *dict.fromkeys(replace(h, json=(p,)) for h, data in held for p in lists(data))]


def _in_data(needs: Sequence[Need], page: ParsedPage, pages: Pages) -> Iterator[RowCandidate]:
    def distance(one: Occurrence) -> float:
        """Of lists that are as long, the one with the values nearest to its members is meant."""
        path = one.place.leaf.path if one.place.leaf else ""
        return one.doubt + bool(re.search(r".\[\d", path)) + PER_KEY * path.count(".")

    for source in page.document.once(data_sources, page)[:MAX_LISTS]:
        scopes = scopes_of(source, [page])
        for scope in scopes if len(scopes) > 1 or page.document.kind == "json" else ():
            each = takewhile(bool, (occurrences(need, places_in(scope), page) for need in needs))
            if len(held := [min(map(distance, found)) for found in each]) == len(needs):
                prominence = UNSEEN_ROW * PER_DOUBT ** sum(held)
                yield RowCandidate(partial(replace, source), scopes_of(source, pages), prominence)
                break


def _in_markup(seen: Seen, page: ParsedPage, pages: Pages) -> Iterator[RowCandidate]:
    rows = holders_of(seen, page)
    for skipped in seen if len(seen) > 1 else ():
        if titles := {o.place.element for o in skipped if o.place.is_title and not o.doubt}:
            others = holders_of([found for found in seen if found is not skipped], page)
            rows = {r: held for r, held in others.items() if titles & titles_above(r)} | rows
    held = {row: [o.place.element for o in found] for row, found in rows.items()}
    lists = {row: sibling_rows(RowScope(row, page), held[row], pages) for row in rows}
    lists = {row: members for row, members in lists.items() if len(members) > 1}
    lists = {r: m for r, m in lists.items() if len(rows[r]) > 1 or not _is_fragment(r, lists)}
    weights: dict[Element, float] = {}
    for row in sorted(lists, key=lambda row: -len(list(lineage(row)))):
        if row not in weights:
            # A heading whose values stand after it is no row, if most such have a card around them.
            spans = not set(row.iter()).issuperset(held[row])
            share = MOSTLY_CARDS if spans and row.tag != "tr" else 1
            peers = [e for e in lineage(row) if _pairing(lists[row], lists.get(e, [])) >= share]
            own = max(_prominence(peer, lists[peer]) for peer in peers)
            # A line of a grid is no more prominent than each of its cards.
            weight = min([own, *(weights[inner] for inner in weights if row in lineage(inner))])
            weights |= dict.fromkeys(peers, weight)
            doubts = {peer: sum(one.doubt for one in rows[peer]) for peer in peers}
            peers = [peer for peer in peers if doubts[peer] == min(doubts.values())]
            weight *= PER_DOUBT ** doubts[peers[0]]
            cards = [peer for peer in peers if set(peer.iter()).issuperset(held[peer])] or peers
            card = min(cards, key=partial(_card_cost, _contents(cards[-1])))
            members = sorted(lists[card], key=lambda member: member.node is not card)
            yield RowCandidate(partial(rows_source, members, pages), lists[cards[-1]], weight, card)


def _pairing(inner: list[RowScope], outer: list[RowScope]) -> float:
    """The share of their rows that two lists have in common, one inside the other."""
    holders = {holder for row in inner for holder in lineage(row.node)} if outer else set()
    return sum(row.node in holders for row in outer) / max(len(inner), len(outer))


def _card_cost(whole: object, card: Element) -> tuple[bool, float]:
    """Of nested elements that make the same rows, the best is a `tr`, or easy to select."""
    cost = max(round(steps(card)[0].cost), CHOSEN_NAME) + LEAVES_OUT * (_contents(card) != whole)
    return card.tag != "tr", cost


def holders_of(seen: Seen, page: ParsedPage) -> dict[Element, list[Occurrence]]:
    """The elements that hold each value, alone or with the siblings after them."""
    holders: list[dict[Element, Occurrence]] = [{} for _ in seen]
    for by, found in zip(holders, seen, strict=True):
        for one in sorted(found, key=lambda one: (one.doubt, not one.place.is_shown)):
            for holder in lineage(one.place.element):
                by.setdefault(holder, one)
    rows = {}
    for element in dict.fromkeys(element for by in holders for element in by):
        if element.tag in ("html", "head", "body", "main") or element.getparent() is None:
            continue
        parts = (element, *cells_of(element, page.document).values(), *run_after(element))
        each = ([by[part] for part in parts if part in by] for by in holders)
        held = [min(found, key=lambda one: one.doubt, default=None) for found in each]
        if all(held):
            rows[element] = [one for one in held if one]
    ranked = sorted(rows, key=lambda r: (sum(o.doubt for o in rows[r]), in_aside(r)))
    return {row: rows[row] for row in ranked[:MAX_HOLDERS]}


def _is_fragment(row: Element, lists: Mapping[Element, Sized]) -> bool:
    """With one value to go by, a cell and the cells beside it look like a list too."""
    if row.tag in ("li", "tr", "dt", "article", "option") or (meaningful(row) and row.tag != "td"):
        return False
    outer = row.iterancestors("li", "tr", "article", "div")
    return any(len(lists.get(element, ())) > 2 for element in outer)


def _contents(row: Element) -> tuple[str, int, set[str]]:
    attributes = {str(n) for e in row.iter("*") for n in e.attrib if str(n).startswith("data-")}
    return text_of(row), sum(1 for _ in row.iter("a", "img")), attributes


def _prominence(row: Element, members: list[RowScope]) -> float:
    texts = (member.document.once(text_of, member.node) for member in spread(members, MAX_MEASURED))
    length = fmean(min(MIN_TEXT + len(text), MAX_TEXT) for text in texts)
    return length * IN_ASIDE ** in_aside(row)


def sibling_rows(row: RowScope, held: Sequence[Element | None], pages: Pages) -> list[RowScope]:
    """`held` are the elements with the row's values. The table will show which are no rows."""
    node, aside = row.node, in_aside(row.node)
    holders = {holder for element in held for holder in lineage(element)}
    spans = not holders.isdisjoint(run_after(node))
    used = [name for name, cell in cells_of(node, row.document).items() if cell in holders]

    def belongs(other: RowScope) -> bool:
        apart = not aside and other.document.once(in_aside, other.node.getparent())
        if apart or resembling(row, other) <= MIN_RESEMBLANCE / 2:
            return False
        if len(held) == 1 and not _alike(other.node, node):  # one value cannot show a card's parts
            return False
        return (not spans or _same_kind(other.node, node)) and _is_data_row(other, row, used)

    found = [one for one in relatives(node, pages) if one[0] is node or belongs(RowScope(*one))]
    return as_rows(found, in_table=node.tag == "tr")


def resembling(one: RowScope, other: RowScope) -> float:
    """The share of their tags and classes that two rows have in common."""
    return one.document.once(_resemblance, one.build, other.build)


def _resemblance(one: Build, other: Build) -> float:
    if not (one and other):
        return 1
    ours, theirs = _features(one), _features(other)
    fits = min(1, MAX_LARGER * min(len(one), len(other)) / max(len(one), len(other)))
    return fits * len(ours & theirs) / len(ours | theirs)


def _features(build: Build) -> set[object]:
    counts = Counter(tag for tag, _, _ in build)
    tags = {(tag, n) for tag, number in counts.items() for n in range(min(number, MAX_OF_A_TAG))}
    return tags.union(*(_lasting(names) for _, names, _ in build))


def run_after(element: Element) -> list[Element]:
    """The siblings up to the next one of its own kind, as a `dt` has its `dd`."""
    after = islice(element.itersiblings(etree.Element), MAX_TAIL)
    return list(takewhile(lambda sibling: not _same_kind(sibling, element), after))


def relatives(row: Element, pages: Pages) -> list[tuple[Element, ParsedPage]]:
    """Those that stand where the row does, or that are called what it and its like are."""
    roots = {page.document.root: page for page in pages if page.document.kind != "json"}
    level = list(roots)
    for holder in reversed(list(lineage(row))[1:-1]):
        level = [e for above in level for e in above.iterchildren(holder.tag) if _alike(e, holder)]
    placed = {element for parent in level for element in parent.iterchildren(row.tag)}
    filled = list(filter(len, placed))
    siblings = [element for element in filled if element.getparent() is row.getparent()]
    around = {*row.iterdescendants(str(row.tag)), *row.iterancestors(str(row.tag))}
    names = {name for name in classes(row) if _is_usual(name, filled) or _is_usual(name, siblings)}
    names -= {name for element in around for name in classes(element)}
    tagged = [(element, page) for root, page in roots.items() for element in root.iter(row.tag)]

    def called(*kinds: float) -> list[tuple[Element, ParsedPage]]:
        own = {name for name in names if fragility(name) in kinds and len(row)}  # else, a style
        return [(e, p) for e, p in tagged if e in placed or not own.isdisjoint(classes(e))]

    found = called(CHOSEN_NAME)
    if len(siblings) > MAX_LEADING:
        return found
    # A generated name may be any box's. It counts where these rows only lead a longer list.
    wider = called(CHOSEN_NAME, GENERATED_NAME)
    return wider if len(wider) > 2 * len(found) else found


def _is_usual(name: str, group: Sequence[Element]) -> bool:
    return sum(name in classes(element) for element in group) > max(USUAL * len(group), 1)


def _same_kind(one: Element, other: Element) -> bool:
    if one.tag != other.tag or not (meaningful(one) or meaningful(other)):
        return one.tag == other.tag
    return kind_of(one) == kind_of(other)


def kind_of(element: Element) -> tuple[str, ...]:
    return _lasting(element.get("class", ""))[:1]


@lru_cache(maxsize=1 << 14)
def _lasting(attribute: str) -> tuple[str, ...]:
    """The classes, without those of a state and those that end in a row's number."""
    names = class_names(attribute)
    return tuple(n for n in names if fragility(n) != STATE_NAME and not _NUMBERED.search(n))


def _is_data_row(other: RowScope, row: RowScope, used: list[str]) -> bool:
    """Not a header, a section's title or a pager, and in a table that has the `used` headers."""
    table = table_of(other.node, other.document) if row.node.tag == "tr" else None
    if table is None or table_of(row.node, row.document) is None:
        return next(children(other.node), other.node).get("role") != "columnheader"
    cells = other.node.findall("td")
    if not cells or (len(row.node) > 1 and len(other.node) == 1 and cells[0].get("colspan")):
        return False
    ours, theirs = (
        r.document.once(has_header, next(r.node.iterancestors("table"))) for r in (row, other)
    )
    is_other_table = ours and used and all(table.column((name,)) is None for name in used)
    return ours == theirs and not is_other_table


def _alike(one: Element, other: Element) -> bool:
    ours, theirs = meaningful(one), meaningful(other)
    if not (ours and theirs):
        ours, theirs = (set(_lasting(element.get("class", ""))) for element in (one, other))
    return one.tag == "body" or not (ours and theirs and ours.isdisjoint(theirs))

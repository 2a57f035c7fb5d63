"""The selectors that may make the rows of a redesigned list."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

from msgspec.structs import replace

from pipeline.learn.repair.evidence import agree
from pipeline.learn.repair.known import KnownRows, Matches
from pipeline.learn.search.field_candidates import read
from pipeline.learn.search.names import aside_of, classes, lineage
from pipeline.learn.search.occurrences import WantedValue
from pipeline.learn.search.row_candidates import RowCandidate, row_candidates
from pipeline.learn.search.row_sources import rows_source
from pipeline.learn.search.scopes import ParsedPage, RowScope, scopes_of, spread, varied
from pipeline.learn.search.tables import DraftTable
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element

MAX_ROWS = 2000
MAX_SEEDS = 3  # accepted rows that are looked for
MAX_MODELS = 5
MAX_PAGES = 8
MAX_LISTS = 4
NEARLY_ALL = 0.9  # of the known rows that the best list has
# Of the rows that these pages had. Fewer are best sellers, beside a list that has gone.
MIN_ROWS, MIN_ROWS_IN_ASIDE = 0.45, 0.8


@dataclass(frozen=True, eq=False)
class MatchedRows:
    """A selector's rows, each with the accepted row that it is."""

    source: Source
    known: Matches

    @cached_property
    def found(self) -> int:
        return _found(self.known)

    def is_a_sample_of(self, expected: int) -> bool:
        node = next(iter(self.known)).node
        aside = isinstance(node, Element) and aside_of(node) is not None
        distinct = self.found + list(self.known.values()).count(None)
        return distinct < (MIN_ROWS_IN_ASIDE if aside else MIN_ROWS) * min(expected, MAX_ROWS)

    def lies_within(self, other: "MatchedRows") -> bool:
        node = next(iter(self.known)).node
        holders = set(node.iterancestors()) if isinstance(node, Element) else set()
        outer = (scope.node for scope in other.known if isinstance(scope.node, Element))
        return other.found >= self.found and not holders.isdisjoint(outer)


def matched(source: Source, known: KnownRows, pages: Sequence[ParsedPage]) -> MatchedRows:
    return MatchedRows(source, known.match(scopes_of(source, pages)[:MAX_ROWS]))


def lists(old: Source, known: KnownRows, pages: Sequence[ParsedPage]) -> Iterator[MatchedRows]:
    """The best first, which is the old selector unless another finds more known rows."""
    current = matched(old, known, pages)
    shown = {number for page in pages[:MAX_PAGES] for number in known.shown_in(page.whole)}
    if first := current.found >= NEARLY_ALL * len(shown) and current.found > 0:
        yield current
    weighed = {
        one: known.match(one.rows[:MAX_ROWS]) for one in _candidates(known, pages[:MAX_PAGES])
    }
    most = max(map(_found, weighed.values()), default=0)
    if not first and current.found >= most and current.found:
        yield current

    def rank(one: RowCandidate) -> tuple[object, ...]:
        rows = list(weighed[one].values())
        repeats = len(rows) - rows.count(None) - _found(weighed[one])
        aside = one.row is not None and aside_of(one.row) is not None
        return -_found(weighed[one]), aside, one.row is None, repeats, -one.prominence, len(rows)

    good = [
        one for one in sorted(weighed, key=rank) if _found(weighed[one]) >= NEARLY_ALL * most > 0
    ]
    others = (matched(one.source(), known, pages) for one in good[:MAX_LISTS])
    yield from (one for one in others if one.found and one.source != old)


def misfits(
    rows: MatchedRows, fields: Sequence[Field], known: KnownRows, pages: Sequence[ParsedPage]
) -> tuple[list[RowScope], list[RowScope]]:
    """By the mended table: the new rows that are none, and the known ones that it leaves out."""
    right = [s for s, row in rows.known.items() if row and _reproduces(fields, s, row.data)]
    if not right or not isinstance(right[0].node, Element):
        return [], []
    table = DraftTable(fields, list(rows.known), varied(right, MAX_MODELS))
    homes = {_list_of(scope) for scope, row in rows.known.items() if row}
    strays = [
        s
        for s, row in rows.known.items()
        if not row and (s in table.strays or _list_of(s) not in homes)
    ]
    had = set(map(id, rows.known.values()))
    outside = known.match([s for s in table.left_out(pages).rows if aside_of(s.node) is None])
    return strays, [scope for scope, row in outside.items() if row and id(row) not in had]


def without(
    rows: MatchedRows, strays: list[RowScope], lost: list[RowScope], pages: Sequence[ParsedPage]
) -> Source:
    model = next(scope for scope, row in rows.known.items() if row)
    members = [scope.node for scope in (*rows.known, *lost) if scope not in strays]
    return rows_source(model.node, members, model.page, pages)[0]


def _reproduces(fields: Sequence[Field], scope: RowScope, data: dict[str, object]) -> bool:
    return all(agree(data.get(f.name), read(f, [scope])[0].value) for f in fields)


def _list_of(row: RowScope) -> object:
    """What the list that a row stands in is called: a recipe's steps are no more ingredients."""
    holders = (e for e in lineage(row.node) if e is not row.node and classes(e))
    return (
        classes(row.node)[:1]
        if len(row.node) > 1 and classes(row.node)
        else next((classes(e)[0] for e in holders), None)
    )


def _found(known: Matches) -> int:
    return len({id(row) for row in known.values() if row})


def _candidates(known: KnownRows, pages: Sequence[ParsedPage]) -> list[RowCandidate]:
    """As if a person had given accepted rows as examples: whole, and by one text alone."""
    found: dict[object, RowCandidate] = {}
    page = max(pages, key=lambda page: len(known.shown_in(page.whole)))
    shown = known.shown_in(page.whole)
    fullest = max(map(len, shown.values()), default=0)
    for number in spread([n for n, names in shown.items() if len(names) == fullest], MAX_SEEDS):
        data = known.rows[number].data
        needs = {
            f.name: [WantedValue(replace(f, source=Source()), data[f.name], loosely=True)]
            for f in known.fields
            if data.get(f.name) not in (None, [])
        }
        for names in dict.fromkeys([tuple(needs), tuple(shown[number]), (shown[number][0],)]):
            for one in row_candidates([needs[name] for name in names], page, pages)[:MAX_LISTS]:
                found.setdefault(tuple(id(row.node) for row in one.rows), one)
    return list(found.values())

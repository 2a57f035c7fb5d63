"""The selectors that may make the rows of a redesigned list."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from msgspec.structs import replace

from pipeline.learn.repair.known import KnownRows
from pipeline.learn.search.names import aside_of
from pipeline.learn.search.occurrences import WantedValue
from pipeline.learn.search.places import places_in
from pipeline.learn.search.row_candidates import RowCandidate, row_candidates
from pipeline.learn.search.scopes import ParsedPage, RowScope, scopes_of, spread
from pipeline.model.row import Row, as_text
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element

MAX_ROWS = 400
MAX_SEEDS = 3
MAX_SHEETS = 8
MAX_LISTINGS = 4


@dataclass(frozen=True, eq=False)
class MatchedRows:
    """A selector's rows, each with the accepted row that it is."""

    source: Source
    scopes: list[RowScope]
    rows: list[Row | None]
    votes: float

    @property
    def found(self) -> int:
        return len({id(row) for row in self.rows if row})

    @property
    def strangers(self) -> int:
        return len(self.rows) - self.found

    def is_a_sample_of(self, expected: int) -> bool:
        """Far fewer rows than these pages had: best sellers, beside a list that has gone."""
        node = self.scopes[0].node
        aside = isinstance(node, Element) and aside_of(node) is not None
        distinct = self.found + sum(row is None for row in self.rows)
        return distinct < (0.8 if aside else 0.45) * min(expected, MAX_ROWS)

    def lies_within(self, other: "MatchedRows") -> bool:
        node = self.scopes[0].node
        holders = set(node.iterancestors()) if isinstance(node, Element) else set()
        outer = (scope.node for scope in other.scopes if isinstance(scope.node, Element))
        return other.found >= self.found and not holders.isdisjoint(outer)


def listings(old: Source, known: KnownRows, pages: Sequence[ParsedPage]) -> list[MatchedRows]:
    """The best first, which is the old selector unless another finds more or makes less noise."""
    current = _listing(old, known, pages)
    costs: dict[Source, float] = {}
    for candidate in _layouts(known, pages[:MAX_SHEETS]):
        aside = candidate.row is not None and aside_of(candidate.row) is not None
        costs.setdefault(
            candidate.source, candidate.cost + 20 * aside + 2 * (candidate.row is None)
        )
    others = [_listing(source, known, pages) for source in costs]
    others.sort(
        key=lambda one: (-one.found, -round(one.votes / (one.found or 1)), costs[one.source])
    )
    if not others:
        return [current] if current.found else []
    most = others[0].found
    others = [one for one in others if one.found >= 0.9 * most and one.found][:MAX_LISTINGS]
    if current.found < most or not current.found:
        return others + ([current] if current.found >= 0.9 * most > 0 else [])
    others = [one for one in others if one.found >= current.found]
    noisy = others and current.strangers > others[0].strangers + 0.1 * current.found
    return [*others, current] if noisy else [current, *others]


def _listing(source: Source, known: KnownRows, pages: Sequence[ParsedPage]) -> MatchedRows:
    scopes = scopes_of(source, pages)[: 10 * MAX_ROWS]
    votes = known.votes(scopes)
    return MatchedRows(source, scopes, [row for row, _ in votes], sum(worth for _, worth in votes))


def _layouts(known: KnownRows, pages: Sequence[ParsedPage]) -> Iterator[RowCandidate]:
    """As if a person had given accepted rows as examples: whole, and by their names alone."""
    for page in pages[:3]:
        texts = {place.text for place in places_in(page.whole)}
        fields = sorted(known.fields, key=lambda field: -_shown(field, known.rows, texts))
        present = [r for r in known.rows if fields and as_text(r.data.get(fields[0].name)) in texts]
        for row in spread(present, MAX_SEEDS):
            needs = [[_target(f, row)] for f in fields if row.data.get(f.name) not in (None, [])]
            for some in {len(needs), min(2, len(needs)), 1}:
                yield from row_candidates(needs[:some], page, pages)
        if present:
            return


def _shown(field: Field, rows: Sequence[Row], texts: set[str]) -> int:
    """How many rows the field would pick out on a page. A long value is seldom there by chance."""
    counts = Counter(as_text(row.data.get(field.name)) for row in rows)
    return sum(min(len(text), 12) for text, n in counts.items() if n <= 3 and text in texts)


def _target(field: Field, row: Row) -> WantedValue:
    return WantedValue(replace(field, source=Source()), row.data[field.name])

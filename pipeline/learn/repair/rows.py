"""The selectors that may make the rows of a redesigned list."""

from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from msgspec.structs import replace

from pipeline.learn.repair.evidence import MIN_SHARE, MIN_VALUES, agree
from pipeline.learn.repair.known import KnownRows, Matches
from pipeline.learn.search.field_candidates import MAX_SEEDS, read
from pipeline.learn.search.names import classes, in_aside, lineage
from pipeline.learn.search.occurrences import WantedValue
from pipeline.learn.search.row_candidates import RowCandidate, row_candidates
from pipeline.learn.search.row_sources import rows_source
from pipeline.learn.search.scopes import Pages, RowScope, scopes_of, varied
from pipeline.learn.search.tables import DraftTable
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element

MAX_ROWS = 2000
MAX_MODELS = 5
MAX_PAGES = 8
MAX_LISTS = 4
NEARLY_ALL = 0.9  # of the known rows that the best list has
MAX_OUTSIDE = 0.1  # of the known rows on the pages: fewer may only be mentioned there
# Of the rows that these pages had. Fewer are best sellers, beside a list that has gone.
MIN_ROWS, MIN_ROWS_IN_ASIDE = 0.45, 0.8


class MatchedRows:
    """A selector's rows, each with the accepted row that it is."""

    def __init__(self, source: Source, known: KnownRows, pages: Pages) -> None:
        self.source, self.pages = source, pages
        self.known = known.match(scopes_of(source, pages)[:MAX_ROWS])
        self.found = len(_ids(self.known))
        self._first = next((row.node for row in self.known), None)

    def lies_within(self, other: "MatchedRows") -> bool:
        holders = set(islice(lineage(self._first), 1, None))
        outer = (row.node for row in other.known if isinstance(row.node, Element))
        return other.found >= self.found and not holders.isdisjoint(outer)

    def adjusted(self, fields: Sequence[Field], known: KnownRows) -> "MatchedRows | None":
        """Without the new rows that are none, and with the known ones that were left out."""
        if not any(misfits := self._misfits(fields, known)):
            return None
        kept = sorted(
            (r for r in self.known if r not in misfits[0]), key=lambda r: not self.known[r]
        )
        better = MatchedRows(rows_source(kept + misfits[1], self.pages), known, self.pages)
        return better if better.found >= self.found else None

    def weakness(self, old: Source, fields: Sequence[Field], known: KnownRows) -> str | None:
        here = {page.document.url for page in self.pages}
        expected = sum(row.url in here for row in known.rows)
        least = (MIN_ROWS_IN_ASIDE if in_aside(self._first) else MIN_ROWS) * min(expected, MAX_ROWS)
        if self.source != old and self.found < MIN_VALUES:
            return f"the evidence is weak, with only {self.found} known rows found"
        if self.source != old and self.found + list(self.known.values()).count(None) < least:
            return f"only {self.found:,} known rows found, on pages that had {expected:,}"
        if outside := self._still_shown(known):
            return f"at best {outside:,} known rows are still on the pages, but left out"
        strays, lost = map(len, self._misfits(fields, known))
        said = f"at best {strays:,} are no rows, and {lost:,} are left out"
        return said if strays or lost else None

    def _still_shown(self, known: KnownRows) -> int:
        """How many known rows stand on their pages outside these, if that is too many."""
        if len(self.known) >= MAX_ROWS:
            return 0
        each = ((n, page.document.url) for page in self.pages for n in known.shown_in(page.whole))
        shown, had = {n for n, url in each if known.rows[n].url == url}, _ids(self.known)
        outside = {number for number in shown if id(known.rows[number]) not in had}
        outside = outside and outside.difference(*map(known.shown_in, self.known))
        return len(outside) if len(outside) >= max(MIN_VALUES, MAX_OUTSIDE * len(shown)) else 0

    def _misfits(self, fields: Sequence[Field], known: KnownRows) -> tuple[list[RowScope], ...]:
        matched = {row: old.data for row, old in self.known.items() if old}
        cells = ((field.name, cell) for field in fields for cell in read(field, list(matched)))
        changed = {c.row for name, c in cells if not agree(matched[c.row].get(name), c.value)}
        right = [row for row in matched if row not in changed]
        if not (fields and right and isinstance(self._first, Element)):
            return [], []
        table = DraftTable(fields, list(self.known), varied(right, MAX_MODELS))
        shared = Counter(name for row in self.known for name in classes(row.node))
        homes = {_list_of(row, shared) for row in matched}
        homes.update(row.node.getparent() for row in matched)
        new = [row for row in self.known if row not in matched]
        had = _ids(self.known)
        always = [field for field in fields if all(cell.filled for cell in read(field, right))]
        others = known.match(table.left_out(self.pages).rows)
        lost = [row for row, old in others.items() if old and id(old) not in had]
        lost = [row for row in lost if all(read(field, [row])[0].filled for field in always)]
        listed = {r for r in new if homes & {_list_of(r, shared), r.node.getparent()}}
        strays = [row for row in new if row in table.strays or row not in listed]
        boxes = {holder for row in right for holder in islice(lineage(row.node), 1, None)}
        return strays + [row for row in changed if row.node in boxes], lost


def lists(old: Source, known: KnownRows, pages: Pages) -> Iterator[MatchedRows]:
    """The best first, which is the old selector unless another finds more known rows."""
    current, sample = MatchedRows(old, known, pages), pages[:MAX_PAGES]
    shown = {number for page in sample for number in known.shown_in(page.whole)}
    # Rows that are parts of the known ones each claim one of them again.
    distinct = current.found >= NEARLY_ALL * sum(map(bool, current.known.values())) > 0
    if first := distinct and current.found >= NEARLY_ALL * len(shown):
        yield current
    weighed = _candidates(known, sample)
    found = {one: len(_ids(rows)) for one, rows in weighed.items()}
    held = {one: known.held(rows) for one, rows in weighed.items()}

    def rank(one: RowCandidate) -> tuple[object, ...]:
        claims, size = sum(map(bool, weighed[one].values())), len(one.rows)
        apart = in_aside(one.row), one.row is None
        is_part = held[one] < NEARLY_ALL * max(held.values())
        return -found[one], *apart, is_part, claims, -one.prominence, size

    most = max(found.values(), default=0)
    if early := not first and current.found >= max(most, 1) and (distinct or not most):
        yield current
    good = [one for one in sorted(found, key=rank) if found[one] >= NEARLY_ALL * most]
    respelt = Source(css=old.plain), Source(json=old.plain)  # the old one, which needs no edit
    sources = (_with_other_parts(one, weighed, sample) for one in good[:MAX_LISTS])
    others = (current if s in respelt else MatchedRows(s, known, pages) for s in sources)
    yield from (one for one in others if one.found and not (one.source == old and (first or early)))


def _list_of(row: RowScope, shared: Counter[str]) -> object:
    """What a card is called, or else its list: a recipe's steps are no more ingredients."""
    own = [name for name in classes(row.node) if shared[name] > 1 and len(row.node) > 1]
    return next(chain(own, *map(classes, row.node.iterancestors())), None)


def _with_other_parts(
    one: RowCandidate, lists: dict[RowCandidate, Matches], pages: Pages
) -> Source:
    """The known rows may now stand in several lists, as coming and past events do."""
    rows, had = list(one.rows), _ids(lists[one])
    for other, known in lists.items():
        listed = one.row is not None and other.row is not None and not in_aside(other.row)
        if listed and len(_ids(known)) >= MIN_VALUES and had.isdisjoint(_ids(known)):
            rows += other.rows
            had |= _ids(known)
    return rows_source(rows, pages) if len(rows) > len(one.rows) else one.source()


def _ids(known: Matches) -> set[int]:
    return {id(row) for row in known.values() if row}


def _candidates(known: KnownRows, pages: Pages) -> dict[RowCandidate, Matches]:
    """As if a person had given accepted rows as examples: whole, and by one text alone."""
    found: dict[object, RowCandidate] = {}
    weighed: dict[RowCandidate, Matches] = {}
    page = max(pages, key=lambda page: len(known.shown_in(page.whole)))
    shown = dict(known.shown_in(page.whole))
    for _ in range(MAX_SEEDS):
        sure = (rows for rows in weighed.values() if len(_ids(rows)) > MIN_SHARE * len(rows))
        listed = set().union(*map(_ids, sure))
        if not (rest := [n for n in shown if id(known.rows[n]) not in listed]):
            break
        number = max(rest[len(rest) // 2 :] + rest, key=lambda n: len(shown[n]))
        data, telling = known.rows[number].data, shown.pop(number)
        needs = {
            f.name: [WantedValue(replace(f, source=Source()), data[f.name], loosely=True)]
            for f in known.fields
            if data.get(f.name) not in (None, [])
        }
        for names in dict.fromkeys([tuple(needs), tuple(telling), (telling[0],)]):
            for one in row_candidates([needs[name] for name in names], page, pages)[:MAX_LISTS]:
                if found.setdefault(tuple(id(row.node) for row in one.rows), one) is one:
                    weighed[one] = known.match(one.rows[:MAX_ROWS])
    return weighed

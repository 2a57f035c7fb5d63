"""Learning a table from each list that holds the examples, and choosing the best."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial, reduce
from itertools import chain
from math import inf

from pipeline.learn.search.field_candidates import MAX_ROUNDS
from pipeline.learn.search.likeness import ALIKE, MISPLACED, PLAUSIBLE
from pipeline.learn.search.names import classes, label_before, lineage
from pipeline.learn.search.occurrences import surest
from pipeline.learn.search.row_candidates import (
    RowCandidate,
    holders_of,
    resembling,
    row_candidates,
    sibling_rows,
)
from pipeline.learn.search.row_sources import rows_source
from pipeline.learn.search.scopes import Pages, ParsedPage, RowScope, scopes_of
from pipeline.learn.search.tables import MIN_LIST, DraftTable
from pipeline.learn.teach.examples import Example, readings
from pipeline.learn.teach.fields import LearnedField, blank_field, failures, learn_field, locate
from pipeline.learn.teach.subject import Seen, is_about_one_thing, is_beside, is_outer, is_title
from pipeline.model.spec import Source
from pipeline.parse.markup.text import Element

MAX_TABLES = 6
MAX_RANKED = 150  # rows of each
BESIDE_ROW = 0.25  # the doubt of a value that is beside a row, and not inside it


@dataclass(frozen=True)
class Lesson:
    """With `lenient`, a field that cannot be learnt is left out."""

    examples: list[Example]
    pages: Pages
    lenient: bool = False

    def best_table(self) -> DraftTable | None:
        example = dict(filter(all, max(self.examples, key=len).items()))
        for page in self.pages:
            seen = {name: surest(found) for name, found in _seen(example, page).items()}
            if not seen or not all(seen.values()):
                continue
            ranked = self._ranked(_candidates(example, page, self.pages), example)
            # The search for the rows' selector is slow, and needless if they are not meant.
            short = (one.rows for one in ranked[:1] if one.row is not None)
            rough = next((self.table(None, r) for r in short if len(r) <= MAX_RANKED), None)
            if rough and is_about_one_thing(rough, seen, page) and (whole := self.table(None)):
                return whole
            best = next(filter(None, (self._list(one.source()) for one in ranked)), None)
            if best and not is_about_one_thing(best, seen, page):
                return best
            if best or not _from_different_rows(example, seen, page):
                return self.table(None) or best
        return None

    def table(self, source: Source | None, rows: Sequence[RowScope] = ()) -> DraftTable | None:
        """On the rows of `source`, or roughly on `rows` that have no selector yet."""
        rounds, rows = 1 if rows else MAX_ROUNDS, rows or scopes_of(source, self.pages)
        given: dict[str, dict[RowScope, str]] = {}
        homes: list[RowScope] = []
        for example in self.examples:
            if (home := home_of(example, rows)) is None:
                return None
            homes.append(home)
            for name, text in example.items():
                if given.setdefault(name, {}).setdefault(home, text) != text:
                    return None

        def learn(name: str, others: frozenset[Element] = frozenset()) -> LearnedField | None:
            meant = _in_order(name, self.examples[0], homes[0])
            others = others or _shown_beside(name, self.examples[0], homes[0])
            return learn_field(
                blank_field(name), given[name], rows, others, clicked=meant, rounds=rounds
            )

        found = {name: one for name in given if (one := learn(name))}
        if self.lenient:
            found = {n: f for n, f in found.items() if 2 * failures(f.field, rows) < len(rows)}
        if not found or (len(found) < len(given) and not self.lenient):
            return None
        first = DraftTable([one.field for one in found.values()], rows, homes)
        for name, field, credits in zip(found, first.fields, first.credits, strict=True):
            if MISPLACED in credits:  # only now can a field be seen to swallow another
                found[name] = learn(name, first.elements_beside(field)) or found[name]
        rivals = [one.rival for one in found.values()]
        return DraftTable([one.field for one in found.values()], rows, homes, source, rivals)

    def _ranked(self, candidates: list[RowCandidate], example: Example) -> list[RowCandidate]:
        """By the table that each gives. Of equals, the shorter has fewer rows that are none."""
        worths: dict[RowCandidate, tuple[float, int]] = {}
        for one in candidates if len(candidates) > 1 else ():
            if worths and len(one.rows) * one.prominence < max(worths.values())[0]:
                break
            home = home_of(example, one.rows) or one.rows[0]
            rows = list(dict.fromkeys([*one.rows[:MAX_RANKED], home]))
            if table := Lesson([example], self.pages, self.lenient).table(None, rows):
                scale = len(one.rows) / len(rows) * one.prominence
                worths[one] = table.worth * scale, -len(one.rows)
        return sorted(candidates, key=lambda one: worths.get(one, (0, 0)), reverse=True)

    def _list(self, source: Source) -> DraftTable | None:
        """With the rows of every example, and without those that the table shows to be none."""
        table = self.table(reduce(self._widened, self.examples[1:], source))
        if not table:
            return None
        # A few rows above a longer list of their like, as coming events are, belong to that list.
        others = [row for row in table.left_out(self.pages).rows if _is_twin(row, table.models[0])]
        added = others if len(others) > len(table.rows) else []
        if table.strays or added:
            kept = [row for row in table.rows if row not in table.strays]
            better = self.table(rows_source([*table.models, *kept, *added], self.pages))
            table = better if better and better.worth > table.worth else table
        in_file = table.models[0].document.file  # whose rows are rows, however bare
        complete = [c for c in table.completeness.values() if c >= PLAUSIBLE or in_file]
        return table if len(complete) > 1 else None

    def _widened(self, source: Source, example: Example) -> Source:
        rows = scopes_of(source, self.pages)
        if not rows or not isinstance(rows[0].node, Element) or home_of(example, rows):
            return source
        taken = {holder for row in rows for holder in lineage(row.node)}
        for page in self.pages:
            holders = reversed(holders_of(list(_seen(example, page).values()), page))
            if free := [RowScope(holder, page) for holder in holders if holder not in taken]:
                new = max(free, key=partial(resembling, rows[0]))
                more = [r for r in sibling_rows(new, (), self.pages) if r.node not in taken]
                return rows_source(rows + more, self.pages)
        return source


def home_of(example: Example, rows: Sequence[RowScope]) -> RowScope | None:
    """The row in which the example's values are the least doubtful."""
    best, least = None, inf
    pairs = sorted(filter(all, example.items()), key=lambda pair: -len(pair[1]))
    seen = (_seen(example, page).values() for page in dict.fromkeys(row.page for row in rows))
    holders = {e for each in seen for one in chain(*each) for e in lineage(one.place.element)}
    marked = (r for r in rows if isinstance(r.node, Element) and holders & {r.node, *r.tail})
    for row in list(marked) or rows:
        doubt = 0.0
        for name, text in pairs:
            found = locate(blank_field(name), text, row) if doubt < least else []
            doubt += min((o.doubt + BESIDE_ROW * is_beside(o, row) for o in found), default=inf)
        if doubt < least:
            best, least = row, doubt
        if not least:
            break
    return best


def _is_twin(row: RowScope, model: RowScope) -> bool:
    return bool(set(classes(row.node)) & set(classes(model.node))) or resembling(model, row) == 1


def _in_order(name: str, example: Example, row: RowScope) -> dict[RowScope, Element]:
    """Fields with one text take the elements that show it in turn, if there are enough."""
    names = [other for other, text in example.items() if text and text == example.get(name)]
    found = surest(locate(blank_field(name), example[name], row)) if len(names) > 1 else []
    shown = {one.place.element: None for one in found if one.place.is_element}
    inner = [e for e in shown if e is not None and shown.keys().isdisjoint(e.iterdescendants())]
    return {row: inner[names.index(name)]} if len(inner) == len(names) > 1 else {}


def _shown_beside(name: str, example: Example, row: RowScope) -> frozenset[Element]:
    """The elements that are the row's other values."""
    others = ((n, text) for n, text in example.items() if text not in ("", example.get(name)))
    places = (one.place for n, text in others for one in locate(blank_field(n), text, row))
    whole = (p.element for p in places if p.is_element and p.text in example.values())
    return frozenset(element for element in whole if element is not None)


def _seen(example: Example, page: ParsedPage) -> Seen:
    return {n: locate(blank_field(n), text, page.whole) for n, text in example.items() if text}


def _candidates(row: Example, page: ParsedPage, pages: Pages) -> list[RowCandidate]:
    needs = [readings(blank_field(name), text, page) for name, text in row.items()]
    return row_candidates(needs, page, pages)[:MAX_TABLES]


def _from_different_rows(example: Example, seen: Seen, page: ParsedPage) -> bool:
    """Whether the values are of one list's columns, which a page of one row would hide."""
    for one in chain(*seen.values()):
        if label_before(one.place.element) or is_outer(one) or is_title(one, page):
            return False
    apart = [{name: text} for name, text in example.items()]
    lists = _candidates(apart[0], page, [page])
    table = Lesson(apart, [page]).table(None, lists[0].rows[:MAX_RANKED]) if lists else None
    if not table or len(set(table.models)) < 2:
        return False
    whole = (row for row, credit in table.completeness.items() if credit == ALIKE)
    return sum(len(set(table.texts[row])) == len(apart) for row in whole) >= MIN_LIST

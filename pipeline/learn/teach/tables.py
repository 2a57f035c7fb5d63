"""Learning a table from each list that holds the examples, and choosing the best."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from math import inf

from pipeline.learn.search.field_candidates import CellValue
from pipeline.learn.search.labels import label_before
from pipeline.learn.search.likeness import ALIKE, MISPLACED, PLAUSIBLE, shape
from pipeline.learn.search.names import HEADINGS, aside_of, lineage
from pipeline.learn.search.occurrences import Occurrence, surest
from pipeline.learn.search.row_candidates import RowCandidate, holders_of, row_candidates
from pipeline.learn.search.row_sources import source_for
from pipeline.learn.search.scopes import Pages, ParsedPage, RowScope, matches, scopes_of
from pipeline.learn.search.sibling_rows import resembling, sibling_rows
from pipeline.learn.search.tables import DraftTable, is_borrowed
from pipeline.learn.teach.examples import Example, readings
from pipeline.learn.teach.fields import blank_field, learn_field, locate
from pipeline.model.spec import Source
from pipeline.parse.markup.text import Element, text_of

MAX_TABLES = 6
MAX_RANKED = 150  # rows of each
MIN_LIST = 3  # complete rows, for a list to be meant rather than the page's subject
MIN_COVERAGE = 0.4  # of such a page's text, if the list has one field; a quarter of that for two
MIN_SAME_SHAPE = 0.7  # of a labelled column, or else its rows are the facts about one thing
MIN_OF_TITLE = 1 / 3  # the rest is the site's name and its slogan
BESIDE_ROW = 0.25  # the doubt of a value that is beside a row, and not inside it

Seen = Mapping[str, list[Occurrence]]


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
            best = next(filter(None, (self._list(one.source()) for one in ranked)), None)
            if best and not _is_about_one_thing(best, seen, page):
                return best
            if best or not _from_different_rows(example, seen, page):
                return self.table(None) or best
        return None

    def table(self, source: Source | None, rows: Sequence[RowScope] = ()) -> DraftTable | None:
        """On the rows of `source`, or on `rows` that have no selector yet. None: one a page."""
        rows = rows or scopes_of(source, self.pages)
        homes = [home for example in self.examples if (home := home_of(example, rows))]
        given: dict[str, dict[RowScope, str]] = {}
        for home, example in zip(homes, self.examples, strict=False):
            for name, text in example.items():
                if given.setdefault(name, {}).setdefault(home, text) != text:
                    return None
        if len(homes) < len(self.examples):
            return None
        found = {n: one for n in given if (one := learn_field(blank_field(n), given[n], rows))}
        if not found or (len(found) < len(given) and not self.lenient):
            return None
        first = DraftTable([one.field for one in found.values()], rows, homes)
        for name, field, credits in zip(found, first.fields, first.credits, strict=True):
            if MISPLACED in credits:  # only now can a field be seen to swallow another
                others = first.elements_beside(field)
                again = learn_field(blank_field(name), given[name], rows, others)
                found[name] = again or found[name]
        fields = [one.field for one in found.values()]
        table = first if fields == first.fields else DraftTable(fields, rows, homes)
        table.source, table.rivals = source, [one.rival for one in found.values()]
        return table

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
        if table and table.strays:
            kept = [row for row in table.rows if row not in table.strays]
            narrowed = self.table(source_for([*table.models, *kept], self.pages))
            table = narrowed if narrowed and narrowed.worth > table.worth else table
        complete = [c for c in table.completeness.values() if c >= PLAUSIBLE] if table else []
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
                return source_for(rows + more, self.pages)
        return source


def home_of(example: Example, rows: Sequence[RowScope]) -> RowScope | None:
    """The row in which the example's values are the least doubtful."""
    best, least = None, inf
    pairs = sorted(filter(all, example.items()), key=lambda pair: -len(pair[1]))
    seen = (_seen(example, page).values() for page in dict.fromkeys(row.page for row in rows))
    elements = (one.place.element for each in seen for found in each for one in found)
    holders = {holder for e in elements if e is not None for holder in lineage(e)}
    marked = (r for r in rows if isinstance(r.node, Element) and holders & {r.node, *r.tail})
    for row in list(marked) or rows:
        doubt = 0.0
        for name, text in pairs:
            found = locate(blank_field(name), text, row) if doubt < least else []
            doubt += min((o.doubt + BESIDE_ROW * _is_beside(o, row) for o in found), default=inf)
        if doubt < least:
            best, least = row, doubt
        if not least:
            break
    return best


def _seen(example: Example, page: ParsedPage) -> Seen:
    return {n: locate(blank_field(n), text, page.whole) for n, text in example.items() if text}


def _candidates(row: Example, page: ParsedPage, pages: Pages) -> list[RowCandidate]:
    needs = [readings(blank_field(name), text, page) for name, text in row.items()]
    return row_candidates(needs, page, pages)[:MAX_TABLES]


def _is_beside(one: Occurrence, row: RowScope) -> bool:
    return one.place.element is not None and row.node not in lineage(one.place.element)


def _is_about_one_thing(table: DraftTable, seen: Seen, page: ParsedPage) -> bool:
    """Whether the list that has the examples is only a part of a page about them."""
    model, size = table.models[0], len(table.rows)
    if page.document.kind == "json":
        filed_by_id = table.source is not None and "*" in table.source.json[0]
        return all(any(map(_is_outer, found)) for found in seen.values()) and not filed_by_id
    columns = zip(table.fields, table.columns, strict=True)
    varying = {f.name: c for f, c in columns if 2 * max(Counter(_texts(c)).values()) <= size}
    for name, cells in varying.items():
        if any(_is_subject(o, page) and (o.place.leaf or _is_beside(o, model)) for o in seen[name]):
            return getattr(model.node, "tag", None) != "tr" or len(varying) == 1
        own = cells[table.rows.index(model)]
        if len(varying) == 1 and own.element is not None and label_before(own.element):
            return list(map(shape, _texts(cells))).count(shape(own.text)) < MIN_SAME_SHAPE * size
    if not isinstance(model.node, Element):
        return False
    titled = any(_is_subject(o, page) or _is_title(o, page) for f in seen.values() for o in f)
    if not (titled or aside_of(model.node) is not None or any(map(is_borrowed, table.columns))):
        return False
    shown = sum(len(text_of(e)) for r in table.rows if r.page is page for e in (r.node, *r.tail))
    covers = shown * len(varying) ** 2 >= MIN_COVERAGE * len(text_of(page.document.root))
    return not covers or list(table.completeness.values()).count(ALIKE) < MIN_LIST


def _texts(cells: Sequence[CellValue]) -> list[str]:
    return [cell.text for cell in cells]


def _is_outer(one: Occurrence) -> bool:
    return bool(one.place.leaf and "[" not in one.place.leaf.path and not one.place.holder.table)


def _is_subject(one: Occurrence, page: ParsedPage) -> bool:
    """In the `h1`, or in the data of the page's one product."""
    if one.place.element is None:
        return one.place.holder.item == "Product" and len(matches(page, one.place.holder)) == 1
    return one.place.is_shown and any(e.tag == "h1" for e in lineage(one.place.element))


def _is_title(one: Occurrence, page: ParsedPage) -> bool:
    """Whether the page is named after it: it is a heading in the title, or much of the title."""
    if (element := one.place.element) is None or not one.place.is_shown or element.tag == "title":
        return False
    title, text = page.document.root.findtext("head/title") or "", one.place.text
    headed = any(holder.tag in HEADINGS for holder in lineage(element))
    return text in title and (headed or MIN_OF_TITLE * len(title) < len(text))


def _from_different_rows(example: Example, seen: Seen, page: ParsedPage) -> bool:
    """Whether each value is an entry of the same list, which a page of one row would hide."""
    for one in (one for found in seen.values() for one in found):
        labelled = one.place.element is not None and label_before(one.place.element)
        if labelled or _is_outer(one) or _is_subject(one, page) or _is_title(one, page):
            return False
    lists = _candidates(dict([next(iter(example.items()))]), page, [page])
    homes = {home_of({name: text}, one.rows) for one in lists[:1] for name, text in example.items()}
    return None not in homes and len(homes) > 1

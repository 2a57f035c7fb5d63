"""Learning a table from each list that holds the examples, and choosing the best."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from math import inf

from pipeline.learn.search.labels import label_before
from pipeline.learn.search.likeness import ALIKE, MISPLACED, PLAUSIBLE, shape
from pipeline.learn.search.names import HEADINGS, aside_of, lineage
from pipeline.learn.search.occurrences import Occurrence, surest
from pipeline.learn.search.row_candidates import RowCandidate, holders_of, row_candidates
from pipeline.learn.search.row_sources import rows_source
from pipeline.learn.search.scopes import ParsedPage, RowScope, matches, scopes_of
from pipeline.learn.search.sibling_rows import relatives, resembling
from pipeline.learn.search.tables import DraftTable, is_borrowed
from pipeline.learn.teach.examples import Example, readings
from pipeline.learn.teach.fields import blank_field, learn_field, locate
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element, text_of

MAX_TABLES = 6
MIN_LIST = 3  # complete rows, for a list to be meant rather than the page's subject
MIN_COVERAGE = 0.4  # of such a page's text, if the list has one field; a quarter of that for two
MIN_SAME_SHAPE = 0.7  # of a labelled column, or else its rows are the facts about one thing
BESIDE_ROW = 0.25  # the doubt of a value that is beside a row, and not inside it

Seen = Mapping[str, list[Occurrence]]


@dataclass(frozen=True)
class LearnedTable:
    rows: Source | None  # None: each page is one row
    table: DraftTable
    rivals: Mapping[str, Field]


def best_table(
    examples: list[Example], pages: Sequence[ParsedPage], *, lenient: bool = False
) -> LearnedTable | None:
    """With `lenient`, a field that cannot be learnt is left out."""
    example = {name: text for name, text in max(examples, key=len).items() if text}
    for page in pages:
        seen = _seen(example, page)
        if not seen or not all(seen.values()):
            continue
        needs = [readings(blank_field(name), text, page) for name, text in example.items()]
        ranked = _ranked(row_candidates(needs, page, pages)[:MAX_TABLES], examples, lenient)
        lists = (_list(candidate.source(), examples, pages, lenient) for candidate in ranked)
        best = next(filter(None, lists), None)
        if best and not _is_about_one_thing(best, seen, page):
            return best
        if best or not _from_different_rows(example, seen, page):
            return page_table(examples, pages, lenient) or best
    return None


def page_table(
    examples: list[Example], pages: Sequence[ParsedPage], lenient: bool = False
) -> LearnedTable | None:
    """With one row for each page."""
    return _learn(None, scopes_of(None, pages), examples, lenient)


def _ranked(
    candidates: list[RowCandidate], examples: list[Example], lenient: bool
) -> list[RowCandidate]:
    """By the table that each gives. Of equals, the one with fewer rows has fewer that are none."""
    worths: dict[RowCandidate, tuple[float, int]] = {}
    fullest = [max(examples, key=len)]
    for one in candidates if len(candidates) > 1 else ():
        if worths and len(one.rows) * one.prominence < max(worths.values())[0]:
            break
        if learned := _learn(None, one.rows, fullest, lenient):
            worths[one] = learned.table.worth * one.prominence, -len(one.rows)
    return sorted(candidates, key=lambda one: worths.get(one, (0, 0)), reverse=True)


def _seen(example: Example, page: ParsedPage) -> Seen:
    return {
        n: surest(locate(blank_field(n), text, page.whole)) for n, text in example.items() if text
    }


def _list(
    rows: Source, examples: list[Example], pages: Sequence[ParsedPage], lenient: bool
) -> LearnedTable | None:
    """With the rows of every example, and without those that the table shows to be none."""
    for example in examples[1:]:
        rows = _widened(rows, example, pages)
    found = _learn(rows, scopes_of(rows, pages), examples, lenient)
    if found and (strays := found.table.strays):
        model, kept = found.table.models[0], [r.node for r in found.table.rows if r not in strays]
        rows, _ = rows_source(model.node, kept, model.page, pages)
        narrowed = _learn(rows, scopes_of(rows, pages), examples, lenient)
        if narrowed and narrowed.table.worth > found.table.worth:
            found = narrowed
    complete = found and sum(credit >= PLAUSIBLE for credit in found.table.completeness.values())
    return found if complete and complete > 1 else None


def _widened(rows: Source, example: Example, pages: Sequence[ParsedPage]) -> Source:
    scopes = scopes_of(rows, pages)
    if not scopes or not isinstance(scopes[0].node, Element) or home_of(example, scopes):
        return rows
    members = [scope.node for scope in scopes]
    taken = {holder for member in members for holder in lineage(member)}
    for page in pages:
        if free := [
            e for e in holders_of(list(_seen(example, page).values()), page) if e not in taken
        ]:
            row = max(
                (RowScope(e, page) for e in reversed(free)), key=partial(resembling, scopes[0])
            )
            alike = (RowScope(*one) for one in relatives(row.node, pages) if one[0] not in taken)
            more = [other.node for other in alike if resembling(row, other) >= PLAUSIBLE]
            return rows_source(members[0], members + more, scopes[0].page, pages)[0]
    return rows


def _learn(
    rows: Source | None, scopes: list[RowScope], examples: list[Example], lenient: bool
) -> LearnedTable | None:
    homes = [home for example in examples if (home := home_of(example, scopes))]
    if len(homes) < len(examples):
        return None
    given: dict[str, dict[RowScope, str]] = {}
    for home, example in zip(homes, examples, strict=True):
        for name, text in example.items():
            if given.setdefault(name, {}).setdefault(home, text) != text:
                return None
    learned = {n: one for n in given if (one := learn_field(blank_field(n), given[n], scopes))}
    if not learned or (len(learned) < len(given) and not lenient):
        return None
    table = DraftTable([one.field for one in learned.values()], scopes, homes)
    # Only now can a field be seen to swallow another.
    for field, credits in zip(table.fields, table.credits, strict=True):
        if MISPLACED in credits:
            name, others = field.name, table.elements_beside(field)
            learned[name] = (
                learn_field(blank_field(name), given[name], scopes, others) or learned[name]
            )
    if (fields := [one.field for one in learned.values()]) != table.fields:
        table = DraftTable(fields, scopes, homes)
    return LearnedTable(
        rows, table, {name: one.rival for name, one in learned.items() if one.rival}
    )


def home_of(example: Example, scopes: Sequence[RowScope]) -> RowScope | None:
    """The row in which the example's values are the least doubtful."""
    best, least = None, inf
    pairs = sorted(filter(all, example.items()), key=lambda pair: -len(pair[1]))
    for scope in scopes:
        doubt = 0.0
        for name, text in pairs:
            found = locate(blank_field(name), text, scope) if doubt < least else []
            doubt += min((o.doubt + BESIDE_ROW * _is_beside(o, scope) for o in found), default=inf)
        if doubt < least:
            best, least = scope, doubt
        if not least:
            break
    return best


def _is_beside(one: Occurrence, scope: RowScope) -> bool:
    return one.place.element is not None and scope.node not in lineage(one.place.element)


def _is_about_one_thing(found: LearnedTable, seen: Seen, page: ParsedPage) -> bool:
    """Whether the list that has the examples is only a part of a page about them."""
    table, row = found.table, found.table.models[0].node
    assert found.rows
    if page.document.kind == "json":
        outer = all(
            any(o.place.leaf and "[" not in o.place.leaf.path for o in f) for f in seen.values()
        )
        return outer and "*" not in found.rows.json[0]
    if isinstance(row, Element) and aside_of(row) is not None:
        elements = (
            [o.place.element for o in f if o.place.element is not None] for f in seen.values()
        )
        if all(any(aside_of(e) is None for e in each) for each in elements):
            return True
    columns = {f.name: cells for f, cells in zip(table.fields, table.columns, strict=True)}
    varying = [
        n
        for n, cells in columns.items()
        if 2 * max(Counter(c.text for c in cells).values()) <= len(cells)
    ]
    model = table.rows.index(table.models[0])
    if len(varying) == 1 and (cell := columns[varying[0]][model]).element is not None:
        same = sum(shape(other.text) == shape(cell.text) for other in columns[varying[0]])
        if label_before(cell.element) and same < MIN_SAME_SHAPE * len(table.rows):
            return True
    subjects = {name: one for name, each in seen.items() for one in each if _is_subject(one, page)}
    if not subjects and not any(map(is_borrowed, table.columns)):
        return False
    for name, each in seen.items():  # the page's subject, shown again among others
        stated = (one for one in each if _is_subject(one, page, surely=True))
        if name in varying and any(
            one.place.element is None or _is_beside(one, table.models[0]) for one in stated
        ):
            return getattr(row, "tag", None) != "tr" or any(
                one.place.is_shown for one in subjects.values()
            )
    parts = (
        e for r in table.rows if r.page is page for e in (r.node, *r.tail) if isinstance(e, Element)
    )
    coverage = sum(len(text_of(part)) for part in parts) / (len(text_of(page.document.root)) or 1)
    complete = sum(credit == ALIKE for credit in table.completeness.values())
    return complete < MIN_LIST or coverage * len(varying) ** 2 < MIN_COVERAGE


def _is_subject(one: Occurrence, page: ParsedPage, *, surely: bool = False) -> bool:
    """In the `h1` or the data of the page's one product or, less surely, in its title."""
    if one.place.holder.item == "Product":
        return len(matches(page, Source(item="Product"))) == 1
    if one.place.element is None or not one.place.is_shown:
        return False
    tags = {holder.tag for holder in lineage(one.place.element)}
    title = page.document.root.findtext("head/title") or ""
    named = one.place.text in title and (
        3 * len(one.place.text) > len(title) or bool(tags & set(HEADINGS))
    )
    return "h1" in tags or (named and not surely and "title" not in tags)


def _from_different_rows(example: Example, seen: Seen, page: ParsedPage) -> bool:
    """Whether each value is an entry of the same list, which a page of one row would hide."""
    found = [one for each in seen.values() for one in each]
    if any(_is_subject(one, page) for one in found if page.document.kind != "json"):
        return False
    if any(one.place.element is not None and label_before(one.place.element) for one in found):
        return False
    if (
        any(one.place.leaf and "[" not in one.place.leaf.path for one in found)
        and not page.document.file
    ):
        return False
    name, text = next(iter(example.items()))
    for candidate in row_candidates([readings(blank_field(name), text, page)], page, [page])[:1]:
        rows = scopes_of(candidate.source(), [page])
        homes = {home_of({name: text}, rows) for name, text in example.items()}
        return None not in homes and len(homes) > 1
    return False

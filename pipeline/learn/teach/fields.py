"""One field, from its value in one row or a few."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice

from msgspec.structs import replace

from pipeline.learn.search.field_candidates import (
    MAX_FALLBACKS,
    MAX_ROUNDS,
    MAX_SAMPLE,
    CellValue,
    FieldCandidate,
    best_fields,
    past_pictures,
    read,
    rivals,
    values_of,
    with_placeholders,
    with_spare,
)
from pipeline.learn.search.likeness import MISPLACED, likeness, shape
from pipeline.learn.search.names import lineage, titles_above
from pipeline.learn.search.occurrences import (
    IN_ATTRIBUTE,
    MIN_TELLING,
    NUMERIC,
    Occurrence,
    locales,
    loose,
    occurrences,
    occurrences_on,
    surest,
)
from pipeline.learn.search.places import places_in
from pipeline.learn.search.scopes import RowScope, spread
from pipeline.learn.search.tables import DraftTable
from pipeline.learn.teach.corrections import corrected
from pipeline.learn.teach.examples import is_money, readings
from pipeline.model.record import Record
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element
from pipeline.parse.values import find_currencies

VARIES = 0.25  # of a row, for a column whose values all differ
MAX_LINKS = 3  # of the example's row

_CODE = re.compile(r"0\d+|\d{12,14}")  # a leading zero, or a barcode
_PAGE = re.compile(r"(?:https?:)?/(?!.*\.(?:jpe?g|png|gif|webp|avif|svg)\b)\S*$", re.I)

Given = Mapping[RowScope, str]  # an empty text says that the row has no value


class LearnedField(Record, frozen=True):
    field: Field
    rival: Field | None = None  # it fits the examples as well, and differs in other rows


def learn_field(
    blank: Field,
    given: Given,
    rows: Sequence[RowScope],
    others: frozenset[Element] = frozenset(),
    *,
    clicked: Mapping[RowScope, Element] | None = None,
    rounds: int = MAX_ROUNDS,
) -> LearnedField | None:
    """None if no selector gives all the examples.

    `blank` has the name and, in a repair, the type. `others` are the other fields' elements, and
    `clicked` says which of a row's equal texts is meant. One round gives a quick, rough field.
    """
    seen = {row: locate(blank, text, row) for row, text in given.items() if text}
    for row, element in (clicked or {}).items():
        around = {*element.iter(), *element.iterancestors()}
        if meant := [one for one in seen.get(row, ()) if one.place.element in around]:
            seen[row] = meant
    seen, learned = {row: surest(found) for row, found in seen.items()}, None
    for kind in dict.fromkeys(one.field.type for each in seen.values() for one in each):
        typed = {row: [one for one in each if one.field.type == kind] for row, each in seen.items()}
        if all(typed.values()) and (fit := _fit(typed, given, rows, others, rounds)):
            learned = replace(fit, field=_tidied(fit.field, list(seen), rows))
            if _suits(learned.field, rows):
                break
    return learned


def link_fields(table: DraftTable) -> Iterator[Field]:
    """One for each link of the example's row, the likeliest to lead to its own page first."""
    model, url = table.models[0], blank_field("url")
    valued = {holder for e in table.elements_beside(url) for holder in (*lineage(e), *e[:1])}
    links = [
        p for p in places_in(model) if p.attribute == "href" or (p.leaf and _PAGE.match(p.text))
    ]
    # A link that changes something, such as "add to basket", usually has a query.
    links.sort(key=lambda place: (place.element not in valued, "?" in place.text))
    addresses = (model.document.resolve(place.text) or "" for place in links)
    for address in islice(dict.fromkeys(filter(_PAGE.match, addresses)), MAX_LINKS):
        if learned := learn_field(url, {model: address}, table.rows):
            yield learned.field


def locate(blank: Field, text: str, row: RowScope) -> list[Occurrence]:
    """In the row itself or, failing that, in its tail or a heading above it."""
    wanted = readings(blank, text, row.page)
    if row.is_page:
        return occurrences_on(wanted, row.page)
    own = occurrences(wanted, places_in(row), row.page)
    if any(not one.doubt and not one.place.attribute for one in own):
        return own
    found = occurrences(wanted, places_in(row, tail=True), row.page) if row.tail else own
    if found or not isinstance(row.node, Element):
        return found
    titles = (one for one in occurrences_on(wanted, row.page) if one.place.is_title)
    above = titles_above(row.node)
    return [one for one in titles if one.place.element in above]


def is_in_row(name: str, text: str, row: RowScope) -> bool:
    """Other than by chance, as a digit or two are in an attribute."""
    found = locate(blank_field(name), text, row)
    return any(one.doubt < IN_ATTRIBUTE or len(text) >= MIN_TELLING for one in found)


def _fit(
    seen: Mapping[RowScope, list[Occurrence]],
    given: Given,
    rows: Sequence[RowScope],
    others: frozenset[Element],
    rounds: int,
) -> LearnedField | None:
    wanted = {row: [one.value for one in seen.get(row, ())] or [None] for row in (*seen, *given)}
    blank, seeds = next(iter(seen.values()))[0].field, list(wanted)

    def reproduces(cells: Sequence[CellValue]) -> bool:
        return all(cell.value in wanted[cell.row] for cell in cells[: len(seeds)])

    def credits(cells: Sequence[CellValue]) -> list[float]:
        if not reproduces(cells):
            return [MISPLACED] * len(cells)
        varies = VARIES * len({str(cell.value) for cell in cells if cell.filled}) / len(cells) ** 2
        return [credit + varies for credit in likeness(blank, cells[: len(seen)], cells, others)]

    fallbacks = min(len(seen) - 1, MAX_FALLBACKS)
    mixed = len({bool(found[0].place.own_text) for found in seen.values()}) > 1
    ranked = best_fields(
        seeds, rows, lambda row: seen.get(row, ()), credits, fallbacks, rounds, mixed=mixed
    )
    ranked = [one for one in ranked if reproduces(one.cells)]
    headed = [one for one in ranked if _is_headed(one)]
    if not ranked:
        return None
    best = (headed or ranked)[0]
    better = corrected(best, seeds, rows) if rounds > 1 else best.field
    if len(rows) == 1 and rows[0].is_page:
        better = with_spare(better, seen[rows[0]], rows[0])
    if not reproduces(read(better, seeds)):
        return LearnedField(best.field)
    if values_of(read(better, [cell.row for cell in best.cells])) != values_of(best.cells):
        return LearnedField(better)
    return LearnedField(better, next((o.field for o in rivals(headed or ranked, credits)), None))


def _is_headed(one: FieldCandidate) -> bool:
    """A column with the field's name is the field, however empty, and so is a lone such label."""
    source, lone = one.field.source, len({c.text for c in one.cells if c.filled}) == 1
    return loose(one.field.name) in map(loose, source.column + source.label * lone)


def _tidied(field: Field, models: Sequence[RowScope], rows: Sequence[RowScope]) -> Field:
    """With the locale that the other rows need, and their words for "no value"."""
    cells = read(field, models)
    if field.type in NUMERIC and not field.pattern and any(find_currencies(cells[0].text)):
        field = replace(field, type="money") if shape(cells[0].text).count("a") < 2 else field
    if failed := [cell.row for cell in read(field, rows) if cell.failed]:
        tried = [*spread(failed, MAX_SAMPLE), *spread(rows, MAX_SAMPLE)]
        variants = (replace(field, locale=way) for way in locales(field, models[0].page))
        fitting = (one for one in variants if values_of(read(one, models)) == values_of(cells))
        field = min(fitting, key=lambda one: failures(one, tried), default=field)
    return with_placeholders(past_pictures(field, rows), rows)


def failures(field: Field, rows: Sequence[RowScope]) -> int:
    return sum(cell.failed for cell in read(field, rows))


def _suits(field: Field, rows: Sequence[RowScope]) -> bool:
    """Whether the other rows are of the example's type: a book called 1984 is no number."""
    if field.type == "money" and is_money(field.name):
        return True
    coded = any(_CODE.fullmatch(cell.text) for cell in read(field, rows))
    is_text = coded or field.name.lower() in ("name", "title")
    return not (is_text and field.type in NUMERIC) and not failures(field, rows)


def blank_field(name: str) -> Field:
    return Field(name, Source())

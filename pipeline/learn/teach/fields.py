"""One field, from its value in one row or a few."""

from collections.abc import Mapping, Sequence

from msgspec.structs import replace

from pipeline.learn.search.field_candidates import (
    CellValue,
    FieldCandidate,
    choose,
    options_from,
    read,
    shape,
    tried,
    with_placeholders,
)
from pipeline.learn.search.names import HEADINGS, meaningful
from pipeline.learn.search.occurrences import (
    NUMERIC,
    Occurrence,
    WantedValue,
    locales,
    occurrences,
    surest,
)
from pipeline.learn.search.places import Place, places_after, places_in
from pipeline.learn.search.prices import is_other_amount
from pipeline.learn.search.roles import other_role, same_role
from pipeline.learn.search.scopes import RowScope
from pipeline.learn.teach.corrections import corrected, is_shortened
from pipeline.learn.teach.examples import is_money, targets_for
from pipeline.model.row import Value
from pipeline.model.spec import Field
from pipeline.parse.markup.text import Element, text_of
from pipeline.parse.values import find_currencies

Given = Mapping[int, str]  # the examples, by the index of their row among the scopes


def learn_field(name: str, given: Given, scopes: Sequence[RowScope]) -> Field | None:
    """None if no selector gives all the examples."""
    seen = {
        index: surest(locate(name, text, scopes[index])) for index, text in given.items() if text
    }
    kinds = dict.fromkeys(one.field.type for found in seen.values() for one in found)
    learned = []
    for kind in kinds:
        typed = {index: [s for s in found if s.field.type == kind] for index, found in seen.items()}
        if all(typed.values()) and (option := _fit(typed, given, scopes)):
            learned.append(field := _tidied(option, typed, scopes))
            if _suits(field, scopes):
                return field
    return learned[-1] if learned else None


def locate(name: str, text: str, scope: RowScope) -> list[Occurrence]:
    """In the row itself or, failing that, in its tail or a heading above it."""
    targets = targets_for(name, text, scope.page)
    own = occurrences(targets, places_in(scope), scope.page)
    if any(not one.doubt and one.place.attribute is None for one in own):
        return own
    return own + occurrences(targets, places_after(scope), scope.page) or _above(targets, scope)


def _above(targets: list[WantedValue], scope: RowScope) -> list[Occurrence]:
    if not isinstance(scope.node, Element) or scope.is_page:
        return []
    last = (scope.node.xpath(f"preceding::{tag}[1]") for tag in (*HEADINGS, "caption"))
    return occurrences(targets, [Place(text_of(e), e) for found in last for e in found], scope.page)


def _fit(
    seen: Mapping[int, list[Occurrence]], given: Given, scopes: Sequence[RowScope]
) -> FieldCandidate | None:
    options = [one for index, found in seen.items() for one in options_from(found, scopes[index])]
    if not options:
        return None
    options = [one for one in options if _is_headed_by_its_name(one.field)] or options
    judge = _Likeness(seen, given, scopes, options[0].field.type in NUMERIC)
    best = choose(tried(options, scopes), judge, fallbacks=min(len(seen) - 1, 2))
    if not judge.reproduces(best.cells):
        return None
    better = corrected(best, options, list(seen), scopes)
    return better if judge.reproduces(better.cells) else best


def _is_headed_by_its_name(field: Field) -> bool:
    """Then it is that column, however many of its cells are empty."""
    return any(header.casefold() == field.name.casefold() for header in field.source.column)


class _Likeness:
    """With no other values known, a row counts if it gives something like the example."""

    def __init__(
        self,
        seen: Mapping[int, list[Occurrence]],
        given: Given,
        scopes: Sequence[RowScope],
        numeric: bool,
    ) -> None:
        self._wanted: dict[int, list[Value]] = {index: [None] for index in given}
        self._wanted |= {index: [one.value for one in found] for index, found in seen.items()}
        self._first = next(iter(seen))
        self._scopes = scopes
        self._numeric = numeric
        self._credits: dict[tuple[CellValue, CellValue], float] = {}

    def reproduces(self, cells: Sequence[CellValue]) -> bool:
        return all(cells[index].value in values for index, values in self._wanted.items())

    def __call__(self, cells: Sequence[CellValue]) -> float:
        model = cells[self._first]
        for cell, scope in zip(cells, self._scopes, strict=True):
            if (model, cell) not in self._credits:
                self._credits[model, cell] = self._credit(model, cell, scope)
        credit = sum(self._credits[model, cell] for cell in cells)
        varies = len({str(cell.value) for cell in cells}) > 1
        return credit + 0.25 * varies - 10_000 * (not self.reproduces(cells))

    def _credit(self, model: CellValue, cell: CellValue, scope: RowScope) -> float:
        if not (cell.filled or cell.failed):
            return 0
        credit, named = 1.0, False
        if model.element is not None and cell.element is not None:
            pair = (model.element, self._scopes[self._first], cell.element, scope)
            inside = pair[1].part_with(model.element) is not None
            if other_role(*pair) or (inside and scope.part_with(cell.element) is None):
                return -1
            credit = 1 if same_role(*pair) else 0.6
            named = bool(meaningful(model.element) & meaningful(cell.element))
        if cell.failed:
            return 0.5 * credit if any(map(str.isdigit, cell.text)) else 0.1 * named
        if is_shortened(str(cell.value)) and not is_shortened(str(model.value)):
            return 0.3
        if named or cell.element is None or self._alike(model.text, cell.text):
            return credit
        unpriced = not any(find_currencies(cell.text)) or is_other_amount(cell.text)
        if unpriced and any(find_currencies(model.text)):
            return -0.5  # some other number, in a row that has no price
        return 0.3 if self._numeric else 0.1

    def _alike(self, one: str, other: str) -> bool:
        ours, theirs = shape(one), shape(other)
        return ours == theirs or (not self._numeric and ("a" in ours) == ("a" in theirs))


def _tidied(
    option: FieldCandidate, seen: Mapping[int, list[Occurrence]], scopes: Sequence[RowScope]
) -> Field:
    """With the locale that the other rows need, and their words for "no value"."""
    field, index = option.field, next(iter(seen))
    model = option.cells[index]
    if field.type in NUMERIC and not field.pattern and any(find_currencies(model.text)):
        field = replace(field, type="money") if shape(model.text).count("a") < 2 else field
    variants = [replace(field, locale=locale) for locale in locales(field, scopes[index].page)]
    results = [(variant, read(variant, scopes)) for variant in variants]
    field, cells = min(
        (
            result
            for result in results
            if all(result[1][i].value == option.cells[i].value for i in seen)
        ),
        key=lambda result: sum(cell.failed for cell in result[1]),
        default=(option.field, option.cells),
    )
    return with_placeholders(field, cells)


def _suits(field: Field, scopes: Sequence[RowScope]) -> bool:
    """Whether the other rows are of the example's type: a book called 1984 is no number."""
    if field.type == "money" and is_money(field.name):
        return True
    cells = read(field, scopes)
    titled = field.name.lower() in ("name", "title") and field.type in NUMERIC
    return not titled and not any(cell.failed for cell in cells)

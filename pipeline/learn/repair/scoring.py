"""How well a candidate field accounts for the known values, given that some have changed."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import islice, zip_longest

from msgspec.structs import replace

from pipeline.learn.repair.evidence import MIN_SHARE, Agreement, weigh
from pipeline.learn.search.field_candidates import CellValue, shape
from pipeline.learn.search.names import HEADINGS, aside_of, classes, is_former, lineage, meaningful
from pipeline.learn.search.occurrences import NUMERIC, Occurrence, WantedValue, occurrences, surest
from pipeline.learn.search.places import places_after, places_in
from pipeline.learn.search.prices import contradicts, is_disowned, reduction_of, sales_in
from pipeline.learn.search.roles import other_role, role_of
from pipeline.learn.search.scopes import RowScope
from pipeline.model.record import to_json
from pipeline.model.row import Row, Value
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element, text_of

MAX_MODELS = 12
WRONG = -3.0
UNLIKE = -1.0
CHANGED = 1.25  # above a reproduction: of two places that disagree, the unchanged one is stale

Models = tuple[tuple[int, CellValue], ...]  # right cells of each kind, with their rows


class FieldScorer:
    """For one field, over rows that are each matched with an accepted row or with none."""

    def __init__(
        self, field: Field, scopes: Sequence[RowScope], rows: Sequence[Row | None]
    ) -> None:
        self.field = field
        self.scopes = scopes
        self._rows = rows
        self.known = [row.data.get(field.name) if row else None for row in rows]
        self._live = _is_live_price(field, scopes, rows)
        self.wanted = [self._today(index) for index in range(len(scopes))]
        self.located = cache(self._located)
        self._credit = cache(self._uncached_credit)

    def evidence(self, cells: Sequence[CellValue]) -> Agreement:
        return weigh(
            (known, cell.value, wanted != known and cell.value == wanted)
            for known, wanted, cell in zip(self.known, self.wanted, cells, strict=True)
        )

    def credits(self, cells: Sequence[CellValue]) -> list[float]:
        right = [i for i, o in enumerate(cells) if o.filled and o.value == self.wanted[i]]
        kinds = {self._kind(index, cells[index]): index for index in right}
        models = tuple((index, cells[index]) for index in islice(kinds.values(), MAX_MODELS))
        credits = [self._credit(index, cell, models) for index, cell in enumerate(cells)]
        trusted = len(right) >= MIN_SHARE * sum(value not in (None, []) for value in self.wanted)
        return credits if trusted else [0 if credit == CHANGED else credit for credit in credits]

    def __call__(self, cells: Sequence[CellValue]) -> float:
        return sum(self.credits(cells))

    def _today(self, index: int) -> Value:
        """The known value or, where the row shows that as reduced, what it was reduced to."""
        known = self.known[index]
        if self._live and isinstance(known, Decimal):
            sale = reduction_of(known, self.scopes[index], self.field)
            if sale and (sale.is_stated or not self._located_as(known, index)):
                return sale.live.value
        return known

    def _located(self, index: int) -> list[Occurrence]:
        value = self.wanted[index]
        return [] if value in (None, [], self.field.default) else self._located_as(value, index)

    def _located_as(self, value: Value, index: int) -> list[Occurrence]:
        scope, target = self.scopes[index], WantedValue(replace(self.field, source=Source()), value)
        places = places_in(scope)
        if scope.is_page:
            places = [
                s
                for s in places
                if s.element is None or aside_of(s.element) is None or self.field.type == "text"
            ]
        return surest(occurrences([target], places + places_after(scope), scope.page))

    def sale_price(self, index: int) -> list[Occurrence]:
        """Where a row has its reduced price, whatever it was reduced from."""
        sales = sales_in(self.scopes[index], self.field) if self._live else []
        return self._located_as(sales[0].live.value, index) if sales else []

    def _kind(self, index: int, cell: CellValue) -> object:
        role = None if cell.element is None else role_of(cell.element, self.scopes[index])
        return role, self.field.type != "text" and shape(cell.text)

    def _is_outdated(self, cell: CellValue, scope: RowScope) -> bool:
        struck = cell.element is not None and is_disowned(cell.element, scope)
        return struck or any(sale.former == cell.value for sale in sales_in(scope, self.field))

    def _uncached_credit(self, index: int, cell: CellValue, models: Models) -> float:
        scope, wanted = self.scopes[index], self.wanted[index]
        if not cell.filled or (cell.value == self.field.default and not cell.text):
            return -0.2 if cell.failed else float(cell.filled and cell.value == wanted)
        if self._live and self._is_outdated(cell, scope):
            return WRONG
        if self._live and contradicts(cell.value, scope, self.field) and not _shown(cell):
            return UNLIKE
        if cell.value == wanted:
            return 1
        if models and all(self._strays(cell, scope, *model) for model in models):
            return WRONG
        sales = sales_in(scope, self.field) if self._live else []
        reduced = any(sale.live.value == cell.value for sale in sales)
        if not (reduced or any(self._resembles(cell, scope, *model) for model in models)):
            return UNLIKE
        if wanted in (None, []):
            return 0.3 if self._rows[index] is None else -0.1
        if self._is_still_there(cell, index) and len(str(wanted)) > 2 and not reduced:
            return CHANGED if self._undercuts(cell, index, models) else UNLIKE
        return CHANGED

    def _is_still_there(self, cell: CellValue, index: int) -> bool:
        """Whether the row still has the known value. Only what is shown overrules hidden data."""
        sure = (one.place for one in self.located(index) if not one.doubt)
        hidden = not _shown(cell)
        return any(place.is_shown or (hidden and not is_former(place.name)) for place in sure)

    def _undercuts(self, cell: CellValue, index: int, models: Models) -> bool:
        """A lower price in the usual style, beside the known one that a style sheet strikes out."""
        place, known = cell.element, self.wanted[index]
        if not self._live or place is None or not place.get("class"):
            return False
        usual = any(self._kind(index, cell) == self._kind(*model) for model in models)
        return usual and known / 4 < cell.value < known

    def _resembles(self, cell: CellValue, scope: RowScope, index: int, model: CellValue) -> bool:
        place, home = cell.element, model.element
        named = place is not None and home is not None and meaningful(place) & meaningful(home)
        if self.field.type in NUMERIC and shape(cell.text) != shape(model.text) and not named:
            return False
        return (
            place is None or home is None or not other_role(home, self.scopes[index], place, scope)
        )

    def _strays(self, cell: CellValue, scope: RowScope, index: int, model: CellValue) -> bool:
        """Whether it was read from another thing than the row's own, such as a recommendation."""
        place, home = cell.element, model.element
        if place is None or home is None:
            return False
        if scope.part_with(place) is None:
            return self.scopes[index].part_with(home) is not None
        if (
            aside_of(place, scope.node) is not None
            and aside_of(home, self.scopes[index].node) is None
        ):
            return True
        return scope.is_page and _is_elsewhere(place, home)


def _is_live_price(field: Field, scopes: Sequence[RowScope], rows: Sequence[Row | None]) -> bool:
    """Not if it is named as the former one, or if another field holds what it is reduced to."""
    said = f"{field.name} {to_json(field.source).decode()}".partition(":not(")[0]
    if field.type != "money" or field.all or is_former(said.replace("regular", "")):
        return False
    return not is_former(field.name) and not any(
        sale.former == row.data.get(field.name) and sale.live.value in row.data.values()
        for row, scope in zip(rows, scopes, strict=True)
        if row
        for sale in sales_in(scope, field)
    )


def _shown(cell: CellValue) -> bool:
    return cell.element is not None and cell.text in text_of(cell.element)


def _is_elsewhere(place: Element, home: Element) -> bool:
    """Whether it is farther from the page's headline than usual, or in a box that links away."""
    box, usual_box = _box(place), _box(home)
    if box and usual_box and _depth(box[0]) < _depth(usual_box[0]):
        return True
    pairs = zip_longest(box[:-1], usual_box[:-1])
    forks = (e for e, model in pairs if e is not None and not _is_like(e, model))
    return any(next(fork.iter("a"), None) is not None for fork in islice(forks, 1))


def _box(place: Element) -> list[Element]:
    """The way down to it, from where that leaves the way to the headline."""
    root = place.getroottree().getroot()
    headings = (e for tag in HEADINGS[:2] for e in root.iter(tag))
    headline = next(headings, root.find("body"))
    shared = set() if headline is None else set(lineage(headline))
    return [element for element in lineage(place) if element not in shared][::-1]


def _depth(element: Element) -> int:
    return len(list(element.iterancestors()))


def _is_like(element: Element, model: Element | None) -> bool:
    if model is None or element.tag != model.tag:
        return False
    ours, theirs = set(classes(element)), set(classes(model))
    linked = {next(one.iter("a"), None) is None for one in (element, model)}
    return bool(ours & theirs) or (ours == theirs and len(linked) == 1)

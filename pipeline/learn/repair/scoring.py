"""How well a candidate field accounts for the known values, given that some have changed."""

from collections.abc import Sequence
from decimal import Decimal
from functools import cache
from itertools import islice, zip_longest

from msgspec.structs import replace

from pipeline.learn.repair.evidence import Agreement, agree, weigh
from pipeline.learn.search.field_candidates import CellValue
from pipeline.learn.search.likeness import (
    ELLIPSIS,
    is_shown,
    lacks_currency,
    other_role,
    role,
    shape,
    share_a_name,
    under_other_labels,
)
from pipeline.learn.search.names import HEADINGS, aside_of, classes, is_former, lineage
from pipeline.learn.search.occurrences import NUMERIC, Occurrence, WantedValue, occurrences, surest
from pipeline.learn.search.places import places_after, places_in
from pipeline.learn.search.prices import contradicts, is_disowned, reduction_of, sales_in
from pipeline.learn.search.scopes import RowScope
from pipeline.model.record import to_json
from pipeline.model.row import Row, Value
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import Element
from pipeline.parse.values import is_former_name

MAX_MODELS = 12
MIN_TELLING = 3  # characters: a shorter value is in any row by chance
MAX_REDUCTION = 4  # a price that is that many times lower is some other amount

# A cell's credit.
CHANGED = 1.25  # above a reproduction: of two places that disagree, the unchanged one is stale
REPRODUCED = 1.0
RESPELT = 0.7
UNSEEN = 0.65  # reproduced from markup that the reader does not see, which may be stale
NEW = 0.3  # a likely value in a new row
GAINED = -0.5  # a likely value in a row that had none
FAILED = -0.2
UNLIKE = -1.0
WRONG = -3.0  # a neighbour's value or a former price: worse than three rows without one


class FieldScorer:
    """For one field, over rows that are each matched with an accepted row or with none."""

    def __init__(self, field: Field, known: dict[RowScope, Row | None]) -> None:
        self.field = field
        self.rows = list(known)
        self._accepted = known
        self._known = {s: row.data.get(field.name) if row else None for s, row in known.items()}
        self._live = _is_live_price(field, known)
        self.wanted = {row: self._today(row) for row in known}
        self.located = cache(self._located)
        self._credit = cache(self._uncached_credit)

    def evidence(self, cells: Sequence[CellValue]) -> Agreement:
        """An accepted row counts once, although several new ones may seem to be it."""
        ordered = sorted(cells, key=lambda cell: agree(self.wanted[cell.row], cell.value))
        once = {id(self._accepted[cell.row]): cell for cell in ordered}.values()
        values = ((self._known[cell.row], self.wanted[cell.row], cell.value) for cell in once)
        return weigh((known, new, known != wanted == new) for known, wanted, new in values)

    def credits(self, cells: Sequence[CellValue]) -> list[float]:
        right = [c for c in cells if c.filled and agree(self.wanted[c.row], c.value)]
        models = tuple(islice({self._kind(cell): cell for cell in right}.values(), MAX_MODELS))
        strangers = under_other_labels(right[0], cells).difference(right) if right else ()
        credits = [UNLIKE if cell in strangers else self._credit(cell, models) for cell in cells]
        if CHANGED in credits and not self.evidence(cells).is_enough:
            return [0 if credit == CHANGED else credit for credit in credits]
        return credits

    def __call__(self, cells: Sequence[CellValue]) -> float:
        return sum(self.credits(cells))

    def missed(self, cells: Sequence[CellValue]) -> list[CellValue]:
        """The empty cells of rows that still show their known value."""
        return [
            cell for cell in cells if not cell.filled and self._still_has(cell.row, hidden=False)
        ]

    def sale_price(self, row: RowScope) -> list[Occurrence]:
        """Where a row has its reduced price, whatever it was reduced from."""
        sales = sales_in(row, self.field) if self._live else []
        return self._find(sales[0].live.value, row) if sales else []

    def _today(self, row: RowScope) -> Value:
        """The known value or, where the row shows that as reduced, what it was reduced to."""
        known = self._known[row]
        if self._live and isinstance(known, Decimal):
            sale = reduction_of(known, row, self.field)
            if sale and (sale.is_stated or not self._find(known, row)):
                return sale.live.value
        return known

    def _located(self, row: RowScope) -> list[Occurrence]:
        value = self.wanted[row]
        return [] if value in (None, [], self.field.default) else self._find(value, row)

    def _find(self, value: Value, row: RowScope) -> list[Occurrence]:
        target = WantedValue(replace(self.field, source=Source()), value, loosely=True)
        found = occurrences([target], places_in(row) + places_after(row), row.page)
        if row.is_page and self.field.type != "text":
            found = [
                o for o in found if o.place.element is None or aside_of(o.place.element) is None
            ]
        return surest(found)

    def _kind(self, cell: CellValue) -> object:
        return role(cell), self.field.type != "text" and shape(cell.text)

    def _uncached_credit(self, cell: CellValue, models: tuple[CellValue, ...]) -> float:
        row, field, wanted = cell.row, self.field, self.wanted[cell.row]
        if not cell.filled or (cell.value == field.default and not cell.text):
            return FAILED if cell.failed else REPRODUCED * (cell.filled and cell.value == wanted)
        sales = sales_in(row, field) if self._live else []
        struck = self._live and cell.element is not None and is_disowned(cell.element, row)
        if struck or any(sale.former == cell.value for sale in sales):
            return WRONG
        hidden = cell.element is None or not is_shown(cell)
        if self._live and hidden and contradicts(cell.value, row, field):
            return UNLIKE
        if cell.value == wanted:
            return UNSEEN if field.type == "text" and not is_shown(cell) else REPRODUCED
        if agree(wanted, cell.value):
            return RESPELT
        if models and all(_strays(cell, model) for model in models):
            return WRONG
        reduced = any(sale.live.value == cell.value for sale in sales)
        if isinstance(cell.value, str) and ELLIPSIS.search(cell.value):
            return UNLIKE if self._still_has(row, hidden=True) else FAILED
        if not (reduced or any(self._resembles(cell, model) for model in models)):
            return UNLIKE
        if wanted in (None, []):
            return NEW if self._accepted[row] is None else GAINED
        if not reduced and self._still_has(row, hidden) and not self._undercuts(cell, models):
            return UNLIKE
        return CHANGED

    def _still_has(self, row: RowScope, hidden: bool) -> bool:
        """Whether the known value is still there. Only what is shown overrules hidden data."""
        sure = (one.place for one in self.located(row) if not one.doubt)
        return len(str(self.wanted[row])) >= MIN_TELLING and any(
            not (self._live and place.element is not None and is_disowned(place.element, row))
            for place in sure
            if place.is_shown or (hidden and not is_former(place.name))
        )

    def _undercuts(self, cell: CellValue, models: Sequence[CellValue]) -> bool:
        """A lower price in the usual style, beside the known one that a style sheet strikes out."""
        if not self._live or cell.element is None or not cell.element.get("class"):
            return False
        known, usual = self.wanted[cell.row], self._kind(cell) in map(self._kind, models)
        return usual and known / MAX_REDUCTION < cell.value < known

    def _resembles(self, cell: CellValue, model: CellValue) -> bool:
        reshaped = self.field.type in NUMERIC and shape(cell.text) != shape(model.text)
        if reshaped and lacks_currency(model, cell):
            return False
        return (not reshaped or share_a_name(model, cell)) and not other_role(model, cell)


def _strays(cell: CellValue, model: CellValue) -> bool:
    """Whether it was read from another thing than the row's own, such as a recommendation."""
    place, home = cell.element, model.element
    if place is None or home is None:
        return False
    if cell.row.part_with(place) is None:
        return other_role(model, cell)
    if aside_of(place, cell.row.node) is not None and aside_of(home, model.row.node) is None:
        return True
    return cell.row.is_page and _is_elsewhere(place, home)


def _is_live_price(field: Field, known: dict[RowScope, Row | None]) -> bool:
    """Not if it is named as the former one, or if another field holds what it is reduced to."""
    said = to_json(field.source).decode().partition(":not(")[0]
    if field.type != "money" or field.all or is_former_name(said) or is_former(field.name):
        return False
    return not any(
        sale.former == row.data.get(field.name) and sale.live.value in row.data.values()
        for scope, row in known.items()
        if row
        for sale in sales_in(scope, field)
    )


def _is_elsewhere(place: Element, home: Element) -> bool:
    """Whether it is farther from the page's headline than usual, or in a box that links away."""
    (depth, box), (usual_depth, usual_box) = _box(place), _box(home)
    if box and usual_box and depth < usual_depth:
        return True
    pairs = zip_longest(box[:-1], usual_box[:-1])
    forks = (e for e, model in pairs if e is not None and not _is_like(e, model))
    return any(next(fork.iter("a"), None) is not None for fork in islice(forks, 1))


def _box(place: Element) -> tuple[int, list[Element]]:
    """How deep the way to it leaves the way to the headline, and the rest of the way."""
    root = place.getroottree().getroot()
    headline = next((e for tag in (*HEADINGS[:2], "body") for e in root.iter(tag)), root)
    shared, way = set(lineage(headline)), list(lineage(place))[::-1]
    return len(shared.intersection(way)), [element for element in way if element not in shared]


def _is_like(element: Element, model: Element | None) -> bool:
    if model is None or element.tag != model.tag:
        return False
    ours, theirs = set(classes(element)), set(classes(model))
    linked = {next(one.iter("a"), None) is None for one in (element, model)}
    return bool(ours & theirs) or (ours == theirs and len(linked) == 1)

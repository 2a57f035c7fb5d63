"""How well a field accounts for the known values, and when that is more than a coincidence."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import Decimal
from functools import cache
from itertools import islice, product, takewhile
from math import inf, log2

from msgspec.structs import replace

from pipeline.learn.repair.known import Matches
from pipeline.learn.search.field_candidates import CellValue
from pipeline.learn.search.likeness import (
    ALIKE,
    DOUBTFUL,
    ELLIPSIS,
    PLAUSIBLE,
    is_shown,
    likeness,
    role,
    shape,
)
from pipeline.learn.search.names import in_aside, is_former, lineage, naming
from pipeline.learn.search.occurrences import (
    MIN_TELLING,
    Occurrence,
    WantedValue,
    loose,
    occurrences,
    surest,
)
from pipeline.learn.search.places import places_in
from pipeline.learn.search.prices import amounts_in, sales_in
from pipeline.learn.search.scopes import RowScope
from pipeline.model.record import Record, to_json
from pipeline.model.row import Value, as_text
from pipeline.model.spec import Field, Source
from pipeline.parse.markup.text import HEADINGS, Element
from pipeline.parse.values import STRUCK_TAGS, is_former_name

MIN_VALUES = 3
MIN_SHARE = 0.6  # a former price agrees in fewer rows than that, if many are reduced
MIN_BITS = 4.5  # three different values, each in the right row
# Texts get rewritten, and no other place has a dozen of them, each in the right row, by chance.
MIN_SHARE_OF_TEXTS, MANY_BITS = 1 / 3, 40

CENT = Decimal("0.01")
MAX_MODELS = 12
MAX_REDUCTION = 4  # a price that is that many times lower is some other amount

# A cell's credit.
CHANGED = 1.25  # above a reproduction: of two places that disagree, the unchanged one is stale
REPRODUCED = 1.0
RESPELT = 0.7
UNSEEN = 0.65  # reproduced from markup that the reader does not see, which may be stale
NEW = 0.3  # a likely value in a new row, or beside a known one that is too short to tell
GAINED = -0.5  # a likely value in a row that had none
FAILED = -0.2
UNLIKE = -1.0
WRONG = -3.0  # a neighbour's value or a former price: worse than three rows without one


class Agreement(Record, frozen=True):
    known: int  # rows with an accepted value that are still on the site
    reproduced: int
    respelt: int  # of those, the texts that differ in spacing, case or punctuation
    reduced: int  # rows that show the known price as reduced to the new one
    empty: int
    bits: float  # how hard the agreement would be to get by always giving one value
    constant: bool
    textual: bool

    @property
    def share(self) -> float:
        return (self.reproduced + self.reduced) / max(self.known, 1)

    @property
    def is_enough(self) -> bool:
        rewritten = self.textual and self.bits >= MANY_BITS and self.empty < self.reproduced
        exact = self.reproduced - self.respelt
        return self.share >= MIN_SHARE or (rewritten and exact >= MIN_SHARE_OF_TEXTS * self.known)

    @property
    def weakness(self) -> str | None:
        if not self.is_enough:
            return f"at least {MIN_SHARE:.0%} are needed"
        if self.reproduced + self.reduced < MIN_VALUES:
            return f"fewer than {MIN_VALUES} could be a coincidence"
        if self.bits < MIN_BITS:
            return "they hardly differ from each other, so that could be a coincidence"
        return None

    def __str__(self) -> str:
        said = f"{self.reproduced:,} of {self.known:,} known values reproduced"
        said += f" ({self.respelt:,} with other spacing, case or punctuation)" * bool(self.respelt)
        return said + f", and {self.reduced:,} more shown as reduced" * bool(self.reduced)


def agree(known: Value, new: Value) -> bool:
    both_texts = isinstance(known, str) and isinstance(new, str)
    return loose(known) == loose(new) if both_texts else bool(known == new)


def weigh(comparisons: Iterable[tuple[Value, Value, bool]]) -> Agreement:
    """From each row's known value, its new one, and whether the page explains the difference."""
    rows = [row for row in comparisons if row[0] not in (None, [])]
    counts = Counter(as_text(known) for known, _, _ in rows)
    agreed = Counter(as_text(known) for known, new, reduced in rows if agree(known, new) or reduced)
    reproduced = sum(agree(known, new) for known, new, _ in rows)
    bits = sum(number * log2(len(rows) / counts[text]) for text, number in agreed.items())
    return Agreement(
        known=len(rows),
        reproduced=reproduced,
        respelt=reproduced - sum(known == new for known, new, _ in rows),
        reduced=agreed.total() - reproduced,
        empty=sum(new in (None, []) for _, new, _ in rows),
        bits=bits if len(agreed) > 1 else 0,
        constant=len(counts) == 1,
        textual=any(isinstance(known, str) and " " in known for known, _, _ in rows),
    )


class FieldScorer:
    """For one field, over rows that are each matched with an accepted row or with none."""

    def __init__(self, field: Field, known: Matches) -> None:
        self.field, self._accepted = field, known
        self._known = {s: row.data.get(field.name) if row else None for s, row in known.items()}
        self._live = _is_live_price(field, known)
        self._found, self._credit = cache(self._find), cache(self._uncached_credit)
        self.wanted = {row: self._today(row) for row in known}

    def evidence(self, cells: Sequence[CellValue]) -> Agreement:
        """An accepted row counts once, although several new ones may seem to be it."""
        ordered = sorted(cells, key=lambda cell: agree(self.wanted[cell.row], cell.value))
        once = {id(self._accepted[cell.row]): cell for cell in ordered}.values()
        values = ((self._known[cell.row], self.wanted[cell.row], cell.value) for cell in once)
        return weigh((known, new, known != wanted == new) for known, wanted, new in values)

    def __call__(self, cells: Sequence[CellValue]) -> list[float]:
        right = [c for c in cells if c.filled and agree(self.wanted[c.row], c.value)]
        models = tuple(islice({self._kind(cell): cell for cell in right}.values(), MAX_MODELS))
        alike = likeness(self.field, models, cells)
        credits = [self._credit(*pair, models) for pair in zip(cells, alike, strict=True)]
        # A row that mentions an accepted one is new, if another row gives that one's value.
        taken = {id(self._accepted[cell.row]) for cell in right}
        for n, cell in enumerate(cells):
            is_taken = id(self._accepted[cell.row]) in taken
            if (credits[n], alike[n]) == (UNLIKE, ALIKE) and is_taken and cell not in right:
                credits[n] = NEW
        if CHANGED in credits and not self.evidence(cells).is_enough:
            return [0 if credit == CHANGED else credit for credit in credits]
        return credits

    def locate(self, row: RowScope) -> list[Occurrence]:
        """Its known value or else its reduced price, whatever that was reduced from."""
        reduced = (one for price in self._sales(row).values() for one in self._find(row, price))
        return self._found(row) or list(reduced)

    def is_cut_short(self, cell: CellValue) -> bool:
        """Whether it is a part of the known text, all of which is still shown, if among others."""
        known = self.wanted[cell.row]
        is_part = as_text(cell.value) in as_text(known) and not agree(known, cell.value)
        return is_part and any(one.place.is_shown for one in self._found(cell.row))

    def still_has(self, row: RowScope, hidden: bool = False) -> bool:
        """Whether the known value is still there, and too long to be so by chance."""
        return len(str(self.wanted[row])) >= MIN_TELLING and self._has(row, hidden)

    def _has(self, row: RowScope, hidden: bool) -> bool:
        """Only what is shown overrules hidden data."""
        sure = (one.place for one in self._found(row) if not one.doubt)
        places = (p for p in sure if p.is_shown or (hidden and not is_former(p.name)))
        own = (place.element for place in places if not in_aside(place.element, row.node))
        return any(not self._is_disowned(element, row) for element in own)

    def _sales(self, row: RowScope) -> dict[Decimal, Decimal]:
        return sales_in(row, self.field.locale) if self._live else {}

    def _shown_prices(self, row: RowScope) -> set[Decimal]:
        amounts = amounts_in(row, self.field.locale) if self._live else ()
        return {one.value for one in amounts if one.place.is_shown}

    def _is_disowned(self, element: Element | None, row: RowScope) -> bool:
        """Struck out or called a former price. A "regular" one may well be today's."""
        if not self._live or element is None:
            return False
        struck = any(holder.tag in STRUCK_TAGS for holder in lineage(element, row.node))
        return struck or is_former_name(re.sub(r"orig\w*|price list", "", naming(element)))

    def _today(self, row: RowScope) -> Value:
        """The known value or, where the row strikes that out or takes a percentage off, the new."""
        known = self._known[row]
        if not self._live or not isinstance(known, Decimal):
            return known
        if known in self._sales(row):
            return self._sales(row)[known]
        stated = (re.search(r"([1-9]\d?) ?%", p.text) for p in places_in(row) if p.is_shown)
        prices = product(
            {known * (100 - int(m[1])) / 100 for m in stated if m}, self._shown_prices(row)
        )
        reduced = next((shown for exact, shown in prices if abs(shown - exact) < CENT), None)
        return reduced if reduced and not self._find(row, known) else known

    def _find(self, row: RowScope, value: Value = None) -> list[Occurrence]:
        """Without a `value`, the wanted one."""
        value = self.wanted[row] if value is None else value
        if value in (None, [], self.field.default):
            return []
        target = WantedValue(replace(self.field, source=Source()), value, loosely=True)
        found = occurrences([target], places_in(row, tail=True), row.page)
        anywhere = not row.is_page or self.field.type == "text"
        return surest([one for one in found if anywhere or not in_aside(one.place.element)])

    def _kind(self, cell: CellValue) -> object:
        return role(cell), self.field.type != "text" and shape(cell.text), _boxes(cell)

    def _uncached_credit(self, cell: CellValue, alike: float, models: Sequence[CellValue]) -> float:
        row, field, value, wanted = cell.row, self.field, cell.value, self.wanted[cell.row]
        if not cell.filled or (value == field.default and not cell.text):
            return FAILED if cell.failed else REPRODUCED * (cell.filled and value == wanted)
        if self._is_disowned(cell.element, row) or (self._live and value in self._sales(row)):
            return WRONG
        hidden = cell.element is None or not is_shown(cell)
        shown = self._shown_prices(row) if hidden else None
        if shown and shown.isdisjoint((value, value * 100, int(value))):  # cents may stand apart
            return UNLIKE
        if agree(wanted, value):
            unseen = field.type == "text" and not is_shown(cell)
            return RESPELT if value != wanted else UNSEEN if unseen else REPRODUCED
        if models and _boxes(cell) not in (*map(_boxes, models), ()):
            return WRONG
        if isinstance(value, str) and ELLIPSIS.search(value):
            return UNLIKE if self.still_has(row, hidden=True) else FAILED
        if field.type == "text" and self.is_cut_short(cell):
            return UNLIKE if self.still_has(row) else FAILED
        reduced = value in self._sales(row).values()
        if not reduced and alike < (DOUBTFUL if field.type == "text" else PLAUSIBLE):
            return UNLIKE
        if wanted in (None, []):
            return NEW if self._accepted[row] is None else GAINED
        # A lower price in the usual style may stand beside one that a style sheet strikes out.
        styled = self._live and cell.element is not None and cell.element.get("class")
        undercuts = styled and self._kind(cell) in map(self._kind, models)
        undercuts = undercuts and wanted / MAX_REDUCTION < value < wanted
        if reduced or undercuts or not self._has(row, hidden):
            return CHANGED
        return UNLIKE if self.still_has(row, hidden) else NEW


def _boxes(cell: CellValue) -> tuple[object, ...]:
    """What may make it another thing's: a place outside the row, an aside, or boxes with links."""
    element, row = cell.element, cell.row
    if element is None or row.part_with(element) is None:
        return () if element is None else ("outside",)
    if in_aside(element, row.node) or not row.is_page:
        return ("aside",) * in_aside(element, row.node)
    headline = next((e for tag in (*HEADINGS[:2], "body") for e in row.node.iter(tag)), None)
    own = takewhile(lambda holder: holder not in lineage(headline), element.iterancestors())
    return tuple(holder.tag for holder in own if holder.find(".//a") is not None)


def _is_live_price(field: Field, known: Matches) -> bool:
    """Not if it is named as the former one, or if another field holds what it is reduced to."""
    said = to_json(field.source).decode().partition(":not(")[0]
    if field.type != "money" or field.all or is_former_name(said) or is_former(field.name):
        return False
    rows = ((sales_in(scope, field.locale), row.data) for scope, row in known.items() if row)
    return not any(sales.get(row.get(field.name, inf), inf) in row.values() for sales, row in rows)

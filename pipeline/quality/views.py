"""A run beside its baseline, as the checks see it: the table, and each of its fields."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import log

from msgspec.structs import replace

from pipeline.model.quality import Baseline, Candidate, Effect, Lesson
from pipeline.model.record import Record
from pipeline.model.row import Data, Row, Value, as_text
from pipeline.model.spec import Column, Drift, Spec
from pipeline.quality.memory import History
from pipeline.quality.pairing import Pairing
from pipeline.quality.roles import Role, are_badges, is_code, is_moving, is_offer, is_place, role_of
from pipeline.quality.signs import is_currency_code, number_in
from pipeline.quality.thresholds import ENOUGH_RUNS, SELDOM, SOME_ROWS, USUAL_TOLERANCE
from pipeline.quality.vocabulary import Vocabulary

ERRATIC = 0.25  # the share of rows rewritten in a run from which a field just changes freely
QUIET = 0.02  # the share of rows that may change in a field that stands still
_WIDEST_STEP = 4  # a factor, so that one wild price cannot sway a mean


class Cell(Record, frozen=True):
    """One field of one row, as text, then and now. An empty text is a null."""

    old: str
    new: str
    old_row: Row | None
    row: Row
    on_detail_page: bool = False

    @property
    def old_data(self) -> Data | None:
        return self.old_row.data if self.old_row else None

    @property
    def url(self) -> str:
        """Where to look at the value."""
        return self.row.detail.url if self.on_detail_page and self.row.detail else self.row.url


class Move(Record, frozen=True):
    """A number that was positive, and what it was multiplied by."""

    cell: Cell
    old: float
    new: float

    @property
    def ratio(self) -> float:
        return self.new / self.old

    @property
    def step(self) -> float:
        return log(min(max(self.ratio, 1 / _WIDEST_STEP), _WIDEST_STEP))


def text_of(value: Value) -> str:
    if isinstance(value, list):
        return ", ".join(sorted(map(as_text, value)))
    return as_text(value)


@dataclass(frozen=True)
class TableView:
    spec: Spec
    candidate: Candidate
    baseline: Baseline | None
    pairing: Pairing
    history: History
    lessons: tuple[Lesson, ...]
    stated: float | None  # the tolerance, if the spec or the settings state it

    @property
    def tolerance(self) -> float:
        return USUAL_TOLERANCE if self.stated is None else self.stated

    @cached_property
    def drift(self) -> Drift:
        """With what failed downloads explain: a list of files grows as they arrive, and a field
        may go empty while missing files account for half of that.
        """
        drift, missing, stats = self.spec.drift, self.candidate.missing_files, self.candidate.stats
        was = self.baseline.stats.fields if self.baseline else {}
        files = [column for column in self.spec.extract.columns if column.type == "media"]
        nulls = {c.name: stats.fields[c.name].nulls for c in files if missing}
        sparse = [f for f in nulls if 2 * missing >= nulls[f] - (was[f].nulls if f in was else 0)]
        lists = [column.name for column in files if column.many]
        return replace(drift, sparse=(*drift.sparse, *sparse), volatile=(*drift.volatile, *lists))

    @property
    def present(self) -> int:
        return self.candidate.stats.rows + self.candidate.withheld

    @property
    def effect(self) -> Effect:
        before = (self.baseline and self.baseline.complete_rows) or 0
        after = self.present if self.candidate.complete else before
        return self.candidate.effect or Effect(before, after)

    @property
    def ranked(self) -> bool:
        """The key is a place in a ranking, so it names another thing from day to day."""
        extract = self.spec.extract
        key = [column for column in extract.columns if column.name in extract.key_fields]
        return len(key) == 1 and is_place(key[0])

    def knows(self, field: str) -> bool:
        """Whether the baseline's values of this field mean what today's do."""
        known = self.baseline
        return known is not None and field in known.stats.fields and field not in known.edited


@dataclass(frozen=True)
class FieldView:
    table: TableView
    column: Column
    habits: History  # the released name of `history`

    @property
    def history(self) -> History:
        return self.habits

    @property
    def name(self) -> str:
        return self.column.name

    @property
    def drift(self) -> Drift:
        return self.table.drift

    @cached_property
    def on_detail_page(self) -> bool:
        return any(field.name == self.name for field in self.table.spec.extract.detail)

    @property
    def volatile(self) -> bool:
        """Declared so, or the address of the listing page that the row happens to be on."""
        extract = self.table.spec.extract
        placed = extract.rows and any(f.name == self.name and f.source.page for f in extract.fields)
        return bool(placed) or self.name in self.drift.volatile

    @property
    def compared(self) -> bool:
        return self.table.knows(self.name) and bool(self.table.pairing.old)

    @cached_property
    def role(self) -> Role:
        rows = self.table.pairing.old if self.compared else []
        values = [row.data[self.name] for row in rows if self.text(row)]
        values = values or [cell.row.data[self.name] for cell in self.cells if cell.new]
        numeric = self.name in self.drift.numeric
        role = role_of(self.column, values, self.words, numeric, self.switches)
        badges = role is Role.TEXT and self.promotional and not self.words.describes
        return Role.STATE if badges else role

    @cached_property
    def words(self) -> Vocabulary:
        """Of the accepted values, or of today's where there are none."""
        texts = (self.compared and self.old_counts) or self.new_counts
        return Vocabulary(texts, self.history.templates)

    @cached_property
    def switched(self) -> int:
        """The rows that moved among the templates that rows share, if most changes were such."""
        if not self.compared or self.column.type != "text" or not self.words.is_shared:
            return 0
        if self.words.is_one_label and 2 * len(self.changed) <= len(self.filled):
            # Nothing tells a label that all rows had from a state that none had left yet.
            return 0 if self.coded else len(self.changed)
        rows = sum(self.words.has(cell.new) for cell in self.changed)
        return rows if 2 * rows >= len(self.changed) else 0

    @property
    def switches(self) -> bool:
        """Today or ever. One row may be a correction, unless it is much of the table."""
        rows = len(self.filled)
        corrections = max(QUIET * rows, rows >= SOME_ROWS)
        return bool(self.history.templates) or self.switched > corrections

    @cached_property
    def moving(self) -> bool:
        """It changes from day to day, however quiet it has been lately."""
        named = is_moving(self.column) and self.role is not Role.TEXT
        return named or (self.role is Role.STATE and self.switches)

    @cached_property
    def coded(self) -> bool:
        """Any change makes it another value, as with an article number or a currency."""
        constant = len(self.old_counts) == 1
        return is_code(self.column) or (constant and is_currency_code(*self.old_counts))

    @cached_property
    def promotional(self) -> bool:
        """It comes and goes with offers: it is named so, or is a sparse amount or label."""
        if is_offer(self.column):
            return True
        if self.name not in self.drift.sparse and not (self.compared and self.old_fill < 0.5):
            return False
        texts = self.old_counts or self.new_counts
        second = self.column.type == "money" and any(c.type == "money" for c in self.others())
        return second or are_badges(self.column, texts, self.words.is_shared)

    def text(self, row: Row) -> str:
        return text_of(row.data.get(self.name))

    @cached_property
    def pairs(self) -> list[Cell]:
        """The rows that both tables have."""
        pairing = self.table.pairing
        is_key = self.name in self.table.spec.extract.key_fields
        both = pairing.kept if is_key else pairing.kept + pairing.rekeyed
        return [Cell(self.text(a), self.text(b), a, b, self.on_detail_page) for a, b in both]

    @cached_property
    def added(self) -> list[Cell]:
        rows = self.table.pairing.added
        return [Cell("", self.text(row), None, row, self.on_detail_page) for row in rows]

    @cached_property
    def cells(self) -> list[Cell]:
        """Every valid row of the run."""
        return self.pairs + self.added

    @cached_property
    def filled(self) -> list[Cell]:
        """The rows that had a value and have one."""
        return [cell for cell in self.pairs if cell.old and cell.new]

    @cached_property
    def changed(self) -> list[Cell]:
        return [cell for cell in self.filled if cell.old != cell.new]

    @cached_property
    def old_counts(self) -> Counter[str]:
        return Counter(filter(None, map(self.text, self.table.pairing.old)))

    @cached_property
    def new_counts(self) -> Counter[str]:
        return Counter(cell.new for cell in self.cells if cell.new)

    @property
    def old_fill(self) -> float:
        return self.old_counts.total() / len(self.table.pairing.old)

    @property
    def uniform(self) -> bool:
        """One value for all rows, then and now, as with today's date or a table of one row."""
        return len(self.old_counts) == len(self.new_counts) == 1

    def number(self, row: Row | None) -> float | None:
        return number_in(row.data.get(self.name)) if row else None

    @cached_property
    def moves(self) -> list[Move]:
        """The numbers that changed."""
        found = ((c, self.number(c.old_row), self.number(c.row)) for c in self.changed)
        return [Move(c, old, new) for c, old, new in found if old and old > 0 and new is not None]

    @property
    def mean_step(self) -> float:
        return sum(move.step for move in self.moves) / max(len(self.filled), 1)

    @property
    def has_history(self) -> bool:
        """There is enough history to know what the field does not do."""
        return self.history.runs >= ENOUGH_RUNS

    def is_noticeable(self, rows: int) -> bool:
        """So many rows are a tenth of a table with a history, however few they are."""
        return self.has_history and rows >= SELDOM * len(self.pairs)

    @property
    def unchanging(self) -> bool:
        """History shows that the field stands still."""
        return self.history.quiet >= ENOUGH_RUNS

    @property
    def erratic(self) -> bool:
        """History, or the key, shows that a row's value today says little about tomorrow's."""
        if self.table.ranked:
            return True
        wild = max(self.history.usual(check, at_once=True) for check in ("rewritten", "jump"))
        return wild >= ERRATIC and self.role is not Role.PRICE

    def others(self) -> list[Column]:
        columns = self.table.spec.extract.columns
        return [c for c in columns if c.name != self.name and self.table.knows(c.name)]

    def newly(self, test: Callable[[str], bool]) -> list[Cell]:
        """The rows that show a sign which they did not show. New rows count if it was rare."""
        hits = [c for c in self.pairs if c.new != c.old and test(c.new) and not test(c.old)]
        fresh = [cell for cell in self.added if test(cell.new)]
        if fresh and not any(map(test, self.old_counts)):
            hits += fresh
        return hits

    # Released names.
    restless, seasoned, settled, is_unheard_of = erratic, has_history, unchanging, is_noticeable
    held = property(lambda self: self.filled)

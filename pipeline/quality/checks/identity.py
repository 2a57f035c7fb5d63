"""Checks that a value still belongs to its field and to its key."""

from collections import Counter
from collections.abc import Sequence
from math import gcd

from pipeline.model.row import Row, Value
from pipeline.model.spec import Column
from pipeline.quality import signs
from pipeline.quality.checks.text import is_other_kind
from pipeline.quality.limits import (
    RARE,
    RARE_OR_FEW,
    SPARE_ONE,
    STRICT,
    UNUSUAL,
    UNUSUAL_OR_FEW,
    Limit,
)
from pipeline.quality.reading import Reading, declare
from pipeline.quality.roles import Role, is_moving, is_name, is_place
from pipeline.quality.thresholds import (
    FEW_ROWS,
    MAJORITY,
    MOST,
    NEARLY_ALL,
    SELDOM,
    SOME_ROWS,
)
from pipeline.quality.views import Cell, FieldView, Move, text_of

_DECLARED_STABLE = Limit(0, exact=True)
_EDITED = Limit(0.2)  # an editor's pass over a catalogue reaches fewer rows
_TELLING = 20  # characters, from which two texts are not equal by chance
_PARAGRAPH = 100  # characters
_ADDITION = 40  # characters that an edit may add to a text of any length
_OFTEN_EQUAL = 0.05  # two fields that agree in so many rows may come to agree in more
_FAR = 1.18  # a factor beyond a day's repricing
_TWO_NAMES = 4  # words; fewer may be two states of one thing
_ROUND_ENDINGS = (0, 5, 9)  # the last digit of a price that shops like: 20.00, 19.95, 19.99


def swapped(field: FieldView) -> Reading | None:
    """The field holds what another field of the same row held."""
    if not field.changed:
        return None
    readings = [_taken_from(field, other) for other in field.others()]
    return max(filter(None, readings), key=lambda reading: reading.count, default=None)


def _taken_from(field: FieldView, other: Column) -> Reading | None:
    def theirs(row: Row | None) -> Value:
        return _plain(row.data.get(other.name)) if row else None

    def ours(row: Row | None) -> Value:
        return _plain(row.data.get(field.name)) if row else None

    hits = [c for c in field.changed if ours(c.row) == theirs(c.old_row) != ours(c.old_row)]
    if not hits:
        return None
    loose = field.role not in (Role.TEXT, Role.PRICE, Role.MEASURE)
    mutual = [cell for cell in hits if theirs(cell.row) == ours(cell.old_row)]
    if 2 * len(mutual) > len(hits) and (not loose or 2 * len(mutual) > len(field.changed)):
        limit = UNUSUAL if loose else STRICT
        return Reading(mutual, len(field.filled), limit, f"changed places with {other.name}")
    if loose and (len(hits) < MOST * len(field.changed) or len(hits) < SOME_ROWS):
        hits = list(filter(_is_foreign, hits))
    elif field.role is not Role.TEXT:
        # In a sale the price moves into the old price and back. It is never in both at once,
        # unless the site shows both all the time.
        hits = [cell for cell in hits if theirs(cell.row) == ours(cell.row)]
    equal = sum(ours(cell.old_row) == theirs(cell.old_row) for cell in field.filled)
    if equal > _OFTEN_EQUAL * len(field.filled):
        return None
    limit = RARE if field.role is Role.TEXT else UNUSUAL
    reading = Reading(hits, len(field.filled), limit, f"took the value of {other.name}")
    return reading.or_strict(_is_foreign)


def _is_foreign(cell: Cell) -> bool:
    """Too long to be another field's value by chance, and no edit of this field's own."""
    return len(cell.new) >= _TELLING and not signs.resembles(cell.old, cell.new)


def _plain(value: Value) -> Value:
    """A form in which `4.50`, `4.5` and `$4.50` are equal."""
    number = signs.number_in(value)
    return text_of(value) if number is None else number


def wrong_key(field: FieldView) -> Reading | None:
    """The values that some keys lost are the values that other keys gained."""
    limit = RARE_OR_FEW
    if field.role is Role.TEXT:
        hits, limit = _exchanged(field.changed), SPARE_ONE
    elif field.role in (Role.MOMENT, Role.STATE):
        # Dates and ages that all advance land on each other too, but not every one of them.
        few = field.role is Role.STATE and len(field.changed) < SOME_ROWS
        hits = [] if few or is_place(field.column) else _exchanged(field.changed, 1)
    else:
        hits = _exchanged_numbers(field)
    what = "holds the value that another key had"
    reading = Reading(hits, len(field.filled), limit, what, declare(field.name, "volatile"))
    odd = _odd_changes(field) if hits and field.role is Role.PRICE else set()
    own_words = field.role is Role.TEXT and field.words.describes
    return reading.or_strict(lambda c: (c.old, c.new) in odd or (own_words and _is_foreign(c)))


def _odd_changes(field: FieldView) -> set[tuple[str, str]]:
    """Changes from and to that no pricing explains, if the new price was another key's."""
    back = {(m.cell.new, m.cell.old) for m in field.moves if _is_odd(m.old) or _is_odd(m.new)}
    if not field.moves or not _are_scattered(field.moves):
        return back
    return back | {(m.cell.old, m.cell.new) for m in field.moves if _is_odd(m.new) and _is_far(m)}


def _is_far(move: Move) -> bool:
    return not 1 / _FAR < move.ratio < _FAR


def _is_odd(amount: float) -> bool:
    return round(100 * amount) % 10 not in _ROUND_ENDINGS


def _exchanged_numbers(field: FieldView) -> list[Cell]:
    if len(field.moves) < 2 or (field.role is not Role.PRICE and is_moving(field.column)):
        return []
    far = [move.cell for move in field.moves if _is_far(move)]
    if _are_scattered(field.moves):
        return _exchanged(field.changed) or _exchanged(far)
    # Ranks, and prices on a tight grid, land on each other whenever they take a small step.
    if field.role is Role.COUNT or not far or len({m.new - m.old for m in field.moves}) == 1:
        return []
    return _exchanged(field.changed, NEARLY_ALL) or _exchanged(far, MOST)


def _exchanged(cells: Sequence[Cell], share: float = 0.5) -> list[Cell]:
    lost = Counter(cell.old for cell in cells)
    passed_on = lost & Counter(cell.new for cell in cells)
    # Among few distinct values, changes land on each other by chance.
    if passed_on.total() < share * len(cells) or len(lost) < MAJORITY * len(cells):
        return []
    return [cell for cell in cells if cell.new in passed_on]


def _are_scattered(moves: Sequence[Move]) -> bool:
    """The numbers take under a tenth of the places on their grid, so they rarely coincide."""
    points = sorted({round(100 * number) for move in moves for number in (move.old, move.new)})
    odd = len(points) == 2 and _is_odd(points[0] / 100)  # two points show no grid
    grid = 1 if odd else gcd(*(point - points[0] for point in points))
    return len(points) * grid < SELDOM * (points[-1] - points[0])


def day_for_month(field: FieldView) -> Reading | None:
    """Dates are read in the other order, which leaves most of them valid."""
    if field.column.type not in ("date", "datetime") or field.uniform:
        return None
    hits = [c for c in field.changed if c.new[:10] == f"{c.old[:5]}{c.old[8:10]}-{c.old[5:7]}"]
    hits = [cell for cell in hits if cell.new[:10] != cell.old[:10]]
    return Reading(hits, len(field.filled), SPARE_ONE, "has day and month exchanged")


def stable(field: FieldView) -> Reading | None:
    if field.name not in field.drift.stable:
        return None
    hits = [cell for cell in field.pairs if cell.old and cell.new != cell.old]
    limit = _DECLARED_STABLE.unless(field.drift.changed_rate)
    what = "is declared stable, but changed"
    return Reading(hits, len(field.pairs), limit, what, f"take {field.name} out of drift.stable")


def rewritten(field: FieldView) -> Reading | None:
    """Text that describes a row was replaced, not edited."""
    if field.drift.changed_rate is not None:
        return None
    hits = [cell for cell in field.changed if _is_replaced(field, cell)]
    if field.uniform and not (field.unchanging or field.coded):
        hits = [cell for cell in hits if is_other_kind(cell) or _is_renamed(field, cell)]
    elif len(field.old_counts) > 1 and _is_one_renaming(field, hits):
        hits = [cell for cell in hits if _has_collapsed(field, cell)]
    limit = RARE_OR_FEW if field.unchanging else UNUSUAL_OR_FEW
    what = "was replaced by unrelated text"
    reading = Reading(hits, len(field.filled), limit, what, declare(field.name, "volatile"))
    return reading.or_strict(lambda cell: _has_collapsed(field, cell))


def _has_collapsed(field: FieldView, cell: Cell) -> bool:
    """A few words stand for a long text. A name may do so, until it is known to stand still."""
    shorter = len(cell.new) < len(cell.old) and is_other_kind(cell)
    return shorter and (field.unchanging or len(cell.old) > _PARAGRAPH)


def _is_one_renaming(field: FieldView, hits: Sequence[Cell]) -> bool:
    """One brand or category has a new name in all of its rows."""
    return len({(cell.old, cell.new) for cell in hits}) == 1 and hits[0].old not in field.new_counts


def _is_replaced(field: FieldView, cell: Cell) -> bool:
    if field.coded:
        return True
    if len(field.filled) <= FEW_ROWS and _is_amended(cell):
        return False
    return not _only_counts_on(field, cell) and not signs.resembles(cell.old, cell.new)


def _is_amended(cell: Cell) -> bool:
    short, long = sorted((cell.old, cell.new), key=len)
    return short in long and len(long) - len(short) <= _ADDITION


def _is_renamed(field: FieldView, cell: Cell) -> bool:
    return is_name(field.column) and len(f"{cell.old} {cell.new}".split()) >= _TWO_NAMES


def _only_counts_on(field: FieldView, cell: Cell) -> bool:
    """Only a counter inside the text moved, or the query of an address."""
    if field.column.type in ("url", "media"):
        return cell.old.partition("?")[0] == cell.new.partition("?")[0]
    if is_name(field.column) and not field.uniform:
        return False
    return signs.without_digits(cell.old) == signs.without_digits(cell.new)


def changed_rate(field: FieldView) -> Reading | None:
    """Many texts were edited at once, or more values changed than the spec allows."""
    declared, still = field.drift.changed_rate, field.unchanging
    fixed = still and field.history.quiet == field.history.runs and field.role is not Role.PRICE
    if field.uniform or field.name in field.drift.stable:
        return None
    if field.role is not Role.TEXT and (declared is None or not fixed or field.moving):
        return None
    hits = [cell for cell in field.changed if still or not _only_counts_on(field, cell)]
    advice = declare(field.name, "volatile")
    return Reading(hits, len(field.filled), _EDITED.unless(declared), "changed", advice)

"""Checks that a value still belongs to its field and to its key."""

from collections import Counter
from collections.abc import Sequence
from math import gcd

from pipeline.model.row import Row, Value
from pipeline.model.spec import Column
from pipeline.quality import signs
from pipeline.quality.checks.text import is_other_kind
from pipeline.quality.reading import DAMNING, SUSPECT, UNUSUAL, Limit, Reading, declare
from pipeline.quality.roles import Role, is_moving, is_name, is_place
from pipeline.quality.views import Cell, FieldView, Move, text_of

_DECLARED_STABLE = Limit(0, exact=True)
_TELLING = 20  # characters
_SLIGHT = 0.05
_PARAGRAPH = 100
_ADDITION = 40  # characters that an edit may add to a text of any length
_PROOF = 60  # unchanged values that it takes to trust a count or a state to stand still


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
        limit = UNUSUAL if loose else DAMNING
        return Reading(mutual, len(field.held), limit, f"changed places with {other.name}")
    if loose and (len(hits) < 0.8 * len(field.changed) or len(hits) < 5):
        hits = list(filter(_is_foreign, hits))
    elif field.role is not Role.TEXT:
        # In a sale the price moves into the old price and back. It is never in both at once,
        # unless the site shows both all the time.
        hits = [cell for cell in hits if theirs(cell.row) == ours(cell.row)]
    if sum(ours(c.old_row) == theirs(c.old_row) for c in field.held) > 0.05 * len(field.held):
        return None
    limit = SUSPECT if field.role is Role.TEXT else UNUSUAL
    reading = Reading(hits, len(field.held), limit, f"took the value of {other.name}")
    return reading.or_damning(_is_foreign)


def _is_foreign(cell: Cell) -> bool:
    """Too long to be another field's value by chance, and no edit of this field's own."""
    return len(cell.new) >= _TELLING and not signs.resembles(cell.old, cell.new)


def _plain(value: Value) -> Value:
    """A form in which `4.50`, `4.5` and `$4.50` are equal."""
    number = signs.number_in(value)
    return text_of(value) if number is None else number


def wrong_key(field: FieldView) -> Reading | None:
    """The values that some keys lost are the values that other keys gained."""
    limit = Limit(0.01, lenient=True)
    if field.role is Role.TEXT:
        hits, limit = _exchanged(field.changed, 0.5), Limit(0.005, spare=1)
    elif field.role is Role.STATE:
        hits = _dealt_anew(field)
    elif field.role is Role.MOMENT:
        # Dates that all advance land on each other too, but not every one of them.
        hits = _exchanged(field.changed, 1)
    else:
        hits = _exchanged_numbers(field)
    what = "holds the value that another key had"
    reading = Reading(hits, len(field.held), limit, what, declare(field.name, "volatile"))
    odd = _odd_landings(field) if hits and field.role is Role.PRICE else set()
    own_words = field.role is Role.TEXT and field.words.describes
    return reading.or_damning(lambda c: (c.old, c.new) in odd or (own_words and _is_foreign(c)))


def _odd_landings(field: FieldView) -> set[tuple[str, str]]:
    """Changes from and to that no pricing explains, if the new price was another key's."""
    back = {(m.cell.new, m.cell.old) for m in field.moves if _is_odd(m.old) or _is_odd(m.new)}
    if not field.moves or not _are_scattered(field.moves):
        return back
    return back | {(m.cell.old, m.cell.new) for m in field.moves if _is_odd(m.new) and _is_far(m)}


def _is_far(move: Move) -> bool:
    return not 0.85 < move.ratio < 1.18


def _dealt_anew(field: FieldView) -> list[Cell]:
    cells = [cell for cell in field.changed if cell.new in field.old_counts]
    if is_place(field.column) or 2 * len(cells) <= len(field.changed):
        return []
    return cells if field.words.is_dealt_anew([(c.old, c.new) for c in cells]) else []


def _is_odd(amount: float) -> bool:
    """Not a price that shops like, such as 20.00, 19.95 or 19.99."""
    return round(100 * amount) % 10 not in (0, 5, 9)


def _exchanged_numbers(field: FieldView) -> list[Cell]:
    if len(field.moves) < 2 or (field.role is not Role.PRICE and is_moving(field.column)):
        return []
    far = [move.cell for move in field.moves if _is_far(move)]
    if _are_scattered(field.moves):
        return _exchanged(field.changed, 0.5) or _exchanged(far, 0.5)
    # Ranks, and prices on a tight grid, land on each other whenever they take a small step.
    if field.role is Role.COUNT or not far or len({m.new - m.old for m in field.moves}) == 1:
        return []
    return _exchanged(field.changed, 0.9) or _exchanged(far, 0.8)


def _exchanged(cells: Sequence[Cell], share: float) -> list[Cell]:
    lost = Counter(cell.old for cell in cells)
    passed_on = lost & Counter(cell.new for cell in cells)
    # Among few distinct values, changes land on each other by chance.
    if passed_on.total() < share * len(cells) or len(lost) < 0.6 * len(cells):
        return []
    return [cell for cell in cells if cell.new in passed_on]


def _are_scattered(moves: Sequence[Move]) -> bool:
    """The numbers take under a tenth of the places on their grid, so they rarely coincide."""
    points = sorted({round(100 * number) for move in moves for number in (move.old, move.new)})
    odd = len(points) == 2 and _is_odd(points[0] / 100)  # two points show no grid
    grid = 1 if odd else gcd(*(point - points[0] for point in points))
    return points[-1] - points[0] > 10 * grid * len(points)


def day_for_month(field: FieldView) -> Reading | None:
    """Dates are read in the other order, which leaves most of them valid."""
    if field.column.type not in ("date", "datetime") or field.uniform:
        return None
    hits = [c for c in field.changed if c.new[:10] == f"{c.old[:5]}{c.old[8:10]}-{c.old[5:7]}"]
    hits = [cell for cell in hits if cell.new[:10] != cell.old[:10]]
    return Reading(hits, len(field.held), Limit(0.005, spare=1), "has day and month exchanged")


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
    if field.uniform and not (field.settled or field.coded):
        hits = [cell for cell in hits if is_other_kind(cell) or _is_renamed(field, cell)]
    elif len(field.old_counts) > 1 and _is_one_renaming(field, hits):
        hits = [cell for cell in hits if _has_collapsed(field, cell)]
    limit = Limit(0.01 if field.settled else 0.03, lenient=True)
    what = "was replaced by unrelated text"
    reading = Reading(hits, len(field.held), limit, what, declare(field.name, "volatile"))
    return reading.or_damning(lambda cell: _has_collapsed(field, cell))


def _has_collapsed(field: FieldView, cell: Cell) -> bool:
    """A few words stand for a long text. A name may do so, until it is known to stand still."""
    shorter = len(cell.new) < len(cell.old) and is_other_kind(cell)
    return shorter and (field.settled or len(cell.old) > _PARAGRAPH)


def _is_one_renaming(field: FieldView, hits: Sequence[Cell]) -> bool:
    """One brand or category has a new name in all of its rows."""
    return len({(cell.old, cell.new) for cell in hits}) == 1 and hits[0].old not in field.new_counts


def _is_replaced(field: FieldView, cell: Cell) -> bool:
    if field.coded:
        return True
    if len(field.held) <= 2 and _is_amended(cell):
        return False
    return not _ticks(field, cell) and not signs.resembles(cell.old, cell.new)


def _is_amended(cell: Cell) -> bool:
    short, long = sorted((cell.old, cell.new), key=len)
    return short in long and len(long) - len(short) <= _ADDITION


def _is_renamed(field: FieldView, cell: Cell) -> bool:
    return is_name(field.column) and len(f"{cell.old} {cell.new}".split()) > 3


def _ticks(field: FieldView, cell: Cell) -> bool:
    """Only a counter inside the text moved, or the query of an address."""
    if field.column.type in ("url", "media"):
        return cell.old.partition("?")[0] == cell.new.partition("?")[0]
    if is_name(field.column) and not field.uniform:
        return False
    return signs.without_digits(cell.old) == signs.without_digits(cell.new)


def changed_rate(field: FieldView) -> Reading | None:
    """A field that describes its row, or that history shows to stand still, changed widely."""
    if field.uniform or field.name in field.drift.stable:
        return None
    if field.role is Role.TEXT:
        hits = [c for c in field.changed if field.settled or not _ticks(field, c)]
        limit = Limit(0.08) if field.settled else Limit(0.2)
    elif _never_moved(field) and not _may_wake(field):
        # A rate that rested over the holidays, or a yearly figure, moves on by a little.
        slight = {id(move.cell) for move in field.moves if abs(move.step) < _SLIGHT}
        hits = [cell for cell in field.changed if id(cell) not in slight]
        limit = Limit(0.15)
    else:
        return None
    if len(hits) <= 2 and field.drift.changed_rate is None:
        return None
    limit = limit.unless(field.drift.changed_rate)
    return Reading(hits, len(field.held), limit, "changed", declare(field.name, "volatile"))


def _never_moved(field: FieldView) -> bool:
    past = field.habits
    return field.settled and past.quiet == past.runs and past.runs * len(field.held) >= _PROOF


def _may_wake(field: FieldView) -> bool:
    """Prices and stock stand still for weeks and then move all at once."""
    if field.role is Role.PRICE or field.column.type == "boolean":
        return True
    if field.name in field.drift.numeric or is_moving(field.column) or field.promotional:
        return True
    narrow = field.role is Role.STATE and (field.words.is_narrow or field.words.is_one_label)
    if narrow and 2 * len(field.changed) <= len(field.held):
        return True
    runs_out = field.role is Role.COUNT and "0" in field.old_counts  # no year or size is zero
    return runs_out or any(map(signs.tells_stock, field.old_counts))

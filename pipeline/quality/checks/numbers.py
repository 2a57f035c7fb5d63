"""Checks on how far numbers moved, each key against itself."""

from collections import Counter
from collections.abc import Sequence
from statistics import median

from pipeline.quality.reading import DAMNING, Limit, Reading, declare, figure, percent
from pipeline.quality.roles import Role, is_moving
from pipeline.quality.statistics import quantile
from pipeline.quality.views import FieldView, Move

SHIFT = 0.5
JUMP = 3.5
DROP = 0.35  # 60% off is a sale; what is left of 70% off looks just like a saving
LONE_JUMP = 9.95
COUNT_JUMP = 200
LISTED_COUNT = 2.5
STEEP = 1.6
RISE = 1.105
_WIDE_RISE = 1.16
_GENERAL_RISE = 1.21
_DECIMAL_SLIPS = (100, 1000, 10_000, 100_000, 1_000_000)
# Imperial lengths, weights, areas and volumes to metric; tens, dozens, minutes and kibibytes.
_TO_METRIC = (2.54, 25.4, 3.2808, 1.6093, 2.2046, 453.59, 28.35, 10.764, 2.59, 3.7854, 29.574)
_UNITS = (*_TO_METRIC, 10, 12, 60, 1024)
_PAGE_ROWS = 4
_FEW = Limit(0.04, lenient=True)
_MAJORITY = Limit(0.5, exact=True)


def unit(field: FieldView) -> Reading | None:
    """Numbers were multiplied by a power of ten, or by the factor between two units."""
    slips = [move for move in field.moves if _is_scaled(move, _DECIMAL_SLIPS, 0.002)]
    # A count, or a round price, can land on a hundred times itself by itself.
    telling = field.role is not Role.COUNT and any(move.old % 1 or move.new % 1 for move in slips)
    limit = DAMNING if telling else Limit(0.01, lenient=True)
    if not slips and field.role is not Role.PRICE and not is_moving(field.column):
        slips = [move for move in field.moves if _is_scaled(move, _UNITS, 0.01)]
        if 2 * len(slips) < len(field.moves) or (field.role is Role.COUNT and len(slips) < 3):
            return None
    if not slips:
        return None
    ratio = median(move.ratio for move in slips)
    how = f"multiplied by {figure(ratio)}" if ratio > 1 else f"divided by {figure(1 / ratio)}"
    return _moved(field, slips, limit, f"was {how}, as by another unit or decimal mark,")


def _is_scaled(move: Move, factors: Sequence[float], tolerance: float) -> bool:
    if move.new <= 0:
        return False
    ratio = max(move.ratio, 1 / move.ratio)
    return any(abs(ratio / factor - 1) <= tolerance for factor in factors)


def numeric_shift(field: FieldView) -> Reading | None:
    """Most of the distribution moved one way."""
    listed = field.name in field.drift.numeric
    if field.role is Role.COUNT and len(field.held) < (3 if listed else 10):
        return None
    low, high = _bounds(field)
    if 2 * len(field.pairs) < len(field.cells) or (field.restless and not field.uniform):
        return _unpaired_shift(field, low, high)
    rose = [move for move in field.moves if move.ratio > high and not _ends_sale(field, move)]
    fell = [move for move in field.moves if move.ratio < low]
    moves = max(rose, fell, key=len)
    if not moves or (moves is rose and _are_restored(field, moves)):
        return None
    if field.drift.numeric_shift is None and _is_ordinary(field, moves):
        return None
    what = f"rose by over {high - 1:.0%}" if moves is rose else f"fell by over {1 - low:.0%}"
    return _moved(field, moves, _MAJORITY, what, "raise drift.numeric_shift")


def _bounds(field: FieldView) -> tuple[float, float]:
    declared = field.drift.numeric_shift
    shift = SHIFT if declared is None else declared
    # A point of slack lets half price through, rounded down to the next 0.99.
    low, high = 0.99 - shift, 1 + shift
    if field.role is Role.COUNT and field.name not in field.drift.numeric:
        return min(low, 1 / JUMP), max(high, JUMP)
    if field.role is Role.COUNT and declared is None:
        return 1 / LISTED_COUNT, LISTED_COUNT
    # One or two prices may come back from half price.
    return low, 1 / low if declared is None and len(field.held) <= 2 else high


def _is_ordinary(field: FieldView, moves: Sequence[Move]) -> bool:
    """Too few to be a distribution, a sale, or a surcharge that is large beside small prices."""
    if moves[0].ratio < 1 and _are_a_sale(field, moves):
        return True
    listed = field.name in field.drift.numeric
    if len(moves) <= 2:
        one_way = len({move.ratio > 1 for move in field.moves}) == 1 and len(field.moves) > 2
        return not one_way and not (listed and len(moves) == len(field.held))
    return not listed and moves[0].ratio > 1 and _are_a_surcharge(moves) and len(field.held) <= 5


def _are_a_surcharge(moves: Sequence[Move]) -> bool:
    return len({round(move.new - move.old, 2) for move in moves}) == 1


def _are_a_sale(field: FieldView, falls: Sequence[Move]) -> bool:
    """Up to 60% off, on a part of the catalogue."""
    if field.role is not Role.PRICE or len(falls) > 0.8 * len(field.held):
        return False
    return all(move.ratio > DROP for move in falls)


def _are_restored(field: FieldView, rises: Sequence[Move]) -> bool:
    """The rises do little more than make up for cuts that the gate saw."""
    return sum(move.step for move in rises) <= 1.5 * field.habits.marked_down * len(field.held)


def _unpaired_shift(field: FieldView, low: float, high: float) -> Reading | None:
    """With few keys in common, it takes middle halves that do not even touch."""
    old = sorted(n for row in field.table.pairing.old if (n := field.number(row)) is not None)
    new = sorted(n for cell in field.cells if (n := field.number(cell.row)) is not None)
    if min(len(old), len(new)) < 5 or not field.table.candidate.complete:
        return None
    before, after = median(old), median(new)
    apart = quantile(new, 0.25) > quantile(old, 0.75) or quantile(new, 0.75) < quantile(old, 0.25)
    if before <= 0 or low <= after / before <= high or not apart:
        return None
    lower, upper = quantile(old, 0.25), quantile(old, 0.75)
    hits = [c for c in field.cells if not lower <= (field.number(c.row) or 0) <= upper]
    if len(old) < 20 and 1 / JUMP**2 < after / before < JUMP**2:
        return None
    return Reading(
        hits,
        len(field.cells),
        _MAJORITY,
        "left its usual range",
        "raise drift.numeric_shift",
        before=f"median {figure(before)}",
        after=f"median {figure(after)}",
        detail=f": the median went from {figure(before)} to {figure(after)}",
    )


def jump(field: FieldView) -> Reading | None:
    """Numbers moved further than a sale takes them, as when a rating lands in the price."""
    if field.promotional and field.old_fill < 1:
        return None
    shift = field.drift.numeric_shift or 0
    lone = len(field.held) <= 2 and not field.seasoned
    low, high = min(DROP, 0.99 - shift), max(LONE_JUMP if lone else JUMP, 1 + shift)
    moves = field.moves
    if field.role is Role.COUNT:
        low, high = 1 / COUNT_JUMP, COUNT_JUMP
        moves = [move for move in moves if move.new >= 1 and move.old >= 1]
    moves = [move for move in moves if not low <= move.ratio <= high]
    limit = Limit(0.02 if field.role is Role.PRICE else 0.03, lenient=True)
    what = f"jumped to under {percent(low)} or over {figure(high)} times what it was"
    reading = _moved(field, moves, limit, what)
    if reading is None or field.role is not Role.PRICE:
        return reading
    # A clearance takes a few percent of a large table this low, but not a tenth of a small one.
    unheard_of = field.is_unheard_of(len(moves))
    return reading.or_damning(lambda cell: unheard_of or field.number(cell.row) == 0)


def rating(field: FieldView) -> Reading | None:
    """Among cheap goods a rating is no jump, but it is still 1 to 5 with one decimal."""
    near = [move for move in field.moves if 1 <= move.new <= 5 and not 0.9 < move.ratio < 1.1]
    moves = [move for move in near if round(move.new, 1) == move.new]
    # A sale has a few ratios, and some shops round all their prices to ten cents.
    ratios = {round(move.ratio, 2) for move in moves}
    rounded = sum(round(move.old, 1) == move.old for move in moves)
    if len(ratios) < max(3, min(len(moves) / 2, 8)) or rounded == len(moves):
        return None
    if len(moves) < 0.8 * len(near):
        return None
    return _moved(field, moves, _FEW, "looks like a rating out of 5")


def price_rise(field: FieldView) -> Reading | None:
    """Prices rose where no sale had cut them: the struck-out price, or another product's."""
    rises = [m for m in field.moves if m.ratio > RISE and not _ends_sale(field, m)]
    if field.drift.numeric_shift is not None or len(rises) <= 2 or _are_restored(field, rises):
        return None
    if _are_a_surcharge(rises):
        return None
    of = len(field.held)
    steep = [move for move in rises if move.ratio > STEEP and not _undoes_discount(move)]
    if len(steep) > _FEW.rows(of):
        return _moved(field, steep, _FEW, f"rose by over {STEEP - 1:.0%}")
    # Where prices wander, or one offer follows another, as many fall as rise.
    falls = sum(move.ratio < 1 / RISE for move in field.moves)
    undone = [move for move in rises if _undoes_discount(move)]
    if reading := _undone_unseen(field, undone, len(rises), falls):
        return reading
    general = all(move.ratio <= _GENERAL_RISE for move in rises)
    wide = [m for m in rises if (m.ratio > _WIDE_RISE and not general) or _undoes_discount(m)]
    if len(undone) < len(rises) and of < 5 and not field.seasoned:
        return None
    return _moved(field, wide[falls:], Limit(0.4), "rose by over a tenth, with no sale ending,")


def _undone_unseen(
    field: FieldView, undone: Sequence[Move], rises: int, falls: int
) -> Reading | None:
    """A sale that began before the first run may end, but not long after, nor page by page."""
    if not field.seasoned:
        undone = _on_whole_pages(field, undone)
    if 2 * len(undone) > rises:
        # So many round discounts are no accident of wandering prices: only new offers match them.
        falls = sum(move.ratio < 1 / RISE and _is_discount(move) for move in field.moves)
    if len(undone[falls:]) <= _FEW.rows(len(field.held)):
        return None
    what = "rose as if a discount had ended, though none had begun,"
    return _moved(field, undone[falls:], _FEW, what)


def _on_whole_pages(field: FieldView, moves: Sequence[Move]) -> list[Move]:
    """The moves, if they fill some pages and leave the others alone."""
    rows = Counter(cell.row.url for cell in field.held)
    hit = Counter(move.cell.row.url for move in moves)
    pages = {url for url in hit if hit[url] >= max(_PAGE_ROWS, 0.6 * rows[url])}
    found = [move for move in moves if move.cell.row.url in pages]
    return found if len(found) >= 0.9 * len(moves) and len(hit) < len(rows) else []


def _ends_sale(field: FieldView, move: Move) -> bool:
    """The row showed this as its old price, and now shows no old price."""
    old = move.cell.old_row.data if move.cell.old_row else {}
    new = move.cell.row.data
    return any(value == new[field.name] and new.get(name) is None for name, value in old.items())


def _undoes_discount(move: Move) -> bool:
    """The old price was the new one less a round 10%, 15%, 20% and so on, to the cent."""
    return _is_round_share(move.old, move.new)


def _is_discount(move: Move) -> bool:
    return _is_round_share(move.new, move.old)


def _is_round_share(part: float, whole: float) -> bool:
    return abs(whole * round(20 * part / whole) / 20 - part) <= 0.011


def _moved(
    field: FieldView, moves: Sequence[Move], limit: Limit, what: str, advice: str = ""
) -> Reading | None:
    if not moves:
        return None
    before = figure(median(move.old for move in moves))
    after = figure(median(move.new for move in moves))
    return Reading(
        [move.cell for move in moves],
        len(field.held),
        limit,
        what,
        advice or declare(field.name, "volatile"),
        before=f"median {before}",
        after=f"median {after}",
        detail=f", whose median went from {before} to {after}",
    )

"""Checks on how far numbers moved, each key against itself."""

from collections import Counter
from collections.abc import Sequence
from statistics import median, quantiles

from pipeline.quality.limits import HALF, RARE_OR_FEW, STRICT, UNUSUAL_OR_FEW, WIDE, Limit
from pipeline.quality.reading import Reading, declare, figure, percent
from pipeline.quality.roles import Role, is_moving
from pipeline.quality.thresholds import (
    FEW_ROWS,
    MAJORITY,
    MANY_ROWS,
    MOST,
    NEARLY_ALL,
    SOME_ROWS,
)
from pipeline.quality.views import FieldView, Move

SHIFT = 0.5  # by which most of a field's numbers may move: a half-price sale passes
_ROUNDED = 0.99  # of the old price: slack for a half price that is rounded down to the next 0.99
# Factors by which one number may move.
DROP = 0.35  # 60% off is a sale; what is left of 70% off looks just like a saving
JUMP = 3.5  # a little more than the way back from that
LONE_JUMP = 9.95  # a slipped digit: all that is sure in a count, or in a row or two
COUNT_JUMP = 200  # stock goes from 1 to 100 at a delivery
LISTED_COUNT = 2.5  # for a count under `drift.numeric`, which may still double
STEEP = 1.6  # beyond the end of any common discount
RISE = 1.105  # just short of what undoes 10% off
_WIDE_RISE = 1.16  # beyond a day's wandering
_GENERAL_RISE = 1.21  # a new price list, or a tax, may raise all prices so far
_RESTORED = 1.5  # times the cuts that were seen, as some began before the first run
_DISCOUNT_STEP, _CENT = 0.05, 0.011  # discounts are round, to within a cent
_EXACT, _CONVERTED = 0.002, 0.01  # how closely a ratio meets a power of ten, or a unit's factor
_DECIMAL_SLIPS = (100, 1000, 10_000, 100_000, 1_000_000)
# Imperial lengths, weights, areas and volumes to metric; tens, dozens, minutes and kibibytes.
_TO_METRIC = (2.54, 25.4, 3.2808, 1.6093, 2.2046, 453.59, 28.35, 10.764, 2.59, 3.7854, 29.574)
_UNITS = (*_TO_METRIC, 10, 12, 60, 1024)
_STARS = 5  # the usual top of a rating
_PAGE_ROWS = 4  # fewer say nothing of their page
_FEW = Limit(0.04, lenient=True)  # offers that began before the first run, and end
_PRICE_JUMPS = Limit(0.02, lenient=True)  # a clearance takes a few prices very low


def unit(field: FieldView) -> Reading | None:
    """Numbers were multiplied by a power of ten, or by the factor between two units."""
    slips = [move for move in field.moves if _is_scaled(move, _DECIMAL_SLIPS, _EXACT)]
    # A count, or a round price, can land on a hundred times itself by itself.
    telling = field.role is not Role.COUNT and any(move.old % 1 or move.new % 1 for move in slips)
    limit = STRICT if telling else RARE_OR_FEW
    if not slips and field.role is not Role.PRICE and not is_moving(field.column):
        slips = [move for move in field.moves if _is_scaled(move, _UNITS, _CONVERTED)]
        by_chance = field.role is Role.COUNT and len(slips) <= FEW_ROWS
        if by_chance or 2 * len(slips) < len(field.moves):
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
    if field.role is Role.COUNT and len(field.filled) < (FEW_ROWS + 1 if listed else MANY_ROWS):
        return None
    low, high = _bounds(field)
    if 2 * len(field.pairs) < len(field.cells) or (field.erratic and not field.uniform):
        return _unpaired_shift(field, low, high)
    rose = [move for move in field.moves if move.ratio > high and not _ends_sale(field, move)]
    fell = [move for move in field.moves if move.ratio < low]
    moves = max(rose, fell, key=len)
    if not moves or (moves is rose and _are_restored(field, moves)):
        return None
    if field.drift.numeric_shift is None and _is_ordinary(field, moves):
        return None
    what = f"rose by over {high - 1:.0%}" if moves is rose else f"fell by over {1 - low:.0%}"
    return _moved(field, moves, HALF, what, "raise drift.numeric_shift")


def _bounds(field: FieldView) -> tuple[float, float]:
    declared = field.drift.numeric_shift
    shift = SHIFT if declared is None else declared
    low, high = _ROUNDED - shift, 1 + shift
    if field.role is Role.COUNT and field.name not in field.drift.numeric:
        # Votes and acres grow by any factor while they are small, and on the days of a hold.
        small = median(field.number(row) or 0 for row in field.table.pairing.old) < LONE_JUMP
        return min(low, 1 / LONE_JUMP), max(high, COUNT_JUMP if small else LONE_JUMP)
    if field.role is Role.COUNT and declared is None:
        return 1 / LISTED_COUNT, LISTED_COUNT
    # One or two prices may come back from half price.
    return low, 1 / low if declared is None and len(field.filled) <= FEW_ROWS else high


def _is_ordinary(field: FieldView, moves: Sequence[Move]) -> bool:
    """Too few to be a distribution, a sale, or a surcharge that is large beside small prices."""
    if moves[0].ratio < 1 and _are_a_sale(field, moves):
        return True
    listed = field.name in field.drift.numeric
    if len(moves) <= FEW_ROWS:
        one_way = len({move.ratio > 1 for move in field.moves}) == 1 and len(field.moves) > FEW_ROWS
        return not one_way and not (listed and len(moves) == len(field.filled))
    surcharge = moves[0].ratio > 1 and _are_a_surcharge(moves)
    return surcharge and not listed and len(field.filled) <= SOME_ROWS


def _are_a_surcharge(moves: Sequence[Move]) -> bool:
    return len({round(move.new - move.old, 2) for move in moves}) == 1


def _are_a_sale(field: FieldView, falls: Sequence[Move]) -> bool:
    """Up to 60% off, on a part of the catalogue."""
    if field.role is not Role.PRICE or len(falls) > MOST * len(field.filled):
        return False
    return all(move.ratio > DROP for move in falls)


def _are_restored(field: FieldView, rises: Sequence[Move]) -> bool:
    """The rises do little more than make up for cuts that the gate saw."""
    cuts = field.history.marked_down * len(field.filled)
    return sum(move.step for move in rises) <= _RESTORED * cuts


def _unpaired_shift(field: FieldView, low: float, high: float) -> Reading | None:
    """With few keys in common, it takes middle halves that do not even touch."""
    old = sorted(n for row in field.table.pairing.old if (n := field.number(row)) is not None)
    new = sorted(n for cell in field.cells if (n := field.number(cell.row)) is not None)
    if min(len(old), len(new)) < SOME_ROWS or not field.table.candidate.complete:
        return None
    lower, before, upper = quantiles(old, method="inclusive")
    new_lower, after, new_upper = quantiles(new, method="inclusive")
    apart = new_lower > upper or new_upper < lower
    if before <= 0 or low <= after / before <= high or not apart:
        return None
    hits = [c for c in field.cells if not lower <= (field.number(c.row) or 0) <= upper]
    if len(old) < 2 * MANY_ROWS and 1 / JUMP**2 < after / before < JUMP**2:
        return None
    what, advice = "left its usual range", "raise drift.numeric_shift"
    reading = Reading(hits, len(field.cells), HALF, what, advice)
    return reading.between(figure(before), figure(after), "median {}", ": the median went")


def jump(field: FieldView) -> Reading | None:
    """Numbers moved further than a sale takes them, as when a rating lands in the price."""
    if field.promotional and field.old_fill < 1:
        return None
    shift = field.drift.numeric_shift or 0
    lone = len(field.filled) <= FEW_ROWS and not field.has_history
    low, high = min(DROP, _ROUNDED - shift), max(LONE_JUMP if lone else JUMP, 1 + shift)
    moves = field.moves
    if field.role is Role.COUNT:
        low, high = 1 / COUNT_JUMP, COUNT_JUMP
        moves = [move for move in moves if move.new >= 1 and move.old >= 1]
    moves = [move for move in moves if not low <= move.ratio <= high]
    limit = _PRICE_JUMPS if field.role is Role.PRICE else UNUSUAL_OR_FEW
    what = f"jumped to under {percent(low)} or over {figure(high)} times what it was"
    reading = _moved(field, moves, limit, what)
    if reading is None or field.role is not Role.PRICE:
        return reading
    # A clearance takes a few percent of a large table this low, but not a tenth of a small one.
    noticeable = field.is_noticeable(len(moves))
    return reading.or_strict(lambda cell: noticeable or field.number(cell.row) == 0)


def rating(field: FieldView) -> Reading | None:
    """Among cheap goods a rating is no jump, but it is still 1 to 5 with one decimal."""
    near = [m for m in field.moves if 1 <= m.new <= _STARS and not 1 / RISE < m.ratio < RISE]
    moves = [move for move in near if round(move.new, 1) == move.new]
    # A sale has a few ratios, and some shops round all their prices to ten cents.
    ratios = len({round(move.ratio, 2) for move in moves})
    scattered = ratios > FEW_ROWS and (2 * ratios >= len(moves) or ratios >= MANY_ROWS)
    rounded = all(round(move.old, 1) == move.old for move in moves)
    if rounded or not scattered or len(moves) < MOST * len(near):
        return None
    return _moved(field, moves, _FEW, f"looks like a rating out of {_STARS}")


def price_rise(field: FieldView) -> Reading | None:
    """Prices rose where no sale had cut them: the struck-out price, or another product's."""
    rises = [m for m in field.moves if m.ratio > RISE and not _ends_sale(field, m)]
    if field.drift.numeric_shift is not None or len(rises) <= FEW_ROWS:
        return None
    if _are_restored(field, rises) or _are_a_surcharge(rises):
        return None
    of, undone = len(field.filled), _undo_discounts(rises)
    exact = set(map(id, undone))
    steep = [move for move in rises if move.ratio > STEEP and id(move) not in exact]
    if len(steep) > _FEW.rows(of):
        return _moved(field, steep, _FEW, f"rose by over {STEEP - 1:.0%}")
    # Where prices wander, or one offer follows another, as many fall as rise.
    falls = sum(move.ratio < 1 / RISE for move in field.moves)
    if reading := _undone_unseen(field, undone, len(rises), falls):
        return reading
    general = all(move.ratio <= _GENERAL_RISE for move in rises)
    wide = [m for m in rises if (m.ratio > _WIDE_RISE and not general) or id(m) in exact]
    if len(undone) < len(rises) and of < SOME_ROWS and not field.has_history:
        return None
    return _moved(field, wide[falls:], WIDE, "rose by over a tenth, with no sale ending,")


def _undone_unseen(
    field: FieldView, undone: Sequence[Move], rises: int, falls: int
) -> Reading | None:
    """A sale that began before the first run may end, but not long after, nor page by page."""
    if not field.has_history:
        undone = _on_whole_pages(field, undone)
    if 2 * len(undone) > rises:
        # So many round discounts are no accident of wandering prices: only new offers match them.
        falls = sum(m.ratio < 1 / RISE and _is_round_share(m.new, m.old) for m in field.moves)
    if len(undone[falls:]) <= _FEW.rows(len(field.filled)):
        return None
    what = "rose as if a discount had ended, though none had begun,"
    return _moved(field, undone[falls:], _FEW, what)


def _on_whole_pages(field: FieldView, moves: Sequence[Move]) -> list[Move]:
    """The moves, if they fill some pages and leave the others alone."""
    rows = Counter(cell.row.url for cell in field.filled)
    hit = Counter(move.cell.row.url for move in moves)
    pages = {url for url in hit if hit[url] >= max(_PAGE_ROWS, MAJORITY * rows[url])}
    found = [move for move in moves if move.cell.row.url in pages]
    return found if len(found) >= NEARLY_ALL * len(moves) and len(hit) < len(rows) else []


def _ends_sale(field: FieldView, move: Move) -> bool:
    """The row showed this as its old price, and now shows no old price."""
    old, new = move.cell.old_data or {}, move.cell.row.data
    return any(value == new[field.name] and new.get(name) is None for name, value in old.items())


def _undo_discounts(rises: Sequence[Move]) -> list[Move]:
    """The rises from a round 10%, 15%, 20% and so on off. Among small prices any rise is that."""
    undone = [move for move in rises if _is_round_share(move.old, move.new)]
    by_chance = sum(min(2 * _CENT / (_DISCOUNT_STEP * move.new), 1) for move in rises)
    return undone if len(undone) > 2 * by_chance else []


def _is_round_share(part: float, whole: float) -> bool:
    step = whole * _DISCOUNT_STEP
    return abs(step * round(part / step) - part) <= _CENT


def _moved(
    field: FieldView, moves: Sequence[Move], limit: Limit, what: str, advice: str = ""
) -> Reading | None:
    if not moves:
        return None
    before = figure(median(move.old for move in moves))
    after = figure(median(move.new for move in moves))
    hits, advice = [move.cell for move in moves], advice or declare(field.name, "volatile")
    reading = Reading(hits, len(field.filled), limit, what, advice)
    return reading.between(before, after, "median {}", ", whose median went")

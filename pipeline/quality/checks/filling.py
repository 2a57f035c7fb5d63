"""Checks on whether a field is filled, and with more than one thing."""

from collections import Counter

from pipeline.quality import signs
from pipeline.quality.limits import HALF, UNUSUAL, WIDE, Limit
from pipeline.quality.reading import Reading, declare, percent, quoted
from pipeline.quality.roles import Role, is_offer
from pipeline.quality.thresholds import FEW_ROWS, MANY_ROWS, MOST, NEARLY_ALL, SOME_ROWS
from pipeline.quality.views import Cell, FieldView, text_of
from pipeline.quality.vocabulary import LABEL

_SPARSE = 0.25  # a field filled in fewer rows is an extra that comes and goes
_IMPROBABLE = 1e-5  # for all rows to take one state by chance, over years of daily runs
# The emptier a field was, the more of its values may go.
_OFTEN_FILLED, _SELDOM_FILLED = Limit(0.1), Limit(0.3, spare=MANY_ROWS)
# The fewer values a field has, the more rows may take one of them.
_VARIED, _SHARED = Limit(0.015, spare=1), Limit(0.05)
_NUMBERS, _STATES = Limit(0.08, lenient=True), Limit(0.2)


def null_rate(field: FieldView) -> Reading | None:
    limit = _emptying_limit(field)
    if limit is None:
        return None
    hits = [cell for cell in field.pairs if cell.old and not cell.new]
    if len(hits) <= max(FEW_ROWS, WIDE.chance * len(field.pairs)):
        hits = [cell for cell in hits if not _is_explained(field, cell)]
    rows = len(hits) - sum(1 for cell in field.pairs if cell.new and not cell.old)
    of = sum(1 for cell in field.pairs if cell.old)
    if field.old_fill >= NEARLY_ALL:
        empty = [cell for cell in field.added if not cell.new]
        # New rows may be of a kind that lacks the field, so it takes most of them.
        if len(empty) > MOST * len(field.added):
            hits, rows = hits + empty, rows + len(empty)
        of += len(field.added)
    if of <= FEW_ROWS < len(field.cells):
        return None
    essential = field.role is Role.TEXT and field.old_fill == 1 and field.is_noticeable(rows)
    before = percent(1 - field.old_fill)
    after = percent(1 - field.new_counts.total() / len(field.cells))
    limit, advice = limit.unless(field.drift.null_rate), declare(field.name, "sparse")
    reading = Reading(hits, of, limit, "went empty", advice, rows=max(rows, 0))
    reading = reading.between(before, after, "{} empty", ", which took its null rate")
    return reading.or_strict(lambda cell: essential and bool(cell.old))


def _emptying_limit(field: FieldView) -> Limit | None:
    if field.name in field.drift.sparse or not field.cells:
        return None
    if field.old_fill >= NEARLY_ALL or field.drift.null_rate is not None:
        return Limit(UNUSUAL.chance, spare=1) if field.role is Role.TEXT else UNUSUAL
    if field.promotional:
        return None
    if field.old_fill > HALF.chance:
        return _OFTEN_FILLED
    if field.old_fill > _SPARSE and field.role not in (Role.PRICE, Role.STATE):
        return _SELDOM_FILLED if field.old_counts.total() > MANY_ROWS else None
    return None


def _is_explained(field: FieldView, cell: Cell) -> bool:
    """The row's detail page answered 404, or its price went as it sold out."""
    if field.on_detail_page and cell.row.detail is None:
        return True
    old = cell.old_data or {}
    return any(cell.row.data[name] != old.get(name) for name in sold_out_by(field, cell))


def sold_out_by(field: FieldView, cell: Cell) -> list[str]:
    """The fields that say that this row is sold out, if that can take this field's value away."""
    if field.role not in (Role.PRICE, Role.COUNT):
        return []
    data = cell.row.data
    return [name for name in data if data[name] is False or signs.is_sold_out(text_of(data[name]))]


def identical_rate(field: FieldView) -> Reading | None:
    """Rows that differed now agree."""
    if field.name in field.drift.constant or len(field.old_counts) < 2 or not field.new_counts:
        return None
    if field.drift.identical_rate is None and len(field.new_counts) == 1:
        return _turned_constant(field)
    if field.volatile:
        return None
    gains = Counter(cell.new for cell in field.changed if not _may_gather(field, cell))
    gains.subtract(cell.old for cell in field.changed)
    for text, rows in gains.most_common(1):
        hits = [cell for cell in field.changed if cell.new == text]
        by_chance = min(SOME_ROWS - 1, (1 - MOST) * len(field.changed))
        if field.role is Role.TEXT and len(hits) < by_chance:
            return None  # where so much text changed, a few agree by chance
        # One brand renamed, or one price tier moved, leaves as many values as there were.
        if len({cell.old for cell in hits}) > 1:
            limit = _agreeing_limit(field, text)
            return _identical(field, text, hits, len(field.filled), limit, rows)
    return None


def _may_gather(field: FieldView, cell: Cell) -> bool:
    """Many rows may take one state, or move on to one date. They do not go back to one date."""
    if field.role is Role.MOMENT:
        return field.column.type == "text" or cell.new > cell.old
    return _is_state(field, cell.new)


def _is_state(field: FieldView, text: str) -> bool:
    """One of the values that this field switches between, so that many rows may take it."""
    if field.role is not Role.STATE:
        return False
    known = field.words.has(text) or signs.tells_stock(text) or signs.is_switch(text)
    badge = is_offer(field.column) or (field.promotional and len(text) <= LABEL)
    return known or badge or field.column.type != "text" or field.column.many


def _agreeing_limit(field: FieldView, text: str) -> Limit:
    revisited = field.erratic and text in field.old_counts
    if field.role is Role.STATE and field.moving and not revisited:
        return _STATES
    if field.role is Role.COUNT or field.moving or revisited:
        return WIDE
    if field.role is not Role.TEXT:
        return _NUMBERS
    varied = 2 * len(field.old_counts) > field.old_counts.total()
    return _VARIED if varied else _SHARED


def _turned_constant(field: FieldView) -> Reading | None:
    [(text, rows)] = field.new_counts.items()
    was = field.old_counts
    hits = [cell for cell in field.cells if cell.new and cell.old != cell.new]
    if rows < 2 or (rows < len(field.cells) and field.old_fill < HALF.chance):
        return None
    if field.role is Role.MOMENT:
        sound = len(was) < SOME_ROWS or field.moving or field.volatile
    elif field.role is Role.COUNT or _is_state(field, text):
        chance = ((was[text] + 1) / (was.total() + 2)) ** rows
        usual = not field.changed and 2 * was[text] > was.total()  # new rows all start so
        sound = usual or chance > _IMPROBABLE or len(hits) <= FEW_ROWS
    else:
        replaced = {cell.old for cell in field.changed}
        sound = len(replaced) < 2 and len(hits) <= FEW_ROWS
    if sound or not (field.changed or field.table.candidate.complete):
        return None
    return _identical(field, text, hits, rows, HALF, rows)


def _identical(
    field: FieldView, text: str, hits: list[Cell], of: int, limit: Limit, rows: int
) -> Reading:
    before = percent(max(field.old_counts.values()) / field.old_counts.total())
    after = percent(max(field.new_counts.values()) / field.new_counts.total())
    limit, what = limit.unless(field.drift.identical_rate), f"took the same value, {quoted(text)},"
    reading = Reading(hits, of, limit, what, declare(field.name, "constant"), rows=rows)
    detail = ", which took its share of identical values"
    return reading.between(before, after, "{} identical", detail)

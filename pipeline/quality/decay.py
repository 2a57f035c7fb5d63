"""Decay too slow for any one run to show, measured against anchors that barely follow it."""

from collections.abc import Callable, Iterator, Mapping
from math import exp, log

from pipeline.model.quality import Finding
from pipeline.model.wording import count
from pipeline.quality.checks.filling import sold_out_by
from pipeline.quality.checks.table import MOSTLY, gone
from pipeline.quality.memory import Habits
from pipeline.quality.reading import Limit, Reading, examples, figure, percent
from pipeline.quality.roles import Role, is_moving
from pipeline.quality.views import Cell, FieldView, TableView

CREEP = Limit(0.06, spare=3)
TALLY = Limit(0.03, spare=3)
FORGIVEN = 0.004  # of the rows, taken off each tally in each run
FOLLOWS = 0.005  # of the gap, in each run: an anchor forgets over some 200 runs
LEVEL_FOLLOWS = 0.02
LEVEL_FACTOR = 2
SHRINK = 1.5  # times the row count's tolerance
_LEAST_ROWS = 5
_LEAST_RUNS = 4
_CHECK = "slow_decay"
_REMEDY = "If that is right, approve the run."


def _empty(field: FieldView) -> list[Cell] | None:
    if field.name in field.drift.sparse or field.promotional:
        return None
    hits = [cell for cell in field.cells if not cell.new and not sold_out_by(field, cell)]
    was = field.habits.anchors.get("empty", len(hits) / len(field.cells))
    return hits if was < 0.25 and field.drift.null_rate is None else None


def _identical(field: FieldView) -> list[Cell] | None:
    if field.role not in (Role.TEXT, Role.PRICE) or field.name in field.drift.constant:
        return None
    if field.drift.identical_rate is not None or field.volatile or not field.new_counts:
        return None
    text, rows = field.new_counts.most_common(1)[0]
    was = field.habits.anchors.get("identical", (rows - 1) / len(field.cells))
    return [cell for cell in field.cells if cell.new == text][1:] if was < 0.1 else None


# Each gives the rows that are in a bad state today, or None where that says nothing.
GAUGES: dict[str, Callable[[FieldView], list[Cell] | None]] = {
    "empty": _empty,
    "identical": _identical,
}


def gauge(field: FieldView) -> dict[str, list[Cell]]:
    """A part of a site may differ from the whole, so an incomplete run is not gauged."""
    if not field.table.candidate.complete or len(field.cells) < _LEAST_ROWS:
        return {}
    found = {name: read(field) for name, read in GAUGES.items()}
    return {name: hits for name, hits in found.items() if hits is not None}


def follow(anchor: float | None, now: float) -> float:
    """An anchor goes along with a change for the better sooner than with one for the worse."""
    if anchor is None:
        return round(now, 4)
    return round(anchor + (now - anchor) * (FOLLOWS if now > anchor else 0.1), 4)


def of_table(table: TableView) -> list[Finding]:
    anchors, stats, known = table.habits.anchors, table.candidate.stats, table.baseline
    if not anchors or not table.candidate.complete or (known and known.edited):
        return []
    found = [_shrunk(table, anchors["rows"])]
    if table.drift.invalid_rate is None and stats.invalid:
        hits = [Cell("", "", old, row) for old, row in table.pairing.invalid]
        sampled = round(stats.judged * len(hits) / stats.invalid)
        found.append(_crept(None, "invalid", hits, sampled, anchors["invalid"]))
    return list(filter(None, found))


def of_field(
    field: FieldView, readings: Mapping[str, Reading], today: Habits
) -> Iterator[Finding | None]:
    """`today`: the field's habits with this run added."""
    past = field.habits
    for name, hits in gauge(field).items():
        if name in past.anchors:
            yield _crept(field.name, name, hits, len(field.cells), past.anchors[name])
    for check, reading in readings.items():
        if check in past.tallies:
            yield _added_up(field, reading, today.tallies.get(check, 0))
    yield _slid(field, today.level)


def _crept(
    name: str | None, state: str, hits: list[Cell], of: int, anchor: float
) -> Finding | None:
    if of < _LEAST_ROWS:
        return None
    allowed = round(anchor * of) + CREEP.rows(of)
    reading = Reading(
        hits,
        of,
        Limit(allowed / of, exact=True),
        f"is by now {state}",
        before=f"{percent(anchor)} {state}",
        detail=f", up from {percent(anchor)} in earlier runs",
    )
    return reading.finding(name, _CHECK, 0)


def _added_up(field: FieldView, reading: Reading, tally: float) -> Finding | None:
    """A symptom that stayed under its limit in each run, but not in their sum."""
    of = len(field.held)
    if of < 2 * _LEAST_ROWS or not reading.count:
        return None
    rows = min(round(tally * of), of)
    total = Reading(reading.hits, of, TALLY, reading.what, detail=" over several runs", rows=rows)
    return total.finding(field.name, _CHECK, 0)


def level(field: FieldView) -> float:
    """The logarithm of how far a field's numbers have moved, chained key by key over the runs."""
    if field.role not in (Role.PRICE, Role.MEASURE) or len(field.held) < _LEAST_ROWS:
        return 0
    if field.volatile or field.restless or is_moving(field.column):
        return 0
    return field.habits.level * (1 - LEVEL_FOLLOWS) + field.mean_step


def _slid(field: FieldView, now: float) -> Finding | None:
    factor = max(LEVEL_FACTOR, 1 + 2 * (field.drift.numeric_shift or 0))
    if abs(now) <= log(factor) or field.habits.runs < _LEAST_RUNS:
        return None
    # One step is for the other checks to judge: half of the way must lie in earlier runs.
    if field.habits.level / now < 0.5:
        return None
    return Finding(
        field=field.name,
        check=_CHECK,
        message=f"{field.name} has drifted to {figure(exp(now))} times its earlier level, "
        f"a little in each run. {_REMEDY}",
        before="level 1",
        after=f"level {figure(exp(now))}",
        limit=f"a factor of {figure(factor)} either way",
        examples=examples(field.changed),
    )


def _shrunk(table: TableView, anchor: float) -> Finding | None:
    lost, limit = anchor - table.present, SHRINK * table.tolerance
    if lost < _LEAST_ROWS or lost <= limit * anchor or table.tolerance >= MOSTLY:
        return None
    return Finding(
        field=None,
        check=_CHECK,
        message=f"The row count has crept down from {round(anchor):,} to {table.present:,} "
        f"over several runs. {_REMEDY}",
        before=count(round(anchor), "row"),
        after=count(table.present, "row"),
        limit=f"{percent(limit)} fewer",
        examples=gone(table.pairing.removed),
    )

"""What a run adds to the gate's history, and the decay that is too slow for one run to show."""

from collections.abc import Iterator, Sequence

from msgspec.structs import replace

from pipeline.model.quality import Finding
from pipeline.quality.checks import Check, size
from pipeline.quality.checks.filling import sold_out_by
from pipeline.quality.checks.table import turnover
from pipeline.quality.limits import Limit
from pipeline.quality.memory import History
from pipeline.quality.reading import Reading, percent
from pipeline.quality.roles import Role
from pipeline.quality.thresholds import MANY_ROWS, MOST, SELDOM, SOME_ROWS
from pipeline.quality.views import QUIET, Cell, FieldView, TableView

CREEP = Limit(0.06, spare=3)  # twice what one run may show
SUMMED = Limit(0.03, spare=3)  # as much as one run may show
FORGIVEN = 0.004  # of the rows, taken off each sum in each run, so that stray edits never add up
FOLLOWS = 0.005  # of the gap, in each run: a reference forgets over some 200 runs
RECOVERS = 0.1  # the same, for a change for the better
PEAK_FOLLOWS = 0.02  # row counts have trends, so their peak forgets over some 50 runs
_LOSSES = 30  # runs, so that a monthly clear-out is remembered

Readings = Sequence[tuple[Check, Reading]]


def learn_table(table: TableView, *, restart: bool) -> History:
    """With `restart`, today's state is the right one, as after an approval."""
    past, known, stats = table.history, table.baseline, table.candidate.stats
    if known and not known.same_crawl:
        past = _with_loss(table)
    if not table.candidate.complete:
        return past
    was, rows, invalid = past.references, table.effect.after, stats.invalid / max(stats.judged, 1)
    references: dict[str, float] = {"rows": rows, "invalid": _follow(None, invalid)}
    if known and was and not (restart or known.edited):
        peak = round(max(was["rows"] + (rows - was["rows"]) * PEAK_FOLLOWS, rows), 2)
        today = {"rows": peak, "invalid": _follow(was["invalid"], invalid)}
        references = was if known.same_crawl else today
    replaced = turnover(table)
    recent = past.after({"key_turnover": replaced.share}) if replaced else past.recent
    return replace(past, recent=recent, references=references)


def _with_loss(table: TableView) -> History:
    """A loss whose rows came back was a fault, and is not the way of the site."""
    effect, past = table.effect, table.history
    undone = effect.undone / max(effect.after, 1)
    losses = (0 if undone / 2 < loss < 2 * undone else loss for loss in past.losses)
    today = round(max(effect.before - effect.after, 0) / max(effect.before, 1), 3)
    drops_rows = past.drops_rows or (undone > table.tolerance and effect.undone >= SOME_ROWS)
    sizes = (effect.before, *past.sizes)[:_LOSSES]
    return replace(past, losses=(today, *losses)[:_LOSSES], sizes=sizes, drops_rows=drops_rows)


def learn_field(field: FieldView, readings: Readings) -> History:
    past = field.history
    if not field.pairs:
        return past
    sums = {name: share - FORGIVEN for name, share in past.sums.items()}
    for check, reading in readings:
        usual = round(past.usual(check.name) * reading.of)
        if check.adds_up and usual <= reading.limit.rows(reading.of):  # else it is no decay
            sums[check.name] = sums.get(check.name, 0) + reading.count / len(field.cells)
    marked_down = past.marked_down * (1 - FOLLOWS) - field.mean_step
    return History(
        runs=past.runs + 1,
        quiet=past.quiet + 1 if len(field.changed) <= QUIET * len(field.filled) else 0,
        recent=past.after({check.name: reading.share for check, reading in readings}),
        references=_references(field, past.references),
        sums={name: round(share, 4) for name, share in sums.items() if share > 0},
        marked_down=round(max(marked_down, 0), 4) if field.role is Role.PRICE else 0,
        templates=field.words.commonest() if field.role is Role.STATE and field.switches else (),
    )


def restarted(field: FieldView, history: History) -> History:
    """With today's state as the right one: at the start, and after an approval."""
    return replace(history, references=_references(field, {}), sums={}, marked_down=0)


def _references(field: FieldView, past: dict[str, float]) -> dict[str, float]:
    """A part of a site may differ from the whole, so an incomplete run moves none."""
    if not field.table.candidate.complete or len(field.cells) < SOME_ROWS:
        return past
    shares = {state: len(hits) / len(field.cells) for state, hits in _in_bad_state(field).items()}
    return {state: _follow(past.get(state), share) for state, share in shares.items()}


def _in_bad_state(field: FieldView) -> dict[str, list[Cell]]:
    drift, found = field.drift, {}
    if not (field.name in drift.sparse or field.promotional) and drift.null_rate is None:
        found["empty"] = [c for c in field.cells if not c.new and not sold_out_by(field, c)]
    free = field.volatile or field.name in drift.constant or drift.identical_rate is not None
    filled = field.new_counts.total() > MOST * len(field.cells)
    if field.role in (Role.TEXT, Role.PRICE) and filled and not free:
        [(text, _)] = field.new_counts.most_common(1)
        found["identical"] = [cell for cell in field.cells if cell.new == text][1:]
    return found


def _follow(was: float | None, now: float) -> float:
    return round(
        now if was is None else was + (now - was) * (FOLLOWS if now > was else RECOVERS), 4
    )


def of_table(table: TableView) -> Iterator[Finding | None]:
    references, stats, known = table.history.references, table.candidate.stats, table.baseline
    if not references or not table.candidate.complete or (known and known.edited):
        return
    yield size.shrunk(table, round(references["rows"]))
    if table.drift.invalid_rate is None and stats.invalid:
        hits = [Cell("", "", old, row) for old, row in table.pairing.invalid]
        sampled = round(stats.judged * len(hits) / stats.invalid)
        yield _crept(None, "invalid", hits, sampled, references["invalid"])


def of_field(field: FieldView, readings: Readings, today: History) -> Iterator[Finding | None]:
    """`today`: the field's history with this run added."""
    past, of = field.history, len(field.filled)
    for state, hits in _in_bad_state(field).items():
        # Where it was common from the start, the share just follows the mix of rows.
        if (was := past.references.get(state, 1)) < SELDOM and field.table.candidate.complete:
            yield _crept(field.name, state, hits, len(field.cells), was)
    for check, one in readings:  # a symptom that stayed under its limit in each run
        if check.name in past.sums and of >= MANY_ROWS and one.count:
            rows = min(round(today.sums.get(check.name, 0) * of), of)
            total = Reading(one.hits, of, SUMMED, one.what, detail=" over several runs", rows=rows)
            yield total.finding(field.name, "slow_decay", 0)


def _crept(name: str | None, state: str, hits: list[Cell], of: int, was: float) -> Finding | None:
    if of < SOME_ROWS:
        return None
    limit, before = Limit((round(was * of) + CREEP.rows(of)) / of, exact=True), percent(was)
    detail = f", up from {before} in earlier runs"
    reading = Reading(hits, of, limit, f"is by now {state}", "", f"{before} {state}", detail=detail)
    return reading.finding(name, "slow_decay", 0)

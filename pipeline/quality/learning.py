"""What a run adds to the gate's memory, should it be accepted."""

from collections.abc import Sequence

from msgspec.structs import replace

from pipeline.quality import decay
from pipeline.quality.checks import Check
from pipeline.quality.checks.table import turnover
from pipeline.quality.memory import Habits
from pipeline.quality.reading import Reading
from pipeline.quality.roles import Role
from pipeline.quality.views import QUIET, FieldView, TableView

Readings = Sequence[tuple[Check, Reading]]


def learn_table(table: TableView, held: bool) -> Habits:
    """`held`: only an approval can accept the run, which makes today's state the right one."""
    past, known, stats = table.habits, table.baseline, table.candidate.stats
    if not table.candidate.complete:
        return past
    invalid = stats.invalid / max(stats.judged, 1)
    if held or not past.anchors or (known and known.edited):
        anchors = {"rows": table.present, "invalid": decay.follow(None, invalid)}
    elif known and known.same_crawl:
        anchors = past.anchors
    else:
        rows = past.anchors["rows"] + (table.present - past.anchors["rows"]) * decay.LEVEL_FOLLOWS
        anchors = {
            "rows": round(max(rows, table.present), 2),
            "invalid": decay.follow(past.anchors["invalid"], invalid),
        }
    replaced = turnover(table)
    recent = past.after({"key_turnover": replaced.share}) if replaced else past.recent
    return Habits(recent=recent, anchors=anchors)


def learn_field(field: FieldView, readings: Readings) -> Habits:
    past = field.habits
    if not field.pairs:
        return past
    quiet = len(field.changed) <= QUIET * len(field.held)
    complete = field.table.candidate.complete
    return Habits(
        runs=past.runs + 1,
        quiet=past.quiet + 1 if quiet else 0,
        recent=past.after({check.name: reading.share for check, reading in readings}),
        anchors=_anchors(field, past.anchors) if complete else past.anchors,
        tallies=_tallies(field, readings),
        level=round(decay.level(field), 4),
        marked_down=_marked_down(field),
        wordings=field.words.commonest() if field.role is Role.STATE and field.switches else (),
    )


def anchored(field: FieldView, habits: Habits) -> Habits:
    """With today's state as the right one: at the start, and after an approval."""
    return replace(habits, anchors=_anchors(field, {}), tallies={}, level=0, marked_down=0)


def _anchors(field: FieldView, past: dict[str, float]) -> dict[str, float]:
    return {
        name: decay.follow(past.get(name), len(hits) / len(field.cells))
        for name, hits in decay.gauge(field).items()
    }


def _tallies(field: FieldView, readings: Readings) -> dict[str, float]:
    past = field.habits
    tallies = {name: tally - decay.FORGIVEN for name, tally in past.tallies.items()}
    for check, reading in readings:
        # What a person has approved twice is the way of this field, not its decay.
        usual = round(past.usual(check.name) * reading.of)
        if check.adds_up and usual <= reading.limit.rows(reading.of):
            tallies[check.name] = tallies.get(check.name, 0) + reading.count / len(field.cells)
    return {name: round(tally, 4) for name, tally in tallies.items() if tally >= 0.001}


def _marked_down(field: FieldView) -> float:
    if field.role is not Role.PRICE or not field.held:
        return 0
    return round(max(field.habits.marked_down * (1 - decay.FOLLOWS) - field.mean_step, 0), 4)

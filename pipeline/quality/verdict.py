"""Runs the checks, and works out what to remember should the run be accepted."""

import dataclasses
from collections.abc import Iterable

from msgspec.structs import replace

from pipeline.model.quality import Baseline, Candidate, Finding, Verdict
from pipeline.model.spec import Spec
from pipeline.model.wording import count
from pipeline.quality import decay
from pipeline.quality.checks import ABSOLUTE_CHECKS, FIELD_CHECKS, TABLE_CHECKS, Check
from pipeline.quality.checks.table import turnover
from pipeline.quality.memory import Habits, Memory, recall, store
from pipeline.quality.pairing import pair_rows
from pipeline.quality.reading import Reading
from pipeline.quality.roles import Role
from pipeline.quality.sample import SAMPLE_ROWS
from pipeline.quality.views import Cell, FieldView, TableView

_QUIET = 0.02  # the share of rows that may change in a field that stands still


def judge(
    spec: Spec, candidate: Candidate, baseline: Baseline | None, row_count_tolerance: float
) -> Verdict:
    """Reads each table once. Any finding quarantines the run."""
    memory = recall(baseline.memory) if baseline else Memory()
    pairing = pair_rows(spec, candidate, baseline)
    table = TableView(spec, candidate, baseline, pairing, memory.table, row_count_tolerance)
    findings, table_habits = _judge_table(table)
    if any(finding.check == "invalid_rate" for finding in findings):
        table = _with_invalid_rows(table)
    named = {finding.field for finding in findings}
    learnt: dict[str, Habits] = {}
    for column in spec.extract.columns:
        known = memory.fields.get(column.name) if table.knows(column.name) else None
        finding, habits = _judge_field(FieldView(table, column, known or Habits()))
        if finding and column.name not in named:
            findings.append(finding)
        again = baseline and baseline.same_crawl and not finding
        learnt[column.name] = known if known and again else habits
    return Verdict(
        compared=baseline is not None,
        findings=tuple(findings),
        notes=tuple(_notes(table)),
        memory=store(Memory(table_habits, learnt)),
    )


def _with_invalid_rows(table: TableView) -> TableView:
    """They are not delivered, but what their other fields hold shows what went wrong."""
    known = [(old, new) for old, new in table.pairing.invalid if old]
    return dataclasses.replace(
        table, pairing=replace(table.pairing, kept=table.pairing.kept + known)
    )


def _first(findings: Iterable[Finding | None]) -> Finding | None:
    return next(filter(None, findings), None)


def _judge_table(table: TableView) -> tuple[list[Finding], Habits]:
    findings = [f for cause in TABLE_CHECKS if (f := _first(check(table) for check in cause))]
    habits, stats = table.habits, table.candidate.stats
    if not table.candidate.complete:
        return findings, habits
    invalid = [Cell("", "", old, row) for old, row in table.pairing.invalid]
    share = stats.invalid / max(stats.judged, 1)
    again = table.baseline is not None and table.baseline.same_crawl
    anchors = {} if again and table.baseline and table.baseline.edited else habits.anchors
    if anchors and not findings:
        slow = [decay.shrunk(table, anchors["rows"])]
        if table.drift.invalid_rate is None:
            of = round(len(invalid) / share) if share else 0
            slow.append(decay.crept(None, "invalid", invalid, of, anchors["invalid"]))
        findings = list(filter(None, slow))
    if findings or not anchors:
        anchors = {"rows": table.present, "invalid": round(share, 4)}
    elif not again:
        rows = anchors["rows"] + (table.present - anchors["rows"]) * decay.LEVEL_FOLLOWS
        anchors = {
            "rows": round(max(rows, table.present), 2),
            "invalid": decay.follow(anchors["invalid"], share),
        }
    replaced = turnover(table)
    recent = habits.after({"key_turnover": replaced.share}) if replaced else habits.recent
    return findings, Habits(recent=recent, anchors=anchors)


def _read(field: FieldView, checks: Iterable[Check]) -> list[tuple[Check, Reading]]:
    if field.name in field.drift.constant and len(field.new_counts) == 1:
        checks = [check for check in checks if check.name in ("null_rate", "stable")]
    chosen = (c for c in checks if field.role in c.roles and (c.always or not field.volatile))
    return [(check, reading) for check in chosen if (reading := check.read(field))]


def _judge_field(field: FieldView) -> tuple[Finding | None, Habits]:
    gauges = decay.gauge(field)
    shares = {name: len(hits) / len(field.cells) for name, hits in gauges.items()}
    fresh = {name: decay.follow(None, share) for name, share in shares.items()}
    if not field.compared:
        readings = _read(field, ABSOLUTE_CHECKS)
        finding = _first(r.finding(field.name, c.name, None) for c, r in readings)
        return finding, Habits(anchors=fresh)

    past = field.habits
    readings = _read(field, FIELD_CHECKS)
    habits = _learn(field, readings, shares)
    finding = _first(
        reading.finding(field.name, check.name, past.usual(check.name, check.at_once))
        for check, reading in readings
    ) or _first(_decays(field, readings, gauges, habits))
    if finding:
        # Only an approval can make this the baseline, and then today's state is the right one.
        habits = replace(habits, anchors=fresh, tallies={}, level=0, marked_down=0)
    return finding, habits


def _decays(
    field: FieldView,
    readings: list[tuple[Check, Reading]],
    gauges: dict[str, list[Cell]],
    habits: Habits,
) -> Iterable[Finding | None]:
    for name, hits in gauges.items():
        if name in field.habits.anchors:
            yield decay.crept(field.name, name, hits, len(field.cells), field.habits.anchors[name])
    for check, reading in readings:
        if check.name in field.habits.tallies:
            yield decay.added_up(field, reading, habits.tallies.get(check.name, 0))
    yield decay.slid(field, habits.level)


def _learn(
    field: FieldView, readings: list[tuple[Check, Reading]], gauged: dict[str, float]
) -> Habits:
    past = field.habits
    if not field.pairs:
        return past
    tallies = {name: tally - decay.FORGIVEN for name, tally in past.tallies.items()}
    for check, reading in readings:
        # What a person has approved twice is the way of this field, not its decay.
        if check.adds_up and past.usual(check.name) * reading.of <= reading.limit.rows(reading.of):
            tallies[check.name] = tallies.get(check.name, 0) + reading.count / len(field.cells)
    anchors = {name: decay.follow(past.anchors.get(name), now) for name, now in gauged.items()}
    quiet = len(field.changed) <= _QUIET * len(field.held)
    return Habits(
        runs=past.runs + 1,
        quiet=past.quiet + 1 if quiet else 0,
        recent=past.after({check.name: reading.share for check, reading in readings}),
        anchors=anchors if field.table.candidate.complete else past.anchors,
        tallies={name: round(tally, 4) for name, tally in tallies.items() if tally >= 0.001},
        level=round(decay.level(field), 4),
        marked_down=_marked_down(field),
    )


def _marked_down(field: FieldView) -> float:
    if field.role is not Role.PRICE or not field.held:
        return 0
    return round(max(field.habits.marked_down * (1 - decay.FOLLOWS) - field.mean_step, 0), 4)


def _notes(table: TableView) -> Iterable[str]:
    if table.baseline is None:
        yield "Not compared: there is no accepted run yet, so only the absolute checks applied."
        return
    if fresh := [c.name for c in table.spec.extract.columns if not table.knows(c.name)]:
        yield f"New or edited, so given the absolute checks only: {', '.join(fresh)}."
    if not table.candidate.complete:
        yield "The run is incomplete, so its row count and its missing keys were not compared."
    if table.baseline.rekeyed:
        yield "The key was edited, so rows were matched by their other fields."
    if max(table.candidate.stats.rows, table.pairing.old_pages.total()) > SAMPLE_ROWS:
        yield f"Values were compared on a sample of up to {count(SAMPLE_ROWS, 'key')}."

"""Runs the checks on a run and its baseline."""

import dataclasses
from collections.abc import Iterable

from msgspec.structs import replace

from pipeline.model.quality import Baseline, Candidate, Finding, Verdict
from pipeline.model.spec import Spec
from pipeline.model.wording import count
from pipeline.quality import decay
from pipeline.quality.checks import ABSOLUTE_CHECKS, FIELD_CHECKS, TABLE_CHECKS, Check
from pipeline.quality.learning import Readings, anchored, learn_field, learn_table
from pipeline.quality.memory import Habits, Memory, recall, store
from pipeline.quality.pairing import pair_rows
from pipeline.quality.sample import SAMPLE_ROWS
from pipeline.quality.views import FieldView, TableView


def judge(
    spec: Spec, candidate: Candidate, baseline: Baseline | None, row_count_tolerance: float
) -> Verdict:
    """Reads each table once. Any finding quarantines the run."""
    memory = recall(baseline.memory) if baseline else Memory()
    pairing = pair_rows(spec, candidate, baseline)
    table = TableView(spec, candidate, baseline, pairing, memory.table, row_count_tolerance)
    findings = _judge_table(table)
    table_habits = learn_table(table, held=bool(findings))
    if any(finding.check == "invalid_rate" for finding in findings):
        table = _with_invalid_rows(table)
    named = {finding.field for finding in findings}
    learnt: dict[str, Habits] = {}
    for column in spec.extract.columns:
        known = memory.fields.get(column.name) if table.knows(column.name) else None
        finding, habits = _judge_field(FieldView(table, column, known or Habits()))
        if finding and column.name not in named:
            findings.append(finding)
        learnt[column.name] = habits
    return Verdict(
        compared=baseline is not None,
        findings=tuple(findings),
        notes=tuple(_notes(table)),
        memory=store(Memory(table_habits, learnt)),
    )


def _with_invalid_rows(table: TableView) -> TableView:
    """They are not delivered, but what their other fields hold shows what went wrong."""
    known = [(old, new) for old, new in table.pairing.invalid if old]
    pairing = replace(table.pairing, kept=table.pairing.kept + known)
    return dataclasses.replace(table, pairing=pairing)


def _first(findings: Iterable[Finding | None]) -> Finding | None:
    return next(filter(None, findings), None)


def _judge_table(table: TableView) -> list[Finding]:
    sudden = [f for cause in TABLE_CHECKS if (f := _first(check(table) for check in cause))]
    return sudden or decay.of_table(table)


def _read(field: FieldView, checks: Iterable[Check]) -> Readings:
    if field.name in field.drift.constant and len(field.new_counts) == 1:
        checks = [check for check in checks if _applies_to_constant(field, check)]
    chosen = (c for c in checks if field.role in c.roles and (c.always or not field.volatile))
    return [(check, reading) for check in chosen if (reading := check.read(field))]


def _applies_to_constant(field: FieldView, check: Check) -> bool:
    """The field may turn into any one value. Once it has one, that value may still break."""
    if field.uniform and len(field.held) > 1:
        return check.always or check.damage or check.name == "numeric_shift"
    return check.name in ("null_rate", "stable")


def _judge_field(field: FieldView) -> tuple[Finding | None, Habits]:
    if not field.compared:
        readings = _read(field, ABSOLUTE_CHECKS)
        finding = _first(r.finding(field.name, check.name, None) for check, r in readings)
        return finding, anchored(field, Habits())
    readings = _read(field, FIELD_CHECKS)
    judged = [(check, r) for check, r in readings if not (check.motion and field.restless)]
    for check, reading in judged:
        usual = 0 if check.damage else field.habits.usual(check.name, check.at_once)
        if finding := reading.finding(field.name, check.name, usual):
            # To approve a banner or a new unit is not to say that the field changes daily.
            taught = [(c, r) for c, r in readings if check.motion or not c.motion]
            return finding, anchored(field, learn_field(field, taught))
    habits = learn_field(field, readings)
    if finding := _first(decay.of_field(field, {check.name: r for check, r in judged}, habits)):
        return finding, anchored(field, habits)
    again = field.table.baseline and field.table.baseline.same_crawl
    return None, field.habits if again else habits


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

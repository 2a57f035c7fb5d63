"""Runs the checks on a run and its baseline."""

import dataclasses
from collections.abc import Iterable

from msgspec.structs import replace

from pipeline.model.quality import Baseline, Candidate, Finding, Verdict
from pipeline.model.spec import Spec
from pipeline.model.wording import count
from pipeline.quality import decay, lessons
from pipeline.quality.checks import ABSOLUTE_CHECKS, FIELD_CHECKS, TABLE_CHECKS, Check, size
from pipeline.quality.decay import Readings, learn_field, learn_table, restarted
from pipeline.quality.memory import History, Memory, recall, store
from pipeline.quality.pairing import pair_rows
from pipeline.quality.sample import SAMPLE_ROWS
from pipeline.quality.views import FieldView, TableView

_OFFER = " With nobody to approve, `drift: {settle: 2}` accepts it once a third crawl agrees."


def judge(
    spec: Spec, candidate: Candidate, baseline: Baseline | None, row_count_tolerance: float | None
) -> Verdict:
    """Reads each table once. Any finding quarantines the run. A tolerance of None is learnt."""
    memory = recall(baseline.memory) if baseline else Memory()
    stated = row_count_tolerance if spec.drift.row_count is None else spec.drift.row_count
    pairing = pair_rows(spec, candidate, baseline)
    table = TableView(spec, candidate, baseline, pairing, memory.table, memory.lessons, stated)
    causes = _judge_table(table)
    history = learn_table(table, restart=any(causes))
    # Of each cause, the first finding is reported. An approval answers the others too.
    causes = [[f for f in cause if not lessons.excuses(table, f)] for cause in causes]
    findings, taught = [cause[0] for cause in causes if cause], [f for c in causes for f in c]
    invalid = any(finding.check == "invalid_rate" for finding in findings)
    shown, fields = _with_invalid_rows(table) if invalid else table, {}
    for column in spec.judged_columns:
        known = table.knows(column.name) and memory.fields.get(column.name)
        field = FieldView(shown, column, known or History())
        found, teaches, fields[column.name] = _judge_field(field)
        if found and all(finding.field != column.name for finding in findings):
            findings.append(found[0])
        taught += found if teaches else []
    may_settle = lessons.may_settle(table, findings + taught)
    settled = may_settle and lessons.is_borne_out(table)
    learnt = memory.lessons + tuple(lessons.taught(table, taught, settled=settled))
    widened = lessons.described(dataclasses.replace(table, lessons=learnt))
    if may_settle and spec.drift.settle is None:
        findings[-1] = replace(findings[-1], message=findings[-1].message + _OFFER)
    lacked = tuple(row.key for row in pairing.removed)
    waited = candidate.removal_waits or (settled and not table.history.drops_rows)
    return Verdict(
        compared=baseline is not None,
        findings=() if settled else tuple(findings),
        notes=tuple(_notes(table)),
        memory=store(Memory(history, fields, learnt)),
        learnt=tuple(lessons.described(table)),
        teaches=tuple(limit for run, limit in widened if run == candidate.run),
        waits=not waited and size.is_unusual_loss(table),
        settled=settled,
        claim=(table.present, lacked) if may_settle and not settled else None,
    )


def _with_invalid_rows(table: TableView) -> TableView:
    """They are not delivered, but what their other fields hold shows what went wrong."""
    known = [(old, new) for old, new in table.pairing.invalid if old]
    pairing = replace(table.pairing, kept=table.pairing.kept + known)
    return dataclasses.replace(table, pairing=pairing)


def _judge_table(table: TableView) -> list[list[Finding]]:
    sudden = [[found for check in cause if (found := check(table))] for cause in TABLE_CHECKS]
    return sudden if any(sudden) else [[found] for found in decay.of_table(table) if found]


def _read(field: FieldView, checks: Iterable[Check]) -> Readings:
    if field.name in field.drift.constant and len(field.new_counts) == 1:
        checks = [check for check in checks if _applies_to_constant(field, check)]
    chosen = (c for c in checks if field.role in c.roles and (c.always or not field.volatile))
    return [(check, reading) for check in chosen if (reading := check.read(field))]


def _applies_to_constant(field: FieldView, check: Check) -> bool:
    """The field may turn into any one value. Once it has one, that value may still break."""
    if field.uniform and len(field.filled) > 1:
        return check.always or check.damage or check.name == "numeric_shift"
    return check.name in ("null_rate", "stable")


def _judge_field(field: FieldView) -> tuple[list[Finding], bool, History]:
    """Its findings, whether approving them teaches anything, and its history with this run."""
    if not field.compared:
        found = (r.finding(field.name, c.name, None) for c, r in _read(field, ABSOLUTE_CHECKS))
        return list(filter(None, found)), False, restarted(field, History())
    readings = _read(field, FIELD_CHECKS)
    judged = [(check, r) for check, r in readings if not (check.motion and field.erratic)]
    usual = {c.name: 0 if c.damage else field.history.usual(c.name, c.at_once) for c, _ in judged}
    fired = [(c, f) for c, r in judged if (f := r.finding(field.name, c.name, usual[c.name]))]
    # To approve a banner or a new unit is not to say that the field changes daily.
    moved = not fired or fired[0][0].motion
    history = learn_field(field, [(c, r) for c, r in readings if moved or not c.motion])
    sudden = [finding for _, finding in fired]
    if findings := sudden or list(filter(None, decay.of_field(field, judged, history)))[:1]:
        damage = any(check.damage for check, _ in fired)
        standing = [f for f in findings if damage or not lessons.excuses(field.table, f)]
        return standing, not damage, restarted(field, history)
    again = field.table.baseline and field.table.baseline.same_crawl
    return [], False, field.history if again else history


def _notes(table: TableView) -> Iterable[str]:
    if table.baseline is None:
        yield "Not compared: there is no accepted run yet, so only the absolute checks applied."
        return
    if fresh := [c.name for c in table.spec.extract.columns if not table.knows(c.name)]:
        yield f"New or edited, so given the absolute checks only: {', '.join(fresh)}."
    if table.baseline.rekeyed:
        yield "The key was edited, so rows were matched by their other fields."
    if max(table.candidate.stats.rows, table.pairing.old_pages.total()) > SAMPLE_ROWS:
        yield f"Values were compared on a sample of up to {count(SAMPLE_ROWS, 'key')}."

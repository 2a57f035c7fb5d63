"""The repair that a held run's page offers, and applying it."""

from functools import lru_cache
from http import HTTPStatus
from pathlib import Path

from flask import Blueprint, redirect, request
from flask.typing import ResponseReturnValue

from pipeline.commands.repair import repair
from pipeline.learn.repair.mending import Repair
from pipeline.model.errors import WinnowError
from pipeline.model.record import Record, digest_of
from pipeline.model.run import Run
from pipeline.report import paths
from pipeline.report.views import RunView
from pipeline.stages.report.standing import load
from pipeline.store.db import runs, specs
from pipeline.web import access, actions, running
from pipeline.web.context import root, workspace

# A repair reads every page and row of a run. Past these that takes seconds, so it must be asked.
MAX_PAGES_UNASKED = 100
MAX_ROWS_UNASKED = 2000

blueprint = Blueprint("repair", __name__)
blueprint.before_request(access.require)


class RepairOffer(Record, frozen=True):
    repair: Repair | None  # None if there is nothing to learn from, or it is `deferred`
    deferred: bool
    edited: bool  # the spec, since the run
    column: str | None  # the one to mark in the picker

    @property
    def digest(self) -> str:
        return digest_of(self.repair and self.repair.diff)


def offer(view: RunView, *, asked: bool) -> RepairOffer | None:
    """For the spec's current run, if a selector may be what stopped it."""
    run, db = view.run, workspace().db
    findings = view.findings.items
    is_held = run.state == "quarantined" and not all(finding.is_growth for finding in findings)
    if not (is_held or run.cause == "spec") or run != runs.current(db, run.spec):
        return None
    spec = load(workspace(), run.spec)
    if isinstance(spec, WinnowError) or spec.compare:
        return None
    rows = max(run.rows_extracted, view.before.rows if view.before else 0)
    deferred = not asked and (run.pages_fetched > MAX_PAGES_UNASKED or rows > MAX_ROWS_UNASKED)
    found = None if deferred else _proposal(root(), run, spec.text)
    named = (*(found.missing if found else ()), *(finding.field for finding in findings))
    column = next((name for name in named if name and name != "rows"), None)
    return RepairOffer(found, deferred, spec.text != specs.get(db, run.spec_id).text, column)


@lru_cache(maxsize=16)
def _proposal(folder: Path, run: Run, text: str) -> Repair | None:
    """The arguments are all that it depends on."""
    try:
        return repair(workspace(), run.spec, apply=False)
    except WinnowError:
        return None


@blueprint.post("/runs/<int:run_id>/repair")
def apply(run_id: int) -> ResponseReturnValue:
    """Only the repair that was shown. A second press finds none, and follows the first's run."""
    run = runs.get(workspace().db, run_id)
    with actions.one_at_a_time:
        try:
            found = repair(workspace(), run.spec, apply=False)
            if found.spec and digest_of(found.diff) != request.form.get("repair"):
                return redirect(paths.run(run.id), HTTPStatus.SEE_OTHER)
            if found.spec:
                repair(workspace(), run.spec, apply=True)
                running.start(run.spec)
        except WinnowError as error:
            if run == runs.current(workspace().db, run.spec):
                return actions.declined("Repair refused", run, error)
    return redirect(paths.progress(run.spec), HTTPStatus.SEE_OTHER)

"""Approve and replay, through the same functions as the commands."""

import hashlib
from http import HTTPStatus

from flask import Blueprint, redirect, request
from flask.typing import ResponseReturnValue

from pipeline.commands.approve import approve_run
from pipeline.commands.replay import replay_run
from pipeline.model.delivery import Delivered
from pipeline.model.errors import DeliveryError, WinnowError
from pipeline.model.record import to_json
from pipeline.model.run import Run
from pipeline.report import paths
from pipeline.stages import report
from pipeline.store.db import runs
from pipeline.web.context import page, workspace

blueprint = Blueprint("actions", __name__, url_prefix="/runs/<int:run_id>")


@blueprint.post("/approve")
def approve(run_id: int) -> ResponseReturnValue:
    run = runs.get(workspace().db, run_id)
    try:
        approve_run(workspace(), run.id, request.form.get("reason", ""))
    except WinnowError as error:
        return _declined("Approval refused", run, error)
    report.refresh(workspace(), run.spec)
    return redirect(paths.run(run.id), HTTPStatus.SEE_OTHER)


@blueprint.post("/replay")
def replay(run_id: int) -> ResponseReturnValue:
    """A dry run, unless the form names the plan that a dry run would show now."""
    run, seen = runs.get(workspace().db, run_id), request.form.get("plan")
    try:
        result, plan = _dry_run(run)
        if seen == plan:
            result = _send(run)
    except DeliveryError as error:
        return _declined("Replay failed", run, error, HTTPStatus.BAD_GATEWAY)
    except WinnowError as error:
        return _declined("Replay refused", run, error)
    return page("replay.html", run=run, result=result, plan=plan, moved=seen not in (None, plan))


def _dry_run(run: Run) -> tuple[Delivered, str]:
    """What would be sent, and a digest of every entry of that."""
    digest = hashlib.sha256()
    result = replay_run(
        workspace(), run.id, dry_run=True, listener=lambda entry: digest.update(to_json(entry))
    )
    digest.update(to_json((result.sink, result.mode)))
    return result, digest.hexdigest()


def _send(run: Run) -> Delivered:
    try:
        return replay_run(workspace(), run.id, dry_run=False)
    finally:  # a replay that fails may have sent a part
        report.refresh(workspace(), run.spec)


def _declined(
    title: str, run: Run, error: WinnowError, status: int = HTTPStatus.CONFLICT
) -> tuple[str, int]:
    return page("error.html", title=title, message=str(error), run=run), status

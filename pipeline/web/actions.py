"""Approve and replay, through the same functions as the commands."""

import hashlib
import threading
from http import HTTPStatus

from flask import Blueprint, current_app, redirect, request
from flask.typing import ResponseReturnValue
from msgspec.structs import asdict

from pipeline.commands.approve import MAX_REASON_CHARACTERS, approve_run
from pipeline.commands.replay import replay_run
from pipeline.model.delivery import Delivered
from pipeline.model.errors import BusyError, DeliveryError, WinnowError
from pipeline.model.record import Record, to_json
from pipeline.model.run import Run
from pipeline.report import paths
from pipeline.stages import report
from pipeline.store.db import runs
from pipeline.web.context import page, workspace

REPLAYS = "WINNOW_REPLAYS"
MAX_REPLAYS_KEPT = 50

blueprint = Blueprint("actions", __name__, url_prefix="/runs/<int:run_id>")

# The second half of a double click waits for the first, and is then told its outcome.
one_at_a_time = threading.Lock()


class Replay(Record, frozen=True):
    result: Delivered
    plan: str
    moved: bool  # the plan is no longer the one that was confirmed


@blueprint.post("/approve")
def approve(run_id: int) -> ResponseReturnValue:
    reason = request.form.get("reason", "")
    with one_at_a_time:
        run = runs.get(workspace().db, run_id)
        try:
            if not runs.approval(workspace().db, run.id):
                approve_run(workspace(), run.id, reason)
                report.refresh(workspace(), run.spec)
        except BusyError as error:
            wait = WinnowError(f"{error}. Wait until that has ended, and press Approve again")
            return declined("Not approved yet", run, wait, reason=reason)
        except WinnowError as error:
            return declined("Approval refused", run, error)
    return redirect(paths.run(run.id), HTTPStatus.SEE_OTHER)


@blueprint.post("/replay")
def replay(run_id: int) -> ResponseReturnValue:
    """A dry run, unless the form names the plan that a dry run would show now."""
    run, seen, kept = runs.get(workspace().db, run_id), request.form.get("plan"), _replays()
    with one_at_a_time:
        try:
            result, plan = _dry_run(run)
            name = f"sent-{seen}"
            if seen == plan:
                sent = replay_run(workspace(), run.id, dry_run=False)
                kept[name] = Replay(sent, plan, moved=False)
            elif name not in kept or result.sent:
                name = f"plan-{plan}"
                kept[name] = Replay(result, plan, moved=seen is not None)
        except DeliveryError as error:
            return declined("Replay failed", run, error, HTTPStatus.BAD_GATEWAY)
        except WinnowError as error:
            return declined("Replay refused", run, error)
        kept[name] = kept.pop(name)
        if len(kept) > MAX_REPLAYS_KEPT:
            del kept[next(iter(kept))]
    # A browser cannot go back to the answer to a POST. A program gets that answer itself.
    if request.headers.get("Sec-Fetch-Mode") == "navigate":
        return redirect(f"{paths.run(run.id)}/replay/{name}", HTTPStatus.SEE_OTHER)
    return replayed(run.id, name)


@blueprint.get("/replay/<name>")
def replayed(run_id: int, name: str) -> ResponseReturnValue:
    run, found = runs.get(workspace().db, run_id), _replays().get(name)
    if found is None:
        return redirect(paths.run(run.id))
    return page("replay.html", run=run, **asdict(found))


def _replays() -> dict[str, Replay]:
    kept: dict[str, Replay] = current_app.config[REPLAYS]
    return kept


def _dry_run(run: Run) -> tuple[Delivered, str]:
    """What would be sent, and a digest of every entry of that."""
    digest = hashlib.sha256()
    result = replay_run(
        workspace(), run.id, dry_run=True, listener=lambda entry: digest.update(to_json(entry))
    )
    digest.update(to_json((result.sink, result.mode)))
    return result, digest.hexdigest()


def declined(
    title: str, run: Run, error: WinnowError, status: int = HTTPStatus.CONFLICT, reason: str = ""
) -> tuple[str, int]:
    """With a `reason`, the page offers to approve the run with it again."""
    form = {"reason": reason, "reason_limit": MAX_REASON_CHARACTERS}
    return page("error.html", title=title, message=str(error), run=run, **form), status

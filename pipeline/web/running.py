"""Starting a run from the browser, and following it."""

import threading
from concurrent.futures import Future
from http import HTTPStatus
from pathlib import Path

from flask import Blueprint, current_app, redirect, request
from flask.typing import ResponseReturnValue

from pipeline.commands import running
from pipeline.model.errors import DeliveryError, QuarantinedError
from pipeline.model.run import Run
from pipeline.report import paths
from pipeline.stages.run import specs
from pipeline.store.crawl import fetches
from pipeline.store.db import runs
from pipeline.store.workspace import Workspace
from pipeline.web import access
from pipeline.web.context import page, root, workspace

STARTED = "WINNOW_STARTED"

blueprint = Blueprint("running", __name__, url_prefix="/specs/<name>/run")
blueprint.before_request(access.require)

_starting = threading.Lock()


def start(name: str, *, refresh: bool = False) -> None:
    """Unless the one that was started last is still under way."""
    with _starting:
        if name not in _started() or _started()[name].done():
            outcome = _started()[name] = Future()
            threading.Thread(
                target=_run, args=(root(), name, refresh, outcome), daemon=True
            ).start()


def _run(folder: Path, name: str, refresh: bool, outcome: Future[Run]) -> None:
    try:
        with Workspace.open(folder) as own:
            outcome.set_result(running.run(own, name, refresh=refresh, offline=False))
    except Exception as error:
        outcome.set_exception(error)


def _started() -> dict[str, Future[Run]]:
    started: dict[str, Future[Run]] = current_app.config[STARTED]
    return started


@blueprint.post("")
def run_now(name: str) -> ResponseReturnValue:
    start(specs.load(workspace(), name).name, refresh="stored" not in request.form)
    return redirect(paths.progress(name), HTTPStatus.SEE_OTHER)


@blueprint.get("")
def progress(name: str) -> ResponseReturnValue:
    """It reloads itself, and ends on the table or on what went wrong."""
    outcome, db = _started().get(name), workspace().db
    if outcome is None:
        return redirect(paths.spec(name))
    if not outcome.done():
        run_id = next((run_id for run_id, _ in runs.running(db, name)), None)
        requests = list(fetches.of_run(db, run_id)) if run_id else []
        return page("progress.html", name=name, requests=requests), {"Refresh": "1"}
    error, last = outcome.exception(), runs.last_verdict(db, name)
    if error is None:
        return redirect(paths.rows(name))
    if last and isinstance(error, QuarantinedError | DeliveryError):
        return redirect(paths.run(last.id))
    return page("error.html", title=f"The run of {name} failed", message=str(error), run=last)

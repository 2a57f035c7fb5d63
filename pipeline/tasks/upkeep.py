"""What doit does for the workspace as a whole: the `prune` task, and the alerts around a run."""

from collections.abc import Mapping
from contextlib import suppress
from functools import partial
from typing import Any

from doit.exceptions import TaskFailed

from pipeline.model.errors import WinnowError
from pipeline.model.spec import Spec
from pipeline.stages.run.errors import EXPECTED, explain
from pipeline.store.files import reserve
from pipeline.store.workspace import Workspace
from pipeline.tasks import backend, console
from pipeline.tasks.invocation import Invocation
from pipeline.upkeep import prune_schedule

Specs = Mapping[str, Spec | WinnowError]


def prune_task(workspace: Workspace, invocation: Invocation) -> dict[str, Any]:
    named = "prune" in invocation.words
    return {
        "basename": "prune",
        "doc": "Drop what is past SNAPSHOT_RETENTION_DAYS, once a day unless it is named",
        "uptodate": [lambda: not (named or prune_schedule.is_due(workspace))],
        "actions": [partial(_prune, workspace, named)],
        "io": {"capture": False},
    }


def around_run(workspace: Workspace, specs: Specs) -> None:
    """Call as the run starts: a process that is killed every time never gets to the end."""

    def end() -> None:
        if workspace.settings.notify_url:
            _notify(workspace, specs)
        workspace.db.close()  # the last to close it folds the write-ahead log into the file
        reserve.keep(workspace.db.path)

    backend.watch(console.left_out, end)
    if workspace.settings.notify_url and _has_died(workspace, specs):
        _notify(workspace, specs)


def _prune(workspace: Workspace, named: bool) -> TaskFailed | None:
    from pipeline.stages.run import problems
    from pipeline.upkeep.prune import prune

    try:
        pruned = prune(workspace, wait=False)
        alerts = [str(alert) for alert in problems.of_disk(workspace)]
    except EXPECTED as error:
        console.say([f"prune: {explain(error)}"], error=True)
        return TaskFailed(explain(error), report=False)
    if pruned is None:
        console.say(["prune: skipped, as another process is working on the snapshots"])
    elif named or pruned.snapshots or pruned.run_folders:
        console.say([f"prune: {pruned}"])
    if alerts:
        console.say(alerts, error=True)
    return None


def _has_died(workspace: Workspace, specs: Specs) -> bool:
    from pipeline.stages.run import problems

    with suppress(*EXPECTED):  # the end of the run tells of that
        return any(problems.died(workspace, name) for name in specs)
    return False


def _notify(workspace: Workspace, specs: Specs) -> None:
    from pipeline.upkeep import alerts

    try:
        reason = None if alerts.notify(workspace, specs) else "it did not take the message"
    except EXPECTED as error:
        reason = explain(error)
    if reason:
        console.say([f"NOTIFY_URL was not told: {reason}. The next run tries again"], error=True)

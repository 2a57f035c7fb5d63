"""`winnow replay`: sending a sink what it lacks, or showing what that would be."""

from collections.abc import Callable

from pipeline.model.delivery import Delivered, Entry
from pipeline.model.errors import QuarantinedError
from pipeline.model.run import Run
from pipeline.stages import report
from pipeline.stages.deliver import deliver
from pipeline.stages.run import locking, specs
from pipeline.store.db import runs, stage_errors
from pipeline.store.workspace import Workspace


def replay_run(
    workspace: Workspace,
    run_id: int,
    *,
    dry_run: bool,
    listener: Callable[[Entry], None] | None = None,
    skip: tuple[str, ...] = (),
) -> Delivered:
    """Send what did not arrive. `listener` hears every entry; the result lists the first few."""
    name = runs.get(workspace.db, run_id).spec
    with locking.holding(workspace, name):
        _check_accepted(runs.get(workspace.db, run_id))
        spec = specs.load(workspace, name)
        if dry_run:
            return deliver(workspace, spec, listener, dry_run=True)
        try:
            delivered = deliver(workspace, spec, listener, skip=skip)
            stage_errors.clear(workspace.db, name, "deliver")
        finally:  # a replay that fails may have sent a part
            report.publish(workspace, name, spec)
        return delivered


def _check_accepted(run: Run) -> None:
    if run.state == "quarantined":
        raise QuarantinedError(
            f"run {run.id} is quarantined, so its rows are not delivered: {run.reason}\n"
            f"If they are right: winnow approve {run.id} --reason TEXT"
        )
    if run.state != "succeeded":
        why = f"failed ({run.reason})" if run.state == "failed" else "has no verdict yet"
        raise QuarantinedError(f"run {run.id} {why}, so it has nothing to deliver")

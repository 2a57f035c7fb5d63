"""`winnow approve`: a person's word that a quarantined run is right."""

from pipeline.model.errors import WinnowError
from pipeline.model.record import to_document
from pipeline.model.run import Approval, Run
from pipeline.stages.run import lifecycle, locking, specs
from pipeline.store.db import runs
from pipeline.store.files import disk
from pipeline.store.rows import row_sets
from pipeline.store.workspace import Workspace

MAX_REASON_CHARACTERS = 2000


def approve_run(workspace: Workspace, run_id: int, reason: str) -> Run:
    """Accept a quarantined run as it stands, on a person's word."""
    from pipeline.stages.run import verdict

    db, reason = workspace.db, reason.strip()
    if not 0 < len(reason) <= MAX_REASON_CHARACTERS:
        raise WinnowError(
            f"say why the run is right, in at most {MAX_REASON_CHARACTERS:,} characters"
        )
    spec = specs.load(workspace, runs.get(db, run_id).spec)
    with locking.holding(workspace, spec.name):
        run = runs.get(db, run_id)
        if run.state != "quarantined":
            raise WinnowError(
                f"the state of run {run.id} is {run.state}: only a quarantined run can be approved"
            )
        rows = row_sets.sha256_of(db, run) or ""
        with db.write(durable=True):
            runs.add_approval(db, Approval(run.id, rows, reason, workspace.clock.stamp()))
            run = verdict.accept(workspace, spec, run)
        report = to_document(verdict.describe(workspace, run))
        disk.write(workspace.artifacts(spec.name).run_folder(run.id) / "drift.json", report)
        lifecycle.publish(workspace, run)
    return run

"""How a run stands today: against later runs, today's spec and its sink."""

from pipeline.model.errors import WinnowError
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.report.views import RunStanding
from pipeline.stages import deliver
from pipeline.stages.run import specs
from pipeline.store.db import runs, stage_errors
from pipeline.store.workspace import Workspace


def load(workspace: Workspace, name: str) -> Spec | WinnowError:
    """A run outlives its spec, so a spec that is broken or gone is only something to tell."""
    try:
        return specs.load(workspace, name)
    except WinnowError as error:
        return error


def standing_of(workspace: Workspace, spec: Spec | WinnowError, run: Run) -> RunStanding:
    db = workspace.db
    overtaken = is_overtaken(run, runs.baseline(db, run.spec))
    current = run == runs.current(db, run.spec)
    errors = tuple(stage_errors.of_spec(db, run.spec)) if current else ()
    if isinstance(spec, WinnowError):
        others = tuple(error for error in errors if error.message != str(spec))
        return RunStanding(overtaken, None, str(spec), others)
    return RunStanding(overtaken, deliver.state(workspace, spec, run), None, errors)


def is_overtaken(run: Run, baseline: Run | None) -> bool:
    if run.state == "succeeded" or baseline is None:
        return False
    return (baseline.crawl_id, baseline.id) > (run.crawl_id, run.id)

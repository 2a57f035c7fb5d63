"""`accepted.jsonl`: the current table, for people who read the files directly."""

from pipeline.model.record import digest_of
from pipeline.model.spec import Spec
from pipeline.store.db import runs
from pipeline.store.rows import accepted
from pipeline.store.workspace import Workspace

_NAME = "accepted.jsonl"


def is_due(workspace: Workspace, spec: Spec) -> bool:
    inputs = _inputs(workspace, spec)
    return inputs is not None and not workspace.artifacts(spec.name).built(_NAME, inputs)


def publish(workspace: Workspace, spec: Spec) -> None:
    if is_due(workspace, spec):
        with workspace.artifacts(spec.name).building(_NAME, _inputs(workspace, spec) or "") as out:
            out.writelines(accepted.lines(workspace.db, spec.name))


def _inputs(workspace: Workspace, spec: Spec) -> str | None:
    baseline = runs.baseline(workspace.db, spec.name)
    if baseline is None:
        return None
    return digest_of(baseline.edition, accepted.last_change(workspace.db, spec.name))

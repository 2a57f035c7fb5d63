"""A run from its opening to its verdict, and `run.json`, which follows each change."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import msgspec

from pipeline.model.crawl import Failure
from pipeline.model.errors import SpecError
from pipeline.model.record import to_document
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.stages.run.errors import EXPECTED, explain
from pipeline.store.crawl import crawls
from pipeline.store.db import runs, specs, verdicts
from pipeline.store.files import disk, logs
from pipeline.store.rows import row_sets
from pipeline.store.workspace import Workspace

INVALID_LISTED = 10


def open_run(workspace: Workspace, spec: Spec, step: str, crawl: Run | None = None) -> Run:
    now = workspace.clock.stamp()
    with workspace.db.write():
        spec_id = specs.register(workspace.db, spec, now)
        return runs.open_run(workspace.db, spec.name, spec_id, now, step, crawl)


@contextmanager
def working(workspace: Workspace, run: Run, step: str) -> Iterator[None]:
    """While the block lasts, an error or the death of the process fails a run that is running."""
    if run.state != "running":
        yield
        return
    runs.update(workspace.db, run.id, step=step)
    try:
        yield
    except Exception as error:
        failure = Failure("spec" if isinstance(error, SpecError) else "local", explain(error))
        with suppress(*EXPECTED):  # on a full disk, the next invocation records it
            if runs.get(workspace.db, run.id).state == "running":
                fail(workspace, run.id, failure)
        raise
    runs.update(workspace.db, run.id, step=None)


def fail(workspace: Workspace, run_id: int, failure: Failure) -> None:
    publish(workspace, runs.fail(workspace.db, run_id, failure, workspace.clock.stamp()))


def describe(workspace: Workspace, run: Run) -> dict[str, Any]:
    """The content of `run.json`."""
    return msgspec.structs.asdict(run) | {
        "spec_version": specs.get(workspace.db, run.spec_id).version,
        "crawl": crawls.get(workspace.db, run.crawl_id).result,
        "approval": runs.approval(workspace.db, run.id),
    }


def with_evidence(workspace: Workspace, run: Run) -> dict[str, Any]:
    """`describe`, with the gate's findings and the first invalid rows."""
    recorded = verdicts.find(workspace.db, run.id)
    invalid = row_sets.invalid_rows(workspace.db, run, INVALID_LISTED) if run.rows_invalid else []
    findings = recorded.verdict.findings if recorded else ()
    return describe(workspace, run) | {"findings": findings, "invalid_rows": invalid}


def publish(workspace: Workspace, run: Run) -> None:
    artifacts = workspace.artifacts(run.spec)
    document = to_document(describe(workspace, run))
    disk.write(artifacts.run_folder(run.id) / "run.json", document)
    if run == runs.current(workspace.db, run.spec):
        artifacts.write("run.json", document)
    logs.run_state(workspace, run)

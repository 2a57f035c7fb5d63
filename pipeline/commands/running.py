"""Running a spec. doit takes over its process's folder, streams and signals, so it gets its own."""

import os
import subprocess
import sys

from pipeline.model.errors import BusyError, DeliveryError, QuarantinedError, RunError
from pipeline.model.run import Run
from pipeline.stages.run import specs
from pipeline.stages.run.summary import headline
from pipeline.store.db import runs, stage_errors
from pipeline.store.workspace import Workspace


def run(workspace: Workspace, name: str, *, refresh: bool, offline: bool) -> Run:
    variables = [f"refresh={refresh:d}", f"offline={offline:d}"]
    doit = subprocess.run(
        [sys.executable, "-P", "-m", "doit", "run", f"spec:{name}", *variables],
        cwd=workspace.root,
        env=os.environ | {"PYTHONIOENCODING": "utf-8"},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        encoding="utf-8",
        errors="replace",
    )
    # Left out is doit's own line for each task.
    lines = [line for line in doit.stdout.splitlines() if not line.startswith((".  ", "-- "))]
    said = "\n".join(lines)
    if skipped := next((line for line in lines if line.startswith(f"{name}: skipped")), None):
        raise (BusyError if "already running" in skipped else RunError)(skipped)
    last = runs.last_verdict(workspace.db, name)
    if last and doit.returncode == 0:
        return last
    if doit.returncode < 0:
        raise RunError(f"{name}: signal {-doit.returncode} ended it. The next run goes on")
    specs.load(workspace, name)  # raises what is wrong with the spec, if anything is
    if last and headline(last) in lines:
        failed = {error.stage for error in stage_errors.of_spec(workspace.db, name)}
        if last.state == "quarantined":
            raise QuarantinedError(said)
        if last.state == "succeeded" and failed == {"deliver"}:
            raise DeliveryError(said)
    raise RunError(said)

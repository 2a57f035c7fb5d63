"""The task graph.

No task has a `file_dep` or a target: doit would then crawl after a `forget`, or for the sake of
`doit run extract:<name>`. Each stage knows from the database whether it has work.
"""

import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Any

from doit.exceptions import InvalidCommand, InvalidDodoFile

from pipeline.model.errors import SettingsError, WinnowError
from pipeline.model.settings import Settings
from pipeline.model.spec import Chain, Spec
from pipeline.spec.catalog import no_such_spec
from pipeline.stages.run import specs
from pipeline.store.workspace import Workspace
from pipeline.tasks import console, upkeep
from pipeline.tasks.invocation import Invocation
from pipeline.tasks.job import Job
from pipeline.tasks.steps import STEPS
from pipeline.upkeep import notifier

MAX_THREADS = 64
_SPEC_DOC = "Do all that a spec has to do, and say how it went"
_LIVE_OUTPUT = {"capture": False}

TaskDict = dict[str, Any]


def definitions(dodo: str) -> dict[str, Any]:
    invocation = Invocation.parse(sys.argv[1:])
    workspace = _open(Path(dodo).resolve().parent, invocation)
    # A file whose name doit would refuse must still get its task, to say what is wrong with it.
    found = {name.replace("=", "?"): spec for name, spec in specs.load_all(workspace).items()}
    enabled = [name for name, spec in found.items() if not isinstance(spec, Spec) or spec.enabled]
    for name in invocation.specs():
        if name not in found:
            raise InvalidCommand(str(no_such_spec(name, found)))
    if invocation.command == "run":
        console.end_quietly_on_interrupt()

    def task_winnow() -> Iterator[TaskDict]:
        for name, doc in (*((step.name, step.doc) for step in STEPS), ("spec", _SPEC_DOC)):
            yield {"basename": name, "name": None, "doc": doc}
        for name, spec in found.items():
            yield from _tasks(workspace, invocation, name, spec)
        yield upkeep.prune_task(workspace, invocation)

    scheduled = [*(f"spec:{name}" for name in enabled), "prune"]
    return {
        "task_winnow": task_winnow,
        "DOIT_CONFIG": {
            "default_tasks": ["spec"] if invocation.command == "forget" else scheduled,
            "backend": "winnow",
            "dep_file": str(workspace.state / ".doit.db"),
            "reporter": upkeep.reporter(workspace, found),
            "continue": True,
            "verbosity": 2,
            "par_type": "thread",
            "num_process": min(len(found), MAX_THREADS) if len(found) > 1 else 0,
        },
    }


def _open(root: Path, invocation: Invocation) -> Workspace:
    try:
        workspace = Workspace.open(root)
        notifier.check(workspace)
        return workspace
    except SettingsError as error:
        if invocation.command == "run":
            raise InvalidDodoFile(str(error)) from error
        return Workspace(root, Settings(user_agent=""))  # enough to list and to forget


def _tasks(
    workspace: Workspace, invocation: Invocation, name: str, spec: Spec | WinnowError
) -> Iterator[TaskDict]:
    job = Job(workspace, invocation, name, spec)
    chain = spec.fetch.urls if isinstance(spec, Spec) else None
    crawls = invocation.selects("fetch", name) or invocation.selects("spec", name)
    after = {
        "robots": [f"spec:{chain.spec}"] if isinstance(chain, Chain) else [],
        "fetch": [f"robots:{name}"],
        "extract": [f"fetch:{name}"] if crawls else [],
        "stats": [f"extract:{name}"],
        "gate": [f"stats:{name}"],
        "deliver": [f"gate:{name}"],
    }
    for step in STEPS:
        yield {
            "basename": step.name,
            "name": name,
            "doc": step.doc,
            "task_dep": after[step.name],
            # doit inspects this at every tick, which for a partial takes longer than the check.
            "uptodate": [lambda task, values, step=step: job.is_current(step, task, values)],
            "actions": [partial(job.run, step)],
            "io": _LIVE_OUTPUT,
        }
    yield {
        "basename": "spec",
        "name": name,
        "doc": _SPEC_DOC,
        "task_dep": [f"fetch:{name}"],
        "setup": [f"deliver:{name}"],
        "uptodate": [job.prepare],
        "actions": [job.conclude],
        "io": _LIVE_OUTPUT,
    }

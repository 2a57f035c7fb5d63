"""One spec in one invocation: its lock, and what becomes of its tasks' errors.

doit asks whether a task is up to date in its main process, and may run the action in another.
So the lock is taken when asking, and what the action must know travels in the task's `meta`.
"""

from contextlib import suppress
from typing import Any

from doit.exceptions import TaskFailed
from doit.task import Task

from pipeline.model.errors import BusyError, WinnowError
from pipeline.model.spec import Spec
from pipeline.stages import outcome
from pipeline.stages.run import locking
from pipeline.stages.run.errors import EXPECTED, explain
from pipeline.store.files import logs
from pipeline.store.files.locks import FileLock
from pipeline.store.workspace import Workspace
from pipeline.tasks import console
from pipeline.tasks.invocation import Invocation
from pipeline.tasks.steps import STEPS, Step, Work

_DONE = "done"


class Job:
    def __init__(
        self, workspace: Workspace, invocation: Invocation, name: str, spec: Spec | WinnowError
    ) -> None:
        self._workspace = workspace
        self._invocation = invocation
        self._name = name
        self._spec = spec
        self._lock: FileLock | None = None
        self._skipped: str | None = None
        self._ending: dict[str, Any] = {"idle": True}  # the `meta` of `spec:<name>`
        asked = [step.name for step in STEPS if invocation.selects(step.name, name)]
        whole = invocation.selects("spec", name)
        # Where `spec:<name>` runs, it alone fails, so that its summary and report still come.
        self._last_step = asked[-1] if asked and not whole else None
        if isinstance(spec, Spec) and not spec.enabled and (asked or whole):
            self._skipped = None if invocation.names(name) else "it has `enabled: false`"

    def is_current(self, step: Step, task: Task, values: dict[str, Any]) -> bool:
        task.meta = {"forgotten": _DONE not in values}
        try:
            if not self._claim(task):
                return True
            if step.is_due(self._work(task)):
                self._ending["idle"] = False
                return False
            outcome.note(self._workspace, self._name, step.name, None)
            return self._refusal(step) is None
        except EXPECTED:
            # The action meets the same error, and reports it. A broken spec needs no six reports.
            return isinstance(self._spec, WinnowError) and self._last_step is None

    def run(self, step: Step, task: Task) -> dict[str, bool] | TaskFailed:
        if task.meta.get("skipped"):
            return {}
        try:
            if "error" in task.meta:
                raise WinnowError(task.meta["error"])
            with logs.stage(self._workspace, self._name, step.name):
                step.run(self._work(task))
            outcome.note(self._workspace, self._name, step.name, None)
            refusal = self._refusal(step)
        except Exception as error:
            noted = self._note(step.name, error)
            if not isinstance(error, EXPECTED):
                raise
            return {} if noted and self._last_step is None else self._failed(explain(error))
        finally:
            self._workspace.db.release()
        return _fail(refusal) if refusal else {_DONE: True}

    def prepare(self, task: Task) -> bool:
        """The `uptodate` of `spec:<name>`, which always runs."""
        task.meta = self._ending
        with suppress(*EXPECTED):
            self._claim(task)
        return False

    def conclude(self, task: Task) -> TaskFailed | None:
        if skipped := task.meta.get("skipped"):
            console.say([f"{self._name}: skipped, as {skipped}"])
            return None
        try:
            if "error" in task.meta:
                raise WinnowError(task.meta["error"])
            result = outcome.conclude(self._workspace, self._name, self._spec, task.meta["idle"])
        except EXPECTED as error:
            return self._failed(explain(error))
        finally:
            self._workspace.db.release()
            if self._lock:
                self._lock.release()
        if not result.ok:
            return _fail(result.lines)
        console.say(result.lines)
        return None

    def _claim(self, task: Task) -> bool:
        """Whether this process may work on the spec. Once turned away, it stays away."""
        if self._lock is None and self._skipped is None:
            try:
                self._lock = locking.take(self._workspace, self._name)
            except BusyError:
                self._skipped = "it is already running in another process"
                if self._last_step:
                    console.say([f"{self._name}: skipped, as {self._skipped}"])
            except EXPECTED as error:
                task.meta["error"] = explain(error)
                raise
        task.meta["skipped"] = self._skipped
        return self._skipped is None

    def _work(self, task: Task) -> Work:
        if isinstance(self._spec, WinnowError):
            raise self._spec
        asked = self._invocation
        named, forgotten = asked.names(self._name), task.meta["forgotten"]
        beyond = self._last_step != "fetch"
        return Work(
            self._workspace, self._spec, asked.offline, asked.refresh, named, forgotten, beyond
        )

    def _refusal(self, step: Step) -> list[str] | None:
        if step.name != self._last_step:
            return None
        return outcome.refusal(self._workspace, self._name, step.name)

    def _note(self, stage: str, error: Exception) -> bool:
        if error is self._spec:
            return True
        try:
            outcome.note(self._workspace, self._name, stage, explain(error))
        except EXPECTED:
            return False
        return True

    def _failed(self, message: str) -> TaskFailed:
        return _fail([f"{self._name}: {message}"])


def _fail(lines: list[str]) -> TaskFailed:
    console.say(lines, error=True)
    return TaskFailed(lines[0], report=False)

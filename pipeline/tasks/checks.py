"""The `uptodate` of a stage: doit's check of its config, with a reason that `doit info` shows."""

import inspect
import os
from collections.abc import Callable
from pathlib import Path
from typing import Any

from doit.dependency import UptodateCalculator
from doit.task import Task
from doit.tools import config_changed

from pipeline.model.record import digest_of
from pipeline.tasks.rules import Rule, Work

BUILT = "built"  # among a task's saved values: the hash of each file that it wrote

Values = dict[str, Any]


def files_read(rule: Rule, folder: str) -> list[str]:
    """A file outside the spec's own folder may be missing, which doit would call an error."""
    paths = {name: os.path.normpath(f"{folder}/{name}") for name in rule.reads}
    return [path for name, path in paths.items() if "/" not in name or Path(path).is_file()]


class Check(config_changed, UptodateCalculator):  # type: ignore[misc]
    # doit inspects this for every task at every tick, which would take longer than the check.
    __signature__ = inspect.signature(lambda task, values: None)

    def __init__(
        self,
        ask: Callable[["Check", Task, Values], str | None],
        folder: str,
        after_work: Callable[[], Values] = dict,
    ) -> None:
        super().__init__("")
        self._ask = ask
        self._folder = folder
        self._after_work = after_work
        self._reason: str | None = None

    def configure_task(self, task: Task) -> None:
        super().configure_task(task)
        task.value_savers.append(self._after_work)

    def __call__(self, task: Task, values: Values) -> bool:
        self._reason = self._ask(self, task, values)
        return self._reason is None

    def __repr__(self) -> str:
        return self._reason or "up to date"

    def why(self, rule: Rule, work: Work, task: Task, values: Values) -> str | None:
        if rule.config:
            task.file_dep = set(files_read(rule, self._folder))
            self.config = digest_of(rule.config(work))
            same_config = super().__call__(task, values)
            if work.forgotten:
                return "it has not run yet, failed, or was forgotten"
            if not same_config:
                return "the spec, the settings or Winnow itself changed in a way that bears on it"
            artifacts = work.workspace.artifacts(work.spec.name)
            for name in rule.writes:
                if (sha256 := artifacts.built(name)) is None or sha256 != values[BUILT].get(name):
                    return f"{name} is missing, or is not as this task wrote it"
        return rule.due(work) if rule.due else None

"""One spec in one invocation: its lock, and what becomes of its tasks' errors.

A stage that fails only notes its error, so that the stages after it still do what they can and
`spec:NAME` tells of it. A stage fails in doit's sense where it was asked for by itself.

doit asks whether a task is up to date in its main process, and may run the action in another.
So the lock is taken when asking, and what the action must know travels in the task's `meta`.
"""

from contextlib import nullcontext, suppress
from typing import Any, NoReturn

from doit.exceptions import InvalidCommand, TaskFailed
from doit.task import Task

from pipeline.model.errors import BusyError, WinnowError
from pipeline.model.spec import Spec
from pipeline.stages import outcome
from pipeline.stages.run import locking, summary
from pipeline.stages.run.errors import EXPECTED, explain
from pipeline.store.crawl import crawls
from pipeline.store.db import stage_errors
from pipeline.store.files import logs
from pipeline.store.files.locks import FileLock
from pipeline.store.files.spool import Spool
from pipeline.store.workspace import Workspace
from pipeline.tasks import backend, computing, console
from pipeline.tasks.checks import BUILT, Check
from pipeline.tasks.comparison import COMPARE, rules_of
from pipeline.tasks.invocation import Invocation
from pipeline.tasks.rules import Rule, Work

_CRAWLING = ("robots", "fetch")
_BUSY = "it is already running in another process"


class Job:
    def __init__(
        self, workspace: Workspace, invocation: Invocation, name: str, spec: Spec | WinnowError
    ) -> None:
        self.name = name
        self.spec = spec
        self.rules = rules_of(spec)
        self._stages = [rule.name for rule in self.rules]
        self._workspace = workspace
        self._invocation = invocation
        self._artifacts = workspace.artifacts(name)
        self._ahead = Spool(workspace.state)
        self._lock: FileLock | None = None
        self._skipped: str | None = None
        self._ending: dict[str, Any] = {"idle": True}  # the `meta` of `spec:NAME`
        self.is_resting = isinstance(spec, Spec) and not spec.enabled and not invocation.names(name)
        if self.is_resting and any(invocation.selects(s, name) for s in (*self._stages, "spec")):
            self._skipped = "it has `enabled: false`"

    def __reduce__(self) -> NoReturn:
        """A process that is spawned, as on macOS, would get a copy without the spec's lock."""
        raise InvalidCommand(
            "-P process needs a Python that starts processes by fork, which this one does not. "
            "Leave it out: specs run side by side as threads"
        )

    def why(self, rule: Rule, check: Check, task: Task, values: dict[str, Any]) -> str | None:
        """Why the stage has work, apart from the files that it reads, which doit looks at."""
        self._invocation.resolve(check.tasks_dict)
        if self._invocation.command != "run":
            return self._look(rule, check, task, values)
        task.meta = meta = self._meta(rule, values)
        try:
            if not self._claim(task) or not self._can_run(rule):
                meta["passed"] = True
                backend.pass_over(task)
            elif reason := check.why(rule, self._work(meta), task, values):
                return reason
            elif meta["asked_to_crawl"] or rule.name not in _CRAWLING:
                outcome.note(self._workspace, self.name, rule.name, None)
            return "it must fail" if self._refusal(rule, meta) else None
        except EXPECTED as error:
            return explain(error)  # the action meets the same error, and reports it

    def run(self, rule: Rule, task: Task) -> dict[str, Any] | TaskFailed:
        meta, values = task.meta, {}
        try:
            if "error" in meta:
                raise WinnowError(meta["error"])
            if "passed" not in meta:
                values = self._build(rule, meta)
            refusal = self._refusal(rule, meta)
        except EXPECTED as error:  # one that could not be noted
            return _fail([f"{self.name}: {explain(error)}"])
        finally:
            self._workspace.db.release()
        return _fail(refusal, quietly=meta["whole"]) if refusal else values

    def note_work(self) -> dict[str, Any]:
        self._ending["idle"] = False
        return {}

    def prepare(self, check: Check, task: Task, values: dict[str, Any]) -> str:
        """The `uptodate` of `spec:NAME`."""
        if self._invocation.command == "run":
            self._invocation.resolve(check.tasks_dict).add(task.name)
            task.meta = self._ending
            stages = (f"{stage}:{self.name}" for stage in self._stages)
            task.meta["ignored"] = next((s for s in stages if check.get_val(s, "ignore:")), None)
            if task.meta["ignored"] == f"fetch:{self.name}":
                backend.ignore_for_now([f"robots:{self.name}"])
            with suppress(*EXPECTED):
                self._claim(task)
        return "it always runs, to say how things stand"

    def conclude(self, task: Task) -> TaskFailed | None:
        ignored = task.meta["idle"] and task.meta["ignored"]
        try:
            if skipped := task.meta.get("skipped") or (ignored and f"{ignored} is ignored"):
                console.say([f"{self.name}: skipped, as {skipped}"])
                return None
            if "error" in task.meta:
                raise WinnowError(task.meta["error"])
            start, idle, offline = task.meta["start"], task.meta["idle"], self._invocation.offline
            with computing.turn():
                result = outcome.conclude(
                    self._workspace, self.name, self.spec, start, idle, offline
                )
        except EXPECTED as error:
            return _fail([f"{self.name}: {explain(error)}"])
        finally:
            self._workspace.db.release()
            if self._lock:
                self._lock.release()
        if not result.ok:
            return _fail(result.lines)
        console.say(result.lines)
        return None

    def clean(self, names: tuple[str, ...], dryrun: bool) -> None:
        paths = [path for path in map(self._artifacts.path, names) if path.exists()]
        if paths and not dryrun:
            try:
                with locking.holding(self._workspace, self.name):
                    for path in paths:
                        path.unlink(missing_ok=True)
            except EXPECTED as error:
                console.say([f"{self.name}: not cleaned: {explain(error)}"], error=True)
                return
        done = "would remove" if dryrun else "removed"
        console.say(f"{self.name}: {done} {self._workspace.shown(path)}" for path in paths)

    def _look(self, rule: Rule, check: Check, task: Task, values: dict[str, Any]) -> str | None:
        """For `doit list` and `doit info`, which take no lock and write nothing."""
        try:
            if rule.reads and rule.name != COMPARE.name and not self._has_pages():
                return "no pages are stored yet"
            return check.why(rule, self._work(self._meta(rule, values)), task, values)
        except EXPECTED as error:
            return explain(error)
        finally:
            self._workspace.db.release()

    def _meta(self, rule: Rule, values: dict[str, Any]) -> dict[str, Any]:
        asked, task = self._invocation, f"{rule.name}:{self.name}"
        whole = f"spec:{self.name}" in asked.tasks
        crawling = whole or any(f"{stage}:{self.name}" in asked.tasks for stage in _CRAWLING)
        return {
            "whole": whole,
            "strict": task in asked.awaited or (task in asked.tasks and not whole),
            "asked_to_crawl": crawling or asked.command != "run",
            "forgotten": BUILT not in values,
        }

    def _work(self, meta: dict[str, Any]) -> Work:
        if isinstance(self.spec, WinnowError):
            raise self.spec
        asked = self._invocation
        # A file that is asked for by name needs pages, but not newer ones.
        first = self.name in asked.wants_file_of and not self._has_pages()
        online = (meta["asked_to_crawl"] or first) and not asked.offline
        patient = not asked.names(self.name)
        forgotten, ahead = meta["forgotten"], self._ahead if meta["whole"] else None
        return Work(self._workspace, self.spec, online, asked.refresh, patient, forgotten, ahead)

    def _claim(self, task: Task) -> bool:
        """Whether this process may work on the spec. Once turned away, it stays away."""
        if self._lock is None and self._skipped is None:
            try:
                self._lock = locking.take(self._workspace, self.name)
                self._ending["start"] = summary.start(self._workspace, self.name)
            except BusyError:
                self._skipped = _BUSY
                backend.ignore_for_now(self._invocation.waiting_for(self.name))
                if f"spec:{self.name}" not in self._invocation.tasks:
                    console.say([f"{self.name}: skipped, as {_BUSY}"])
            except EXPECTED as error:
                task.meta["error"] = explain(error)
                raise
        task.meta["skipped"] = self._skipped
        return self._skipped is None

    def _can_run(self, rule: Rule) -> bool:
        """Whether the files that it reads are there, and were made from today's spec."""
        if isinstance(self.spec, WinnowError):
            return False
        if not rule.reads or rule.name == COMPARE.name:
            return True
        makers = [r.name for r in self.rules if r.reads and set(r.writes) & set(rule.reads)]
        crawl = crawls.latest(self._workspace.db, self.name, fetched=True)
        listed = crawl and (
            self.spec.compare or self._artifacts.built("manifest.jsonl", crawl.manifest)
        )
        return bool(listed) and not self._errors(makers)

    def _build(self, rule: Rule, meta: dict[str, Any]) -> dict[str, Any]:
        try:
            work = self._work(meta)
            turn = nullcontext() if rule.waits(work) else computing.turn()
            self._workspace.db.release()  # hundreds of specs may wait for their turn
            with turn, logs.stage(self._workspace, self.name, rule.name):
                rule.run(work)
        except Exception as error:
            try:
                outcome.note(self._workspace, self.name, rule.name, explain(error))
            except EXPECTED:
                raise error from None
            if not isinstance(error, EXPECTED):
                raise
            return {}
        outcome.note(self._workspace, self.name, rule.name, None)
        return {BUILT: {name: self._artifacts.built(name) for name in rule.writes}}

    def _refusal(self, rule: Rule, meta: dict[str, Any]) -> list[str] | None:
        if not meta["strict"] or meta["skipped"]:
            return None
        if isinstance(self.spec, WinnowError):
            return [f"{self.name}: {self.spec}"]
        stages = self._stages[: self._stages.index(rule.name) + 1]
        if not meta["asked_to_crawl"] and self._has_pages():
            stages = [stage for stage in stages if stage not in _CRAWLING]
        return self._errors(stages) or outcome.refusal(self._workspace, self.name, rule.name)

    def _errors(self, stages: list[str]) -> list[str]:
        noted = stage_errors.of_spec(self._workspace.db, self.name) if stages else ()
        return [*{f"{self.name}: {e.message}": 0 for e in noted if e.stage in stages}]

    def _has_pages(self) -> bool:
        return crawls.latest(self._workspace.db, self.name, fetched=True) is not None


def _fail(lines: list[str], *, quietly: bool = False) -> TaskFailed:
    if not quietly:
        console.say(lines, error=True)
    return TaskFailed(lines[0], report=False)

"""The task graph: the rules, applied to each spec of a workspace."""

import os
import resource
import sys
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from doit.exceptions import InvalidCommand, InvalidDodoFile

from pipeline.model.errors import SettingsError, StoreError, WinnowError
from pipeline.model.settings import Settings
from pipeline.model.spec import Chain, Compare, Fetch, Spec
from pipeline.spec import load_settings
from pipeline.spec.catalog import no_such_spec
from pipeline.stages import deliver
from pipeline.stages.run import specs
from pipeline.store.db.database import check_sqlite
from pipeline.store.workspace import Workspace
from pipeline.tasks import console, upkeep
from pipeline.tasks.checks import Check, files_read
from pipeline.tasks.invocation import Invocation
from pipeline.tasks.job import Job
from pipeline.tasks.rules import RULES
from pipeline.upkeep import notifier

MAX_THREADS = 256  # a paced crawl mostly waits, so each spec gets a thread of its own
# A spec at work has its lock, databases, sink and artifacts open, and a socket and a file a host.
FILES_A_THREAD = 24
SPARE_FILES = 64
_SPEC_DOC = "Do all that a spec has to do, and say how it went"
_REPORT = "report.html"
_LIVE_OUTPUT = {"capture": False}

TaskDict = dict[str, Any]


def definitions(dodo: str, default: Sequence[str], variables: Sequence[str]) -> dict[str, Any]:
    invocation = Invocation(sys.argv[1:], variables, Path(dodo).stem)
    workspace = _open(Path(dodo).resolve().parent, invocation)
    # A file whose name doit would refuse must still get its task, to say what is wrong with it.
    found = {name.replace("=", "?"): spec for name, spec in specs.load_all(workspace).items()}
    for name in invocation.specs():
        if name not in found:
            raise InvalidCommand(str(no_such_spec(name, found)))
    if invocation.command == "run":
        console.end_quietly_on_interrupt()
    jobs = [Job(workspace, invocation, name, spec) for name, spec in _by_host(found)]

    def task_winnow() -> Iterator[TaskDict]:
        if invocation.command == "run":
            upkeep.around_run(workspace, found)
        rules = (*RULES, *(rule for job in jobs for rule in job.rules))
        for name, doc in ({rule.name: rule.doc for rule in rules} | {"spec": _SPEC_DOC}).items():
            yield {"basename": name, "name": None, "doc": doc}
        root = os.path.relpath(workspace.root)  # doit has gone to its working folder by now
        tasks = {job: _tasks(invocation, job, _folder(root, job)) for job in jobs}
        yield from _add_targets(workspace, invocation, root, tasks)
        for job, each in tasks.items():
            if isinstance(job.spec, Spec) and job.spec.compare:
                sources = _awake(job.spec.compare, jobs)
                yield _sources_task(invocation, job, each, sources)
            yield from each.values()
        yield upkeep.prune_task(workspace, invocation)

    scheduled = [f"spec:{job.name}" for job in jobs if not job.is_resting] + ["prune"]
    everything = ["spec"] if invocation.command in ("forget", "clean") else scheduled
    invocation.default_tasks = [*everything, *default]
    return {
        "task_winnow": task_winnow,
        "DOIT_CONFIG": {
            "default_tasks": invocation.default_tasks,
            "backend": "winnow",
            "dep_file": str(workspace.state / ".doit.db"),
            "reporter": console.Reporter,
            "continue": True,
            "verbosity": 2,
            "par_type": "thread",
            "num_process": _threads(len(found)),
        },
    }


def _by_host(found: Mapping[str, Spec | WinnowError]) -> list[tuple[str, Spec | WinnowError]]:
    """Each host's first spec, then each one's second, and so on.

    doit starts them in this order. So where there are more specs than threads, those that queue
    for one host do not take all the threads while another host has none.
    """
    turns: defaultdict[str, Iterator[int]] = defaultdict(count)

    def turn(spec: Spec | WinnowError) -> int:
        fetch = spec.fetch if isinstance(spec, Spec) else Fetch()
        place = next(iter((*fetch.start, *fetch.sitemap, *fetch.hosts)), "")
        return next(turns[place.split("://", 1)[-1].partition("/")[0].lower()])

    return sorted(found.items(), key=lambda item: turn(item[1]))


def _threads(specs: int) -> int:
    """As many as may open their files. macOS starts a process with 256, and allows it more."""
    allowed, most = resource.getrlimit(resource.RLIMIT_NOFILE)
    files = SPARE_FILES + MAX_THREADS * FILES_A_THREAD
    files = files if most == resource.RLIM_INFINITY else min(files, most)
    if 0 <= allowed < files:
        resource.setrlimit(resource.RLIMIT_NOFILE, (files, most))
    threads = min(specs, (files - SPARE_FILES) // FILES_A_THREAD)
    return threads if threads > 1 else 0


def _open(root: Path, invocation: Invocation) -> Workspace:
    read_only = invocation.command not in ("run", "clean")
    try:
        check_sqlite()
        workspace = Workspace(root, load_settings(root), read_only=read_only)
        notifier.check(workspace)
        return workspace
    except (SettingsError, StoreError) as error:
        if invocation.command == "run":
            raise InvalidDodoFile(str(error)) from error
        return Workspace(root, Settings(user_agent=""), read_only=True)  # to list and to forget


def _folder(root: str, job: Job) -> str:
    return os.path.normpath(f"{root}/artifacts/{job.name}")


def _tasks(invocation: Invocation, job: Job, folder: str) -> dict[str, TaskDict]:
    """A spec's tasks, by stage. Each follows the one before."""
    name, tasks = job.name, {}
    chain = job.spec.fetch.urls if isinstance(job.spec, Spec) else None
    source = [f"spec:{chain.spec}"] if isinstance(chain, Chain) else []
    before = source if any(invocation.selects(task, name) for task in ("robots", "fetch")) else []
    for rule in job.rules:
        tasks[rule.name] = {
            "doc": rule.doc,
            "task_dep": before,
            # In a run, the check sets these when the task's turn comes: see `_add_targets`.
            "file_dep": [] if invocation.command == "run" else files_read(rule, folder),
            "uptodate": [Check(partial(job.why, rule), folder, job.note_work)],
            "actions": [partial(job.run, rule)],
            "clean": [_Clean(job, rule.cleans)] if rule.cleans else [],
        }
        before = [f"{rule.name}:{name}"]
    tasks["spec"] = {
        "doc": _SPEC_DOC,
        "task_dep": source,
        "setup": before,  # unlike a `task_dep`, one that fails still lets this task say so
        "uptodate": [Check(job.prepare, folder)],
        "actions": [job.conclude],
        "clean": [_Clean(job, (*(n for rule in job.rules for n in rule.cleans), _REPORT))],
    }
    shared = {"name": name, "io": _LIVE_OUTPUT}
    return {s: {"basename": s, "targets": [], **shared, **task} for s, task in tasks.items()}


def _awake(compare: Compare, jobs: list[Job]) -> list[str]:
    """A disabled shop gets no request. Rates are disabled so that only a comparison asks."""
    resting = {job.name for job in jobs if job.is_resting}
    return [name for name in compare.sources if name not in resting or name == compare.rates]


def _sources_task(
    invocation: Invocation, job: Job, tasks: dict[str, TaskDict], sources: list[str]
) -> TaskDict:
    """Brings a comparison's shops up to date. As they are its `setup`, one may fail."""
    name, setup = f"_sources:{job.name}", [f"spec:{source}" for source in sources]

    def why(check: Check, task: object, values: object) -> str | None:
        whole = f"spec:{job.name}" in invocation.resolve(check.tasks_dict)
        return "its shops come first" if whole and not job.is_resting else None

    tasks["compare"]["task_dep"] = [name]
    if not job.is_resting:
        tasks["spec"]["setup"] = [*setup, *tasks["spec"]["setup"]]
    return {"basename": name, "setup": setup, "uptodate": [Check(why, "")], "actions": None}


def _add_targets(
    workspace: Workspace, invocation: Invocation, root: str, tasks: dict[Job, dict[str, TaskDict]]
) -> Iterator[TaskDict]:
    """Make each file the target of a task. Yields a task for each sink that specs share.

    doit runs a task after the one whose target it reads. So in a run the files are targets of
    `spec:NAME`, and a user's task waits for the verdict and the delivery whichever file it reads.
    A file that is asked for by name stays the target of the stage that writes it.
    """
    writers: defaultdict[str, list[TaskDict]] = defaultdict(list)
    named = {os.path.normpath(word): word for word in invocation.words}
    for job, stages in tasks.items():
        folder = _folder(root, job)
        files = {f"{folder}/{name}": rule.name for rule in job.rules for name in rule.writes}
        files[f"{folder}/{_REPORT}"] = "spec"
        for sink in deliver.sink_files(workspace, job.spec) if isinstance(job.spec, Spec) else ():
            files.setdefault(os.path.relpath(sink), "deliver")
        for path, stage in files.items():
            if path in named:
                invocation.wants_file_of.add(job.name)
            stays = invocation.command != "run" or path in named or job.is_resting
            writers[path].append(stages[stage if stays else "spec"])
    for number, (path, (task, *others)) in enumerate(writers.items()):
        spellings = [path, os.path.abspath(path), named.get(path, path)]  # noqa: PTH100
        targets = sorted(set(spellings)) if invocation.command == "run" else [path]
        if others:
            all_of = [f"{each['basename']}:{each['name']}" for each in (task, *others)]
            yield {
                "basename": f"_sink{number}",
                "task_dep": all_of,
                "targets": targets,
                "actions": None,
            }
        else:
            task["targets"] += targets


class _Clean:
    """doit prints a clean action's `repr`, and passes `dryrun` to one that takes it."""

    def __init__(self, job: Job, names: tuple[str, ...]) -> None:
        self._job = job
        self._names = names

    def __call__(self, dryrun: bool) -> None:
        self._job.clean(self._names, dryrun)

    def __repr__(self) -> str:
        return "<remove what can be rebuilt with no request>"

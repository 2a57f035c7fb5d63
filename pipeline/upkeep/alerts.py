"""Telling NOTIFY_URL of each problem once, and once of its end.

Whoever comes by compares how things stand with what was told, so no process has to live to tell
its own news. That record is a file, not a table: it waits for no writer, and outlasts a restore.
"""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

import msgspec

from pipeline.model.errors import WinnowError
from pipeline.model.record import Record, from_json, to_json
from pipeline.model.spec import Spec
from pipeline.model.wording import printable
from pipeline.stages.run import problems
from pipeline.stages.run.errors import EXPECTED, explain
from pipeline.stages.run.problems import HealthProblem, Kind
from pipeline.store.db import runs
from pipeline.store.files import disk, logs
from pipeline.store.files.locks import FileLock
from pipeline.store.workspace import Workspace
from pipeline.upkeep import notifier

MAX_WAITING = 200
MAX_IN_ONE_MESSAGE = 20
MAX_NEWS_CHARACTERS = 500

_RECOVERIES: dict[Kind, str] = {
    "truncation": "a crawl got to its end",
    "unconfirmed": "its rows are current again",
    "failing": "no page keeps failing",
    "refusal": "it is asked again",
    "disk": "they are within their limit again",
    "space": "it has room again",
}
_ALL_WELL = "all is well again"
_WHOLE = "the workspace"


class _News(Record, frozen=True):
    subject: str
    text: str
    trouble: bool


class _Told(Record, frozen=True):
    open: tuple[HealthProblem, ...] = ()
    waiting: tuple[_News, ...] = ()


def notify(workspace: Workspace, specs: Mapping[str, Spec | WinnowError]) -> bool:
    """Send what is new. False if some of it did not arrive, and waits for the next call."""
    url = workspace.settings.notify_url
    if url is None:
        return True
    path = workspace.state / "alerts.json"
    stuck = path.with_suffix(".stuck")  # an empty file, which even a full disk takes
    with FileLock(workspace.state / "locks" / "upkeep.alerts.lock"):
        try:
            told = _record(workspace, specs, path, was_stuck=stuck.exists())
        except EXPECTED as error:
            text = printable(f"{_WHOLE}: it cannot keep its records: {explain(error)}")
            if not stuck.exists() and not _send(workspace, url, (_News(_WHOLE, text, True),)):
                return False
            stuck.touch()
            return True
        stuck.unlink(missing_ok=True)
        while batch := told.waiting[:MAX_IN_ONE_MESSAGE]:
            if not _send(workspace, url, batch):
                return False
            told = _Told(told.open, told.waiting[len(batch) :])
            disk.write(path, to_json(told))
    return True


def _record(
    workspace: Workspace, specs: Mapping[str, Spec | WinnowError], path: Path, *, was_stuck: bool
) -> _Told:
    before = _Told()
    with suppress(FileNotFoundError, msgspec.DecodeError, UnicodeError):
        before = from_json(path.read_bytes(), _Told)
    found = _problems(workspace, specs)
    lasting = tuple(p for p in before.open if not _came_back(workspace, p, found))
    waiting = before.waiting
    if was_stuck:
        waiting += (_News(_WHOLE, f"{_WHOLE}: recovered: it keeps its records again", False),)
    told = _updated(_Told(lasting, waiting), found, specs)
    if told != before:
        disk.write(path, to_json(told))
    return told


def _came_back(workspace: Workspace, old: HealthProblem, found: list[HealthProblem]) -> bool:
    """An approval or an unblocking may end a problem between two looks. The next one is news."""
    now = next((p for p in found if _identity(p) == _identity(old)), None)
    if now and old.kind == "quarantine":
        baseline = runs.baseline(workspace.db, old.subject)
        return baseline is not None and (old.run_id or 0) <= baseline.id < (now.run_id or 0)
    return now is not None and old.kind == "refusal" and now.since != old.since


def _problems(workspace: Workspace, specs: Mapping[str, Spec | WinnowError]) -> list[HealthProblem]:
    found = [p for name, spec in specs.items() for p in problems.of_spec(workspace, name, spec)]
    return [*found, *problems.of_hosts(workspace), *problems.of_disk(workspace)]


def _updated(told: _Told, found: list[HealthProblem], specs: Mapping[str, object]) -> _Told:
    """A spec that goes from a quarantine to a failure has not recovered: its episode goes on."""
    known = {_identity(problem) for problem in told.open}
    new = list({_identity(p): p for p in found if _identity(p) not in known}.values())
    episodes = {_episode(problem) for problem in found}
    ended = {_episode(p): p for p in told.open if _episode(p) not in episodes}
    news = [_News(p.subject, printable(_one_line(p), MAX_NEWS_CHARACTERS), True) for p in new]
    news += [
        _News(p.subject, f"{p.subject}: recovered: {_RECOVERIES.get(p.kind, _ALL_WELL)}", False)
        for p in ended.values()
        if p.kind in ("refusal", "space") or p.subject in (*specs, problems.SNAPSHOTS)
    ]
    still_open = (problem for problem in told.open if _episode(problem) in episodes)
    return _Told((*still_open, *new), (*told.waiting, *news)[-MAX_WAITING:])


def _episode(problem: HealthProblem) -> tuple[str, str | None]:
    if problem.kind == "robots":
        return problem.subject, problem.since
    return problem.subject, problem.kind if problem.kind in _RECOVERIES else None


def _identity(problem: HealthProblem) -> tuple[object, ...]:
    return *_episode(problem), problem.kind


def _one_line(problem: HealthProblem) -> str:
    return " ".join(str(problem).split("\n"))


def _send(workspace: Workspace, url: str, batch: tuple[_News, ...]) -> bool:
    trouble = any(news.trouble for news in batch)
    subjects = ", ".join(dict.fromkeys(news.subject for news in batch if news.trouble == trouble))
    title = printable(f"Winnow: {'look at' if trouble else 'recovered:'} {subjects}", 150)
    body = "\n".join(news.text for news in batch)
    sent = notifier.send(url, title, body, trouble=trouble)
    logs.write(workspace, "notify", level="info" if sent else "error", sent=sent, message=body)
    return sent

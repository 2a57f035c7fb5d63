"""The health of a whole workspace. Looking changes no run and contacts nobody."""

from collections.abc import Iterator

from pipeline.model.clock import from_stamp, to_stamp
from pipeline.model.errors import WinnowError
from pipeline.model.record import Record
from pipeline.model.run import Run, State
from pipeline.model.spec import Spec
from pipeline.model.wording import span
from pipeline.stages import deliver
from pipeline.stages.run import locking, media, problems, schedule, specs, summary
from pipeline.stages.run.problems import HealthProblem
from pipeline.stages.run.seeds import asked, seeds_of
from pipeline.store.crawl import crawls, hosts
from pipeline.store.crawl.hosts import HostState
from pipeline.store.db import runs
from pipeline.store.files import usage
from pipeline.store.files.usage import Usage
from pipeline.store.rows import accepted
from pipeline.store.workspace import Workspace

MAX_STALE_LISTED = 100
LONGEST_GRACE_SECONDS = 86400


class StaleKey(Record, frozen=True):
    key: str
    since: str
    age_seconds: int


class SpecStatus(Record, frozen=True):
    name: str
    enabled: bool
    schedule: str | None  # None if the spec is broken
    state: State | None  # of its last run
    last_run: Run | None
    last_good_run: Run | None
    next_due: str | None  # None if it is broken or not enabled; in the past if it is due
    overdue: bool
    stale_count: int
    stale: tuple[StaleKey, ...]  # those that waited longest
    problems: tuple[HealthProblem, ...]  # what needs a person
    notices: tuple[HealthProblem, ...]  # what is only worth knowing
    shops: tuple[str, ...] = ()  # of a comparison


class Status(Record, frozen=True):
    ok: bool
    at: str
    specs: tuple[SpecStatus, ...]
    hosts: tuple[HostState, ...]
    snapshots: Usage
    problems: tuple[HealthProblem, ...]  # of the specs, the hosts and the disk
    notices: tuple[HealthProblem, ...]


def report(workspace: Workspace) -> Status:
    each = tuple(_of_spec(workspace, *found) for found in specs.load_all(workspace).items())
    snapshots = usage.of_snapshots(workspace)
    found = [problem for spec in each for problem in spec.problems + spec.notices]
    found += [*problems.of_hosts(workspace), *problems.of_disk(workspace)]
    urgent, notices = _sorted_out(found)
    states = tuple(hosts.states(workspace))
    return Status(not urgent, workspace.clock.stamp(), each, states, snapshots, urgent, notices)


def _of_spec(workspace: Workspace, name: str, spec: Spec | WinnowError) -> SpecStatus:
    db, now = workspace.db, workspace.clock.now()
    found = list(problems.of_spec(workspace, name, spec))
    last, good, stale = runs.current(db, name), runs.baseline(db, name), accepted.stale(db, name)
    due, compare = None, spec.compare if isinstance(spec, Spec) else None
    if isinstance(spec, Spec):
        busy = locking.is_held(workspace, name)
        if spec.enabled and not busy:
            found += (
                _behind(workspace, spec) if spec.compare else _overdue(workspace, spec, last, good)
            )
        if good and not busy and not any(problem.kind == "trouble" for problem in found):
            found += _undelivered(workspace, spec, good)
        if spec.fetch.media and not busy:
            found += (
                HealthProblem("files", name, line) for line in media.shortfall(workspace, name)
            )
        if result := good and crawls.get(db, good.crawl_id).result:
            found += (HealthProblem("kept", name, line) for line in summary.kept_pages(result))
        due = to_stamp(_next_due(workspace, spec)) if spec.enabled else None
    urgent, notices = _sorted_out(found)
    return SpecStatus(
        name=name,
        enabled=not isinstance(spec, Spec) or spec.enabled,
        schedule=_schedule(spec) if isinstance(spec, Spec) else None,
        state=last.state if last else None,
        last_run=last,
        last_good_run=good,
        next_due=due,
        overdue=any(problem.kind == "overdue" for problem in found),
        stale_count=len(stale),
        stale=tuple(
            StaleKey(key.key, key.since, int(now - from_stamp(key.since)))
            for key in stale[:MAX_STALE_LISTED]
        ),
        problems=urgent,
        notices=notices,
        shops=tuple(shop.spec for shop in compare.shops) if compare else (),
    )


def _sorted_out(
    found: list[HealthProblem],
) -> tuple[tuple[HealthProblem, ...], tuple[HealthProblem, ...]]:
    return tuple(p for p in found if p.needs_person), tuple(p for p in found if not p.needs_person)


def _schedule(spec: Spec) -> str:
    return "after its shops" if spec.compare else spec.schedule.text


def _next_due(workspace: Workspace, spec: Spec) -> float:
    try:
        if spec.compare:
            shops = [specs.load(workspace, shop.spec) for shop in spec.compare.shops]
            return min(
                _next_due(workspace, shop) for shop in [s for s in shops if s.enabled] or shops
            )
        digest = asked(spec, seeds_of(workspace, spec))
    except WinnowError:  # the next tick tries, and records why it cannot start
        return workspace.clock.now()
    return schedule.due_at(workspace, spec, digest) or workspace.clock.now()


def _overdue(
    workspace: Workspace, spec: Spec, run: Run | None, good: Run | None
) -> Iterator[HealthProblem]:
    """Cron may tick only once a slot, so a crawl is late when a whole slot, or a day, has gone."""
    if last := crawls.latest(workspace.db, spec.name):
        due = schedule.due_at(workspace, spec, last.asked) or from_stamp(last.started_at)
    else:
        due = workspace.path(spec.file).stat().st_mtime
    now = workspace.clock.now()
    late = now - due
    if last and schedule.after_crawl(spec.schedule, from_stamp(last.started_at), now) is None:
        message = f"overdue: a fast clock dated its last crawl {last.started_at}. Run `doit`"
        yield HealthProblem("overdue", spec.name, message)
    grace = min(schedule.slot_length(spec.schedule, due), LONGEST_GRACE_SECONDS)
    if late > grace:
        message = f"overdue: a crawl has been due for {span(late)}. Is cron running `doit`?"
        yield HealthProblem("overdue", spec.name, message, since=to_stamp(due))
    elif good and run and run.state == "running" and last and last.fetched:
        due = schedule.next_slot(spec.schedule, from_stamp(good.observed_at))
        if now - due > grace:
            message = f"overdue: run {run.id} has its pages, but no verdict. Run `doit`"
            yield HealthProblem("overdue", spec.name, message, since=to_stamp(due))


def _behind(workspace: Workspace, spec: Spec) -> Iterator[HealthProblem]:
    """A comparison is late when its shops go on without it. They tell of their own lateness."""
    assert spec.compare
    last = crawls.latest(workspace.db, spec.name)
    since = from_stamp(last.started_at) if last else workspace.path(spec.file).stat().st_mtime
    for shop in spec.compare.shops:
        table = runs.baseline(workspace.db, shop.spec)
        if table and (lag := from_stamp(table.observed_at) - since) > LONGEST_GRACE_SECONDS:
            message = f"overdue: it is {span(lag)} behind {shop.spec}. Is cron running `doit`?"
            yield HealthProblem("overdue", spec.name, message, since=to_stamp(since))
            return


def _undelivered(workspace: Workspace, spec: Spec, baseline: Run) -> Iterator[HealthProblem]:
    state = deliver.state(workspace, spec, baseline)
    if state.owed:
        message = (
            f"run {baseline.id} is not known to be delivered to {state.sink}. "
            f"`doit run deliver:{spec.name}` sends what that lacks"
        )
        yield HealthProblem("undelivered", spec.name, message, baseline.id, baseline.finished_at)

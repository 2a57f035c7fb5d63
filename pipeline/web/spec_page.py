"""Gathering a spec's runs, and its trends in rows and fill rates."""

from collections import defaultdict

from pipeline.model.errors import NotFoundError, WinnowError
from pipeline.model.run import Run
from pipeline.model.wording import count
from pipeline.report.charts import DataPoint
from pipeline.report.comparing import MAX_FIELDS, fill_rate
from pipeline.report.formats import percent
from pipeline.report.live_views import PAGE_SIZE, Paged, RunsView, Trends, page_count
from pipeline.spec import spec_names
from pipeline.stages.report.standing import load
from pipeline.store.db import runs, specs, verdicts
from pipeline.store.rows import browsing
from pipeline.store.workspace import Workspace

TREND_RUNS = 30


def require(workspace: Workspace, name: str) -> None:
    """A spec has pages as long as it has a file or a run."""
    if name not in spec_names(workspace.root) and name not in specs.names(workspace.db):
        raise NotFoundError(f"there is no spec named {name!r}")


def retired(workspace: Workspace) -> list[str]:
    """The specs that have runs, but no file any more."""
    return sorted(set(specs.names(workspace.db)) - set(spec_names(workspace.root)))


def held(workspace: Workspace, name: str) -> list[Run]:
    """The runs that were quarantined since the table last moved, oldest first."""
    baseline, last = runs.baseline(workspace.db, name), runs.last_verdict(workspace.db, name)
    if last is None or last.state != "quarantined":
        return []
    return [*reversed(runs.held_between(workspace.db, baseline, last) if baseline else []), last]


def runs_of(workspace: Workspace, name: str, number: int) -> RunsView:
    require(workspace, name)
    total = browsing.count_runs(workspace.db, name)
    number = min(number, page_count(total))
    found = browsing.some_runs(workspace.db, name, (number - 1) * PAGE_SIZE, PAGE_SIZE)
    spec = load(workspace, name)
    error = str(spec) if isinstance(spec, WinnowError) else None
    compares = not isinstance(spec, WinnowError) and spec.compare is not None
    listed = Paged(tuple(found), total, number)
    return RunsView(name, listed, trends(workspace, name), error, compares)


def trends(workspace: Workspace, name: str) -> Trends:
    rows: list[DataPoint] = []
    filled: list[DataPoint] = []
    fields: defaultdict[str, list[DataPoint]] = defaultdict(list)
    latest: list[str] = []
    for at, run in enumerate(reversed(runs.newest_first(workspace.db, name, TREND_RUNS))):
        if recorded := verdicts.find(workspace.db, run.id):
            stats = recorded.stats
            label = f"run {run.id}: {count(stats.rows, 'row')}"
            rows.append(DataPoint(at, stats.rows, label, run.state))
            filled += _share(at, run, fill_rate(*stats.fields.values()))
            latest = list(stats.fields)[:MAX_FIELDS]
            for field in latest:
                fields[field] += _share(at, run, fill_rate(stats.fields[field]))
    return Trends(tuple(rows), tuple(filled), {field: tuple(fields[field]) for field in latest})


def _share(at: int, run: Run, share: float | None) -> list[DataPoint]:
    if share is None:
        return []
    return [DataPoint(at, share, f"run {run.id}: {percent(share)}", run.state)]

"""What happened in a run and what to do next, in a few plain lines."""

from collections.abc import Iterator, Sequence

from pipeline.model.clock import from_stamp
from pipeline.model.crawl import CrawlResult
from pipeline.model.delivery import DeliveryState
from pipeline.model.quality import Example, Finding
from pipeline.model.record import Record
from pipeline.model.run import Run
from pipeline.model.spec import Spec
from pipeline.model.wording import contrasted, count, shown, span
from pipeline.stages import deliver
from pipeline.stages.run import media
from pipeline.store.crawl import crawls
from pipeline.store.db import runs, verdicts
from pipeline.store.db.database import Database
from pipeline.store.db.verdicts import VerdictRecord
from pipeline.store.ledger import deliveries
from pipeline.store.ledger.deliveries import Position
from pipeline.store.rows import accepted, row_sets
from pipeline.store.workspace import Workspace

_LISTED = 5


def summarize(
    workspace: Workspace, spec: Spec | None, run: Run, examples: int | None = 2
) -> list[str]:
    """A headline, and indented details. Without the spec, nothing is said of its sink."""
    details = [
        *_pages(workspace, run),
        *_warnings(workspace, run),
        *media.summary(workspace, run),
        *_rows(workspace, run),
        *_verdict(workspace, run, examples),
        *(_delivery(run, deliver.state(workspace, spec, run)) if spec else ()),
        *stale_keys(workspace, run.spec, run),
    ]
    return [headline(run), *(f"  {line}" for line in details)]


class Start(Record, frozen=True):
    """How a spec stood before an invocation worked on it."""

    run: Run | None
    deliveries: Position


def start(workspace: Workspace, name: str) -> Start:
    return Start(runs.current(workspace.db, name), deliveries.position(workspace.db, name))


def work_done(workspace: Workspace, spec: Spec, run: Run, start: Start, idle: bool) -> list[str]:
    """What one invocation did, where an earlier one's counts would read as new work."""
    old = start.run if start.run and start.run.id == run.id else None
    judged = old is None or old.state != run.state
    details = [
        *(() if old and old.state != "running" else _pages(workspace, run)),
        *_warnings(workspace, run),
        *media.summary(workspace, run),
        *(_rows(workspace, run) if judged or run.quarantined else ()),
        *(_verdict(workspace, run, 2) if judged or run.quarantined else ()),
    ]
    state = None if idle else deliver.state(workspace, spec, run, start.deliveries)
    if state and (judged or state.sent or state.owed):
        if not judged and (approval := runs.approval(workspace.db, run.id)):
            details.append(f"approved: {approval.reason}")
        details += _delivery(run, state)
    elif run.state == "succeeded":
        sinks = ", ".join(sink.deliver.shown for sink in spec.by_sink())
        what = "nothing to do since then" if idle else "checked again, and nothing changed"
        details.insert(0, f"{what}: {sinks} {'are' if spec.sinks else 'is'} up to date")
    details += stale_keys(workspace, run.spec, run)
    return [headline(run), *(f"  {line}" for line in details)]


def headline(run: Run) -> str:
    state = {"running": "has no verdict yet", "quarantined": "is quarantined"}.get(run.state)
    reason = f": {run.reason}" if run.state == "failed" else ""
    return f"{run.spec}: run {run.id} {state or run.state}{reason}"


def stale_keys(workspace: Workspace, name: str, run: Run | None = None) -> Iterator[str]:
    """The keys that keep old values. With `run`, only if that is the baseline."""
    if run and run != runs.baseline(workspace.db, name):
        return
    if stale := accepted.stale(workspace.db, name):
        now = workspace.clock.now()
        listed = [f"{key.key} ({span(now - from_stamp(key.since))})" for key in stale[:_LISTED]]
        yield f"{count(len(stale), 'stale key')}, by age: {_some(listed, len(stale))}"


def learnt(db: Database, recorded: VerdictRecord | None) -> Iterator[str]:
    """Each limit that was widened when the run was judged, with the approval behind it."""
    for run_id, limit in recorded.verdict.learnt if recorded else ():
        approval = runs.approval(db, run_id)
        how = f"was approved: {approval.reason}" if approval else "was accepted by drift.settle"
        yield f"{limit}, since run {run_id} {how}"


def taught(recorded: VerdictRecord | None) -> list[str]:
    """Each limit that was widened by accepting the run."""
    return [f"learnt from it: {limit}" for limit in recorded.verdict.teaches] if recorded else []


def _pages(workspace: Workspace, run: Run) -> Iterator[str]:
    result = crawls.get(workspace.db, run.crawl_id).result
    if result is None:
        return
    if result.shops:
        yield f"compared {', '.join(result.shops)}"
    elif run.crawl_id != run.id:
        yield f"extracted again from the pages of run {run.crawl_id}, with no request"
    else:
        parts = _present(
            (result.pages_from_cache, "unchanged"),
            (result.pages_failed, "failed"),
            (result.pages_forbidden, "forbidden by robots.txt"),
        )
        requests = count(result.requests, "request")
        yield f"{count(result.pages_fetched, 'page')} read{parts}, {requests}"
        yield from kept_pages(result)
    if run.state == "failed":
        return
    if result.truncated:
        yield f"truncated by the ceiling on {result.truncated}: the next crawl goes on from there"
    if result.gaps:
        yield _incomplete(result.gaps)
    yield from result.notes[:_LISTED]


def kept_pages(result: CrawlResult) -> Iterator[str]:
    if result.recheck and result.recheck.oldest:
        pages, day = count(result.recheck.kept, "page"), result.recheck.oldest[:10]
        yield f"{pages} not asked for (fetch.recheck), the oldest last read on {day}"


def _warnings(workspace: Workspace, run: Run) -> Iterator[str]:
    result = crawls.get(workspace.db, run.crawl_id).result
    return (f"warning: {warning}" for warning in (result.warnings if result else ()))


def _incomplete(gaps: Sequence[str]) -> str:
    listed = _some(gaps[:_LISTED], len(gaps), "; ")
    return f"incomplete, so rows that it may have missed stay: {listed}"


def _rows(workspace: Workspace, run: Run) -> Iterator[str]:
    if run.edition is None:
        return
    recorded = verdicts.find(workspace.db, run.id)
    line = count(run.rows_extracted, "row") + _present(
        (run.rows_invalid, "invalid"),
        (run.rows_pending, "waiting for a detail page"),
        (run.rows_withheld, "more kept behind forbidden links"),
        (recorded.stats.filtered if recorded else 0, "more filtered out"),
    )
    if run.applied:
        changes = accepted.count_changes(workspace.db, run)
        line += (
            f": {changes.added:,} added, {changes.changed:,} changed, {changes.removed:,} removed"
        )
    yield line
    for field, rows in recorded.stats.noted.items() if recorded else ():
        yield f"{field} is optional, and null in {count(rows, 'row')} where it could not be read"
    for row in row_sets.invalid_rows(workspace.db, run, 1) if run.rows_invalid else ():
        error = row.errors[0]
        yield f"invalid, for example: {row.key or row.url}: {error.field or 'row'}: {error.message}"


def _verdict(workspace: Workspace, run: Run, examples: int | None) -> Iterator[str]:
    recorded = verdicts.find(workspace.db, run.id)
    if recorded is None or run.state == "failed":
        return
    if pages := recorded.unreadable:
        unread = count(len(pages), "page")
        yield f"{unread} could not be read, such as {pages[0].url}: {pages[0].reason}"
    yield from absences(run, recorded)
    if run.quarantined or examples is None:
        yield from (f"learnt: {line}" for line in learnt(workspace.db, recorded))
    if approval := runs.approval(workspace.db, run.id):
        yield f"approved: {approval.reason}"
    elif not recorded.verdict.compared:
        yield "not compared with an earlier run: only the absolute checks applied"
    if run.applied:
        yield from taught(recorded)
    if run.quarantined or examples is None:
        for finding in recorded.verdict.findings:
            yield from _finding(finding, examples)
    if run.quarantined:
        yield f"nothing of it was delivered. For more: winnow show {run.id}, winnow diff {run.id}"
        result = crawls.get(workspace.db, run.crawl_id).result
        has_pages = not (result and result.shops)
        if has_pages and not all(finding.is_growth for finding in recorded.verdict.findings):
            yield f"if the site changed its layout: winnow repair {run.spec}"
        yield f'if the rows are right: winnow approve {run.id} --reason "..."'
    elif not run.applied:
        yield "a newer run is the baseline, so the current table stays as it is"


def absences(run: Run, recorded: VerdictRecord) -> Iterator[str]:
    """What became of the accepted rows that the run lacks."""
    if recorded.gaps:
        yield _incomplete(recorded.gaps)
    yield from recorded.remarks
    if recorded.missing and run.applied:
        why = "an unusual loss" if recorded.verdict.waits else "not where they were"
        yield f"{count(recorded.missing, 'missing row')} ({why}) kept until a later crawl agrees"
    if recorded.verdict.settled:
        yield "accepted by drift.settle: it bears out the crawls that were held before it"


def _delivery(run: Run, whole: DeliveryState) -> Iterator[str]:
    for state in whole.sinks or (whole,):
        if state.sent:
            yield f"delivered {state.in_words} to {state.sink}"
        if state.owed:
            yield f"not yet delivered to {state.sink}: `doit run spec:{run.spec}` sends it"
        elif not state.sent and run.state == "succeeded":
            yield f"nothing new to deliver: {state.sink} is up to date"


def _present(*parts: tuple[int, str]) -> str:
    shown = [f"{number:,} {what}" for number, what in parts if number]
    return f" ({', '.join(shown)})" if shown else ""


def _some(listed: Sequence[str], total: int, separator: str = ", ") -> str:
    more = f" and {total - len(listed):,} more" if total > len(listed) else ""
    return separator.join(listed) + more


def _finding(finding: Finding, examples: int | None) -> Iterator[str]:
    """With so many of its example rows, or all of them."""
    yield f"- {finding.message}"
    before = "" if finding.before is None else f"before: {finding.before}; "
    yield f"  check: {finding.check}; {before}after: {finding.after}; limit: {finding.limit}"
    for example in finding.examples[:examples]:
        yield f"  {example.key or 'a row'} at {example.url}"
        yield from (f"    {line}" for line in _old_and_new(example, finding.field))


def _old_and_new(example: Example, field: str | None) -> Iterator[str]:
    sides = {
        side: data.get(field) if field else data
        for side, data in (("old", example.old), ("new", example.new))
        if data is not None
    }
    texts = contrasted(*sides.values()) if len(sides) == 2 else map(shown, sides.values())
    return (f"{side}: {text}" for side, text in zip(sides, texts, strict=True))

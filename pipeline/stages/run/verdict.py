"""Judging a crawl's rows against the baseline, and recording the verdict in one transaction."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from pipeline.model.crawl import MAX_FAILED_SHARE, Crawl, CrawlResult, Failure, Unreadable
from pipeline.model.quality import Baseline, Candidate, Stats
from pipeline.model.row import Row
from pipeline.model.run import Run
from pipeline.model.spec import Extract, Spec
from pipeline.model.wording import count
from pipeline.quality import judge
from pipeline.stages.run import lifecycle, media
from pipeline.store.crawl import crawls
from pipeline.store.db import runs, specs, verdicts
from pipeline.store.db.database import Database
from pipeline.store.db.verdicts import VerdictRecord
from pipeline.store.files.artifacts import Folder
from pipeline.store.rows import acceptance, accepted, row_sets
from pipeline.store.workspace import Workspace


def conclude(workspace: Workspace, spec: Spec, crawl: Crawl, folder: Folder) -> Run:
    """The run that holds these rows of this crawl. An accepted run is never judged again."""
    run = runs.last_of_crawl(workspace.db, spec.name, crawl.id)
    same = row_sets.sha256_of(workspace.db, run) == folder.sha256("rows.jsonl")
    if same and run.state == "succeeded":
        specs.register(workspace.db, spec, workspace.clock.stamp())
        return run
    if not same and run.state != "running":
        run = lifecycle.open_run(workspace, spec, "gate", crawl=run)
    with lifecycle.working(workspace, run, "gate"):
        return _decide(workspace, spec, run, crawl.result or CrawlResult(), folder)


def accept(workspace: Workspace, spec: Spec, run: Run) -> Run:
    """Let a run's rows be delivered. Only one that is newer than the baseline replaces it."""
    db = workspace.db
    with db.write():
        if _follows(run, runs.baseline(db, spec.name)):
            key = specs.get(db, run.spec_id).extract.key_fields
            forbidden = _forbidden(db, run)
            acceptance.apply(db, run, forbidden, key, spec.deliver.removed_after)
        return runs.update(db, run.id, state="succeeded", quarantined=False, reason=None)


def describe(workspace: Workspace, run: Run) -> dict[str, Any]:
    """The content of `drift.json`."""
    recorded = verdicts.find(workspace.db, run.id)
    return {
        "run": run.id,
        "state": run.state,
        "quarantined": run.quarantined,
        "compared": bool(recorded and recorded.verdict.compared),
        "baseline": run.baseline_id,
        "findings": recorded.verdict.findings if recorded else (),
        "notes": recorded.verdict.notes if recorded else (),
        "approval": runs.approval(workspace.db, run.id),
    }


def _decide(workspace: Workspace, spec: Spec, run: Run, result: CrawlResult, folder: Folder) -> Run:
    db, rows = workspace.db, partial(folder.lines, "rows.jsonl", Row)
    stats = folder.read("stats.json", Stats)
    unreadable = folder.read("unreadable.json", tuple[Unreadable, ...])
    edition = row_sets.store(db, spec.name, folder.sha256("rows.jsonl"), rows())
    withheld = acceptance.count_withheld(db, spec.name, edition, _forbidden(db, run))
    complete = not (result.truncated or result.gaps or unreadable)
    gone = frozenset(crawls.urls_with(db, run.crawl_id, "gone"))
    read = frozenset(crawls.urls_with(db, run.crawl_id, "ok"))
    candidate = Candidate(rows, stats, complete, withheld, gone=gone, read=read)
    standard = _standard(db, run)
    baseline = _baseline(db, spec, run, standard) if standard else None
    lenient = media.for_the_gate(workspace, spec, run.crawl_id, stats, baseline)
    verdict = judge(lenient, candidate, baseline, workspace.settings.drift_row_count_tolerance)
    now = workspace.clock.stamp()
    with db.write(durable=True):
        verdicts.save(db, run.id, VerdictRecord(stats, verdict, unreadable))
        run = runs.update(
            db,
            run.id,
            spec_id=specs.register(db, spec, now),
            edition=edition,
            rows_extracted=stats.rows,
            rows_invalid=stats.invalid,
            rows_pending=stats.pending,
            rows_withheld=withheld,
            complete=complete,
            baseline_id=standard and standard.id,
            finished_at=run.finished_at or now,
            cause=None,
        )
        if failure := _too_many_unread(result, unreadable):
            return runs.fail(db, run.id, failure, now)
        if verdict.findings:
            reason = " ".join(finding.message for finding in verdict.findings)
            return runs.update(db, run.id, state="quarantined", quarantined=True, reason=reason)
        return accept(workspace, spec, run)


def _too_many_unread(result: CrawlResult, unreadable: tuple[Unreadable, ...]) -> Failure | None:
    pages = result.pages_fetched + result.pages_failed
    if not unreadable or result.pages_failed + len(unreadable) <= MAX_FAILED_SHARE * pages:
        return None
    first = unreadable[0]
    share = f"{len(unreadable):,} of {count(pages, 'page')}"
    return Failure("spec", f"{share} could not be read, such as {first.url}: {first.reason}")


def _forbidden(db: Database, run: Run) -> list[str]:
    result = crawls.get(db, run.crawl_id).result
    return (
        crawls.urls_with(db, run.crawl_id, "forbidden") if result and result.pages_forbidden else []
    )


def _follows(run: Run, baseline: Run | None) -> bool:
    return baseline is None or (run.crawl_id, run.id) > (baseline.crawl_id, baseline.id)


def _standard(db: Database, run: Run) -> Run | None:
    """The run to compare with: the baseline or, for an older crawl, what was accepted by then."""
    baseline = runs.baseline(db, run.spec)
    return baseline if _follows(run, baseline) else runs.accepted_as_of(db, run.spec, run.crawl_id)


def _baseline(db: Database, spec: Spec, run: Run, standard: Run) -> Baseline | None:
    def rows() -> Iterable[Row]:
        if standard == runs.baseline(db, spec.name):
            return accepted.rows(db, spec.name)
        return (row for row in row_sets.rows(db, standard) if row.valid)

    recorded = verdicts.find(db, standard.id)
    if recorded is None:
        return None
    whole = runs.accepted_as_of(db, spec.name, run.crawl_id, complete=True)
    then, same_crawl = specs.get(db, standard.spec_id).extract, standard.crawl_id == run.crawl_id
    edited = _edited(then, spec.extract) if same_crawl else frozenset()
    key = spec.extract.key_fields
    return Baseline(
        rows=rows,
        stats=recorded.stats,
        memory=recorded.verdict.memory,
        complete_rows=whole.rows_extracted + whole.rows_withheld if whole else None,
        same_crawl=same_crawl,
        edited=edited,
        rekeyed=then.key_fields != key or not edited.isdisjoint(key),
    )


def _edited(then: Extract, now: Extract) -> frozenset[str]:
    def definition(extract: Extract, name: str) -> object:
        field = next((f for f in extract.fields + extract.detail if f.name == name), None)
        schema = extract.schema or {}
        return (
            field or extract.auto,
            field in extract.detail,
            extract.locale if field is None or field.type != "text" else None,
            schema.get("properties", {}).get(name),
            name in schema.get("required", ()),
        )

    names = (column.name for column in now.columns)
    return frozenset(name for name in names if definition(then, name) != definition(now, name))

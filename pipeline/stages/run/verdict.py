"""Judging a crawl's rows against the baseline, and recording the verdict in one transaction."""

from collections.abc import Iterable
from functools import partial
from typing import Any

from msgspec.structs import replace

from pipeline.extract import EXTRACTOR_VERSION
from pipeline.model.crawl import (
    MAX_FAILED_SHARE,
    Crawl,
    CrawlResult,
    Failure,
    Listed,
    PageFacts,
    Unreadable,
)
from pipeline.model.quality import Baseline, Candidate, Stats
from pipeline.model.row import Row
from pipeline.model.run import Run
from pipeline.model.spec import Extract, Spec
from pipeline.model.wording import count
from pipeline.quality import judge
from pipeline.stages.run import lifecycle, media, upgrade
from pipeline.stages.run.evidence import Evidence
from pipeline.stages.run.filtering import Filtering
from pipeline.stages.run.summary import learnt
from pipeline.store.crawl import crawls, pages
from pipeline.store.db import runs, specs, verdicts
from pipeline.store.db.database import Database
from pipeline.store.db.verdicts import VerdictRecord
from pipeline.store.files.artifacts import Folder
from pipeline.store.rows import absence, acceptance, accepted, corrections, row_sets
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
        return _decide(workspace, spec, run, crawl, folder)


def accept(workspace: Workspace, spec: Spec, run: Run) -> Run:
    """Let a quarantined run's rows be delivered, on a person's word."""
    db, crawl = workspace.db, crawls.get(workspace.db, run.crawl_id)
    with db.write():
        recorded = verdicts.find(db, run.id)
        if not (recorded and _follows(run, runs.baseline(db, spec.name))):
            return _succeed(db, run)
        facts, verdict = PageFacts(recorded.unreadable, recorded.listed), recorded.verdict
        vouched = any(finding.is_loss for finding in verdict.findings)
        evidence = Evidence(workspace, spec, crawl, facts, run.edition, vouched=vouched)
        run = runs.update(db, run.id, complete=_is_complete(crawl, facts, evidence))
        verdict = replace(verdict, waits=verdict.waits and not vouched)
        recorded = replace(recorded, verdict=verdict, gaps=evidence.doubts.gaps, listed=())
        return _apply(db, spec, run, evidence, recorded)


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
        "gaps": recorded.gaps if recorded else (),
        "settled": bool(recorded and recorded.verdict.settled),
        "learnt": list(learnt(workspace.db, recorded)),
        "approval": runs.approval(workspace.db, run.id),
    }


def _decide(workspace: Workspace, spec: Spec, run: Run, crawl: Crawl, folder: Folder) -> Run:
    db, rows = workspace.db, partial(folder.lines, "rows.jsonl", Row)
    stats, result = folder.read("stats.json", Stats), crawl.result or CrawlResult()
    facts = PageFacts() if spec.compare else _facts(folder)
    unreadable = facts.unreadable
    upgraded = upgrade.read_table_again(workspace, spec)
    sha256 = folder.sha256("rows.jsonl")
    edition = row_sets.store(db, spec.name, sha256, rows(), dated=spec.compare is not None)
    follows = _follows(run, runs.baseline(db, spec.name))
    evidence = Evidence(workspace, spec, crawl, facts, edition if follows else None)
    complete, withheld = _is_complete(crawl, facts, evidence), evidence.withheld
    effect = evidence.effect(stats) if follows else None
    covered = effect and not result.truncated and effect.unread <= MAX_FAILED_SHARE * effect.before
    read = (page for page in evidence.site.pages if page.outcome == "ok")
    candidate = Candidate(
        rows,
        stats,
        complete or bool(covered),
        withheld,
        gone=evidence.gone,
        read=frozenset(page.address for page in read if not evidence.site.is_row(page)),
        unread=evidence.unread,
        effect=effect,
        gaps=not complete,
        missing_files=media.links_unmet(workspace, spec, crawl.id),
        # A comparison loses only rows whose removal its shops' own gates have waited for.
        removal_waits=spec.deliver.removed_after > 1 or spec.compare is not None,
        run=run.id,
    )
    standard = _standard(db, run)
    baseline = _baseline(db, spec, run, standard, upgraded) if standard else None
    filtering = Filtering(db, spec, folder, edition, candidate, standard)
    tolerance = workspace.settings.drift_row_count_tolerance
    verdict = filtering.explained(judge(spec, *filtering.shown(baseline), tolerance))
    recorded = VerdictRecord(
        stats,
        verdict,
        unreadable,
        gaps=evidence.doubts.gaps,
        remarks=(
            *evidence.doubts.remarks,
            *upgraded.remarks,
            *_advice(workspace, spec, crawl, stats),
        ),
        extractor=EXTRACTOR_VERSION,
        repeats=tuple(sorted(evidence.doubts.repeats)),
        listed=facts.listed if verdict.findings else (),
        filtered=filtering.on_site,
    )
    now = workspace.clock.stamp()
    with db.write(durable=True):
        verdicts.save(db, run.id, recorded)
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
        return _apply(db, spec, run, evidence, recorded) if follows else _succeed(db, run)


def _facts(folder: Folder) -> PageFacts:
    unreadable = folder.read("unreadable.json", tuple[Unreadable, ...])
    return PageFacts(unreadable, tuple(folder.lines("listed.jsonl", Listed)))


def _apply(db: Database, spec: Spec, run: Run, evidence: Evidence, recorded: VerdictRecord) -> Run:
    """Make the run the baseline."""
    key = specs.get(db, run.spec_id).extract.key_fields
    fates = list(evidence.fates(wait=recorded.verdict.waits))
    acceptance.apply(db, run, fates, key, spec.deliver.removed_after)
    waiting = absence.count_missing(db, spec.name)  # only then does it matter what was read when
    pages.replace_reads(db, spec.name, evidence.reads() if waiting else ())
    missing = sum(fate == "missing" for _, fate in fates)
    verdicts.save(db, run.id, replace(recorded, missing=missing))
    return _succeed(db, run)


def _succeed(db: Database, run: Run) -> Run:
    return runs.update(db, run.id, state="succeeded", quarantined=False, reason=None)


def _advice(workspace: Workspace, spec: Spec, crawl: Crawl, stats: Stats) -> list[str]:
    if stats.rows or spec.compare:
        return []
    from pipeline.extract.scopes import where_else

    advice = where_else(spec, crawls.pages(workspace.db, crawl), workspace.snapshots.get)
    return [advice] if advice else []


def _is_complete(crawl: Crawl, facts: PageFacts, evidence: Evidence) -> bool:
    result = crawl.result or CrawlResult()
    return not (result.truncated or result.gaps or facts.unreadable or evidence.doubts.gaps)


def _too_many_unread(result: CrawlResult, unreadable: tuple[Unreadable, ...]) -> Failure | None:
    pages = result.pages_fetched + result.pages_kept + result.pages_failed
    if not unreadable or result.pages_failed + len(unreadable) <= MAX_FAILED_SHARE * pages:
        return None
    first = unreadable[0]
    share = f"{len(unreadable):,} of {count(pages, 'page')}"
    return Failure("spec", f"{share} could not be read, such as {first.url}: {first.reason}")


def _follows(run: Run, baseline: Run | None) -> bool:
    return baseline is None or (run.crawl_id, run.id) > (baseline.crawl_id, baseline.id)


def _standard(db: Database, run: Run) -> Run | None:
    """The run to compare with: the baseline or, for an older crawl, what was accepted by then."""
    baseline = runs.baseline(db, run.spec)
    return baseline if _follows(run, baseline) else runs.accepted_as_of(db, run.spec, run.crawl_id)


def _baseline(
    db: Database, spec: Spec, run: Run, standard: Run, upgraded: upgrade.Upgrade
) -> Baseline | None:
    is_current = standard == runs.baseline(db, spec.name)

    def rows() -> Iterable[Row]:
        if is_current:
            return corrections.applied(db, spec.name, accepted.rows(db, spec.name, missing=False))
        return (row for row in row_sets.rows(db, standard) if row.valid)

    recorded = verdicts.find(db, standard.id)
    if recorded is None:
        return None
    whole = runs.accepted_as_of(db, spec.name, run.crawl_id, complete=True)
    then, same_crawl = specs.get(db, standard.spec_id).extract, standard.crawl_id == run.crawl_id
    edited = _edited(then, spec.extract) if same_crawl else frozenset()
    key = spec.extract.key_fields
    held = runs.held_between(db, standard, run)[: spec.drift.settle or 0]
    return Baseline(
        rows=rows,
        stats=(upgraded.stats if is_current else None) or recorded.stats,
        memory=recorded.verdict.memory,
        complete_rows=whole.rows_extracted + whole.rows_withheld if whole else None,
        same_crawl=same_crawl,
        edited=edited,
        rekeyed=then.key_fields != key or not edited.isdisjoint(key),
        other_pages=crawls.get(db, standard.crawl_id).asked != crawls.get(db, run.crawl_id).asked,
        held=tuple(found.verdict for own in held if (found := verdicts.find(db, own.id))),
    )


def _edited(then: Extract, now: Extract) -> frozenset[str]:
    def definition(extract: Extract, name: str) -> object:
        field = next((f for f in extract.fields + extract.detail if f.name == name), None)
        if any(computed.name == name for computed in extract.computed):
            return extract.fields, extract.detail, extract.computed, extract.locale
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

"""The extract and stats stages: the last good crawl's stored pages to rows, and rows to figures."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, BinaryIO

from pipeline.extract import EXTRACTOR_VERSION
from pipeline.model.crawl import Crawl, Unreadable
from pipeline.model.record import Record, digest_of, from_json, to_document
from pipeline.model.row import Row
from pipeline.model.spec import Spec
from pipeline.stages.fetch import publish_manifest
from pipeline.stages.run import lifecycle
from pipeline.store.crawl import crawls, media
from pipeline.store.db import runs
from pipeline.store.workspace import Workspace

if TYPE_CHECKING:
    from pipeline.fetch.crawl import OnParsed


class Extracted(Record, frozen=True):
    """The latest files, found to be what today's spec makes of the last good crawl."""

    crawl: Crawl
    rows: str  # the hash of rows.jsonl
    stats: str | None  # that of stats.json, if it was made from those rows


def latest(workspace: Workspace, spec: Spec) -> Extracted | None:
    crawl = crawls.latest(workspace.db, spec.name, fetched=True)
    if crawl is None:
        return None
    artifacts, inputs = workspace.artifacts(spec.name), _inputs(workspace, spec, crawl)
    rows = artifacts.built("rows.jsonl", inputs)
    if not (
        rows
        and artifacts.built("unreadable.json", inputs)
        and artifacts.built("manifest.jsonl", crawl.manifest or "")
    ):
        return None
    return Extracted(crawl, rows, artifacts.built("stats.json", _stats_inputs(spec, rows)))


def extract_is_due(workspace: Workspace, spec: Spec, *, forgotten: bool) -> bool:
    if not forgotten and latest(workspace, spec):
        return False
    return crawls.latest(workspace.db, spec.name, fetched=True) is not None


def extract(workspace: Workspace, spec: Spec, *, forgotten: bool = False) -> None:
    """`forgotten` reads every page again. Otherwise, pages that did not change are not read."""
    crawl = crawls.latest(workspace.db, spec.name, fetched=True)
    if crawl is None:
        return
    artifacts, inputs = workspace.artifacts(spec.name), _inputs(workspace, spec, crawl)
    cache = _cache(workspace, spec)
    # Before the first extraction there is nothing to forget, and the cache holds a head start.
    reuse = not (forgotten and artifacts.was_ever_built("rows.jsonl"))
    with lifecycle.working(workspace, runs.get(workspace.db, crawl.id), "extract"):
        publish_manifest(workspace, crawl)
        with artifacts.building("rows.jsonl", inputs) as out:
            unreadable = extract_crawl(workspace, spec, crawl, out, cache, reuse=reuse)
            artifacts.write("unreadable.json", to_document(unreadable), inputs)


def head_start(workspace: Workspace, spec: Spec) -> "OnParsed | None":
    """For a crawl that `extract` will follow, so that no new page is parsed twice."""
    from pipeline.stages.extraction.head_start import HeadStart

    # The paths of files are part of what a page gives, and are only known after the crawl.
    if spec.fetch.media or workspace.settings.extract_cluster:
        return None
    return HeadStart(spec, _cache(workspace, spec), workspace.clock.stamp()).read


def extract_crawl(
    workspace: Workspace,
    spec: Spec,
    crawl: Crawl,
    out: BinaryIO,
    cache: Path | None = None,
    *,
    reuse: bool = True,
) -> list[Unreadable]:
    from pipeline.stages.extraction import write_rows

    return write_rows(
        spec,
        crawls.pages(workspace.db, crawl),
        workspace.snapshots,
        out,
        cache=cache,
        reuse=reuse,
        cluster=workspace.settings.extract_cluster,
    )


def stats_are_due(workspace: Workspace, spec: Spec) -> bool:
    extracted = latest(workspace, spec)
    return extracted is not None and extracted.stats is None


def stats(workspace: Workspace, spec: Spec) -> None:
    from pipeline.quality import profile

    extracted = latest(workspace, spec)
    if extracted is None:
        return
    artifacts = workspace.artifacts(spec.name)
    with lifecycle.working(workspace, runs.get(workspace.db, extracted.crawl.id), "stats"):
        figures = profile(spec, read_rows(artifacts.path("rows.jsonl")))
        artifacts.write("stats.json", to_document(figures), _stats_inputs(spec, extracted.rows))


def read_rows(path: Path) -> Iterator[Row]:
    with path.open("rb") as lines:
        for line in lines:
            yield from_json(line, Row)


def _cache(workspace: Workspace, spec: Spec) -> Path:
    return workspace.state / "cache" / f"{spec.name}.pages"


def _inputs(workspace: Workspace, spec: Spec, crawl: Crawl) -> str:
    paths = media.revision(workspace.db, spec.name)
    return digest_of(crawl.manifest, paths, spec.extract, spec.fetch.follow, EXTRACTOR_VERSION)


def _stats_inputs(spec: Spec, rows: str) -> str:
    return digest_of(rows, spec.extract.columns, spec.drift.numeric, EXTRACTOR_VERSION)

"""Extraction at scale: the same rows as `extract_rows`, streamed, cached and in parallel."""

from collections.abc import Iterable
from contextlib import closing
from pathlib import Path
from typing import BinaryIO

from pipeline.extract.assembly import assemble
from pipeline.extract.plan import plan_for
from pipeline.model.crawl import Page, Unreadable
from pipeline.model.spec import Spec
from pipeline.stages.extraction.cache import open_readings
from pipeline.stages.extraction.workers import read_pages
from pipeline.store.files.snapshots import Snapshots


def write_rows(
    spec: Spec,
    pages: Iterable[Page],
    snapshots: Snapshots,
    out: BinaryIO,
    *,
    cache: Path | None = None,
    reuse: bool = True,
    cluster: str | None = None,
) -> list[Unreadable]:
    """Write the lines of `rows.jsonl` to `out`, an empty file opened "w+b".

    `cache` keeps what each page gave, for the next call; `reuse=False` rebuilds it. `cluster` is
    the address of a Dask scheduler. None of them changes a byte of the result.
    """
    plan = plan_for(spec, pages)
    with open_readings(plan.recipe, cache) as readings:
        missing = readings.carry_over(plan.jobs) if reuse else plan.jobs
        with closing(read_pages(plan.recipe, missing, snapshots, cluster)) as results:
            for job, packed in results:
                readings.put(job, packed)
        return assemble(plan, readings.get, out)

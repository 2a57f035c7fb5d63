"""Pages that are read while the crawl goes on give the same rows, and cannot harm it."""

import pytest

from tests.support.shop import Shop

# Each page goes to the worker at once and is waited for. The extract stage tells what it reads.
EAGER = """
from pipeline.stages.extraction import ahead, workers
ahead.WORTH_PAGES = ahead.GATHER_SECONDS = 0
workers.cores = lambda: 2
send, read = ahead._shared.read, workers.read_batch
ahead._shared.read = lambda *batch: [future := send(*batch), future.exception()][0]
workers.read_batch = lambda recipe, batch: print("reads", len(batch)) or read(recipe, batch)
"""
ROWS = "artifacts/shop/rows.jsonl"


def pages_read(result):
    return sum(int(line[6:]) for line in result.out.splitlines() if line.startswith("reads "))


@pytest.mark.parametrize("detail", [False, True])
def test_extraction_reads_only_what_was_not_read_during_the_crawl(site, project, detail):
    Shop(site, project, detail=detail)
    assert pages_read(project.run("shop", before=EAGER)) == 1
    rows = project.read(ROWS)
    project.doit("forget", "extract:shop")
    assert pages_read(project.run("shop", before=EAGER)) >= len(site.paths) > 2
    assert project.read(ROWS) == rows


@pytest.mark.parametrize("program", ["false", "no-such-python"])
def test_a_worker_that_fails_costs_only_time(site, project, program):
    Shop(site, project)
    result = project.run("shop", before=f"{EAGER}import sys; sys.executable = {program!r}")
    assert (pages_read(result), result.err) == (3, "")
    assert len(project.csv("out/shop.csv")) == 24

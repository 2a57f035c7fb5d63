"""A crawl reads rows from the pages that it parses anyway, which changes nothing but the time."""

import pytest

from tests.support.process import killed_at
from tests.support.shop import Shop

ROWS = "artifacts/shop/rows.jsonl"
READING_A_STORED_PAGE = killed_at("pipeline.stages.extraction.workers:read_batch")


def test_no_page_is_parsed_twice_and_the_rows_are_those_of_the_stored_pages(site, project):
    shop = Shop(site, project)
    project.doit(before=READING_A_STORED_PAGE)
    shop.change(3, name="Another name")
    project.crawl("shop", before=READING_A_STORED_PAGE)
    rows = project.read(ROWS)
    assert "Another name" in rows

    project.doit("forget")
    project.doit(before=READING_A_STORED_PAGE, code=-9)
    project.doit()
    assert project.read(ROWS) == rows


def test_a_crawl_alone_reads_no_rows(site, project):
    Shop(site, project)
    project.doit("run", "fetch:shop", before=killed_at("pipeline.extract.reader:PageReader.read"))
    assert not (project.root / "state/cache/shop.pages").exists()


@pytest.mark.parametrize("trouble", ["h.MAX_SECONDS_A_PAGE = -1", "h.cache.add = lambda *_: 1 / 0"])
def test_a_head_start_that_is_slow_or_fails_is_given_up(site, project, trouble):
    Shop(site, project)
    before = f"import pipeline.stages.extraction.head_start as h; {trouble}\n"
    second_page = killed_at("pipeline.stages.extraction.head_start:plan_for", call=2)
    project.doit(before=before + second_page)
    assert len(project.jsonl(ROWS)) == 24

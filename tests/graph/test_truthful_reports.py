"""A summary counts what its invocation did, and `status` raises no alarm that the data lacks."""

import shutil
from decimal import Decimal

import pytest

from tests.support.project import Project
from tests.support.shop import Shop


def test_specs_that_share_an_sqlite_file_do_not_disturb_each_other(site, project):
    both = "deliver: [{to: all.db, with: [_url]}, {to: all.db, table: history, mode: append}]\n"
    Shop(site, project, 8, name="mugs", more=both)
    shop = Shop(site, project, 8, name="cups", more="deliver: all.db\n")
    for _ in range(2):
        project.doit("refresh=1")
        project.winnow("status")
        assert [task for task in project.doit().ran if task.startswith("deliver")] == []
        shop.change(0, price=shop.products[0].price + Decimal("0.05"))

    project.sql("DELETE FROM cups WHERE sku = 'K-101'", database="all.db")
    assert [found["subject"] for found in project.ask("status", code=1)["problems"]] == ["cups"]
    project.run("mugs")
    assert "delivered 1 row" in project.run("cups").out


@pytest.mark.parametrize(
    "sink", ["out/shop.csv", "{to: out/shop.jsonl, mode: changes}", "out/s.db"]
)
def test_a_sink_that_was_touched_or_copied_is_no_alarm_and_one_that_is_gone_is(
    site, project, tmp_path, sink
):
    Shop(site, project, 8, more=f"deliver: {sink}\n")
    project.run("shop")
    (file,) = (project.root / "out").iterdir()
    file.touch()
    project.winnow("status")
    Project(shutil.copytree(project.root, tmp_path / "copy")).winnow("status")
    assert "nothing changed" in project.run("shop").out
    file.unlink()
    assert "not known to be delivered" in project.winnow("status", code=1).text


@pytest.mark.parametrize("options", [[], ["-n", "2", "-P", "process"]])
def test_work_that_changes_nothing_says_so(site, project, options):
    Shop(site, project)
    assert "delivered 24 rows" in project.doit("run", *options).out
    project.doit("forget", "spec:shop")
    said = project.doit("run", *options).out
    assert "checked again, and nothing changed" in said
    assert "request" not in said
    assert "delivered" not in said


def test_a_failure_that_stands_does_not_count_its_requests_again(site, project):
    Shop(site, project)
    del site["/"]
    assert "1 request" in project.doit(code=1).err
    again = project.doit(code=1).err
    assert "run 1 failed" in again
    assert "request" not in again


def test_removals_and_a_new_sinks_history_are_counted_as_what_they_are(site, project):
    shop = Shop(site, project)
    project.run("shop")
    shop.stock(shop.products[2:])
    assert "delivered 2 removals to out/shop.csv" in project.crawl("shop").out
    assert "2 removals delivered" in project.read("artifacts/shop/report.html")

    project.edit("shop", "extract:", "deliver: {to: out/all.csv, mode: append}\nextract:")
    assert "delivered 46 rows to out/all.csv" in project.run("shop").out
    assert len(project.csv("out/all.csv")) == 46


def test_reading_old_pages_again_does_not_hide_that_the_site_is_down(site, project):
    Shop(site, project)
    project.run("shop")
    del site["/"]
    project.edit("shop", "    name: h3\n", "")
    assert "run 2 failed" in project.crawl("shop", code=1).err
    assert "run 2 failed" in project.winnow("status", code=1).text
    assert "run 2 failed" in project.run("shop", "offline=1").out

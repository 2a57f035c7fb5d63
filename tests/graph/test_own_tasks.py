"""A user's own tasks behind the graph's files."""

import threading

import pytest

from tests.support.process import wait_until
from tests.support.shop import Shop

DAY = 86400
DODO = """\
from pathlib import Path
from doit import get_var
from pipeline.tasks import graph

globals().update(graph(__file__, default=["count"], variables=["label"]))

def count():
    lines = len(Path("artifacts/shop/accepted.jsonl").read_text().splitlines())
    with open("counts", "a") as file:
        file.write(f"{{get_var('label', '')}}{{lines}}\\n")

def task_count():
    return {{{needs}, "actions": [count]}}
"""
FILES = [
    "artifacts/shop/accepted.jsonl",
    "artifacts/shop/rows.jsonl",
    "artifacts/shop/manifest.jsonl",
    "out/shop.csv",
]


def counts(project):
    return project.read("counts").split() if (project.root / "counts").exists() else []


def depend_on(project, path):
    project.write("dodo.py", DODO.format(needs=f'"file_dep": ["{path}"]'))


@pytest.mark.parametrize("path", FILES)
def test_it_runs_after_the_rows_only_when_they_changed_and_not_after_a_quarantine(
    site, project, path
):
    shop = Shop(site, project)
    full = shop.products
    shop.stock(full[:22])
    depend_on(project, path)
    project.doit("run", "count")
    project.doit()
    project.doit("refresh=1")
    assert counts(project) == ["22"]

    shop.stock(full)
    project.doit("run", "-n", "3", "count", "spec:shop", "refresh=1", "label=n")
    assert counts(project) == ["22", "n24"]

    shop.stock(full[:3])
    assert "count: not run, as spec:shop failed" in project.doit("refresh=1", code="fail").err
    project.doit("run", "count", code="fail")
    assert counts(project) == ["22", "n24"]


def test_it_does_not_run_again_for_the_same_rows_after_a_failed_crawl(site, project):
    shop = Shop(site, project)
    depend_on(project, project.root / "out/shop.csv")
    project.doit()
    del site["/"]
    project.doit("refresh=1", code="fail")
    shop.stock(shop.products)
    project.doit("refresh=1")
    assert counts(project) == ["24"]


@pytest.mark.parametrize("needs", ['"task_dep": ["deliver:shop"]', '"task_dep": ["deliver"]'])
def test_a_task_behind_delivery_waits_for_a_broken_sink_and_causes_no_crawl(site, project, needs):
    Shop(site, project)
    project.write("dodo.py", DODO.format(needs=needs))
    project.write("out", "a file where the folder should be")
    assert project.doit(code="fail").err.count("cannot deliver") == 1
    assert "cannot deliver" in project.doit("run", "count", code="fail").err
    assert counts(project) == []

    (project.root / "out").unlink()
    site.hits.clear()
    project.shift = 2 * DAY
    project.doit("run", "count")
    assert (counts(project), site.hits) == (["24"], [])


def test_it_waits_for_every_spec_that_writes_to_a_shared_sink(site, project):
    for name in ("shop", "other"):
        Shop(site, project, name=name, more="deliver: out/all.db\n")
    depend_on(project, "out/all.db")
    ran = project.doit("run", "count").ran
    assert {"spec:shop", "spec:other"} <= set(ran[: ran.index("count")])
    project.doit("clean")


def test_it_is_left_out_while_another_process_works_on_the_spec(site, project):
    Shop(site, project)
    depend_on(project, "artifacts/shop/accepted.jsonl")
    release, page = threading.Event(), site.routes["/page/2"]
    site["/page/2"] = lambda request: page if release.wait(60) else None
    first = project.start("doit")
    wait_until(lambda: "/page/2" in site.paths)

    assert "already running" in project.doit().out
    release.set()
    assert first.wait().code == 0
    assert project.doit().ran == ["spec:shop"]
    assert counts(project) == ["24"]


def test_a_disabled_spec_is_not_crawled_for_its_sake(site, project):
    Shop(site, project, more="enabled: false\n")
    depend_on(project, "out/shop.csv")
    project.run("shop")
    site.hits.clear()
    project.shift = 2 * DAY
    project.doit()
    assert (counts(project), site.hits) == (["24"], [])


def test_only_the_declared_variables_are_allowed(site, project):
    Shop(site, project)
    depend_on(project, "out/shop.csv")
    assert "only label=, offline=1" in project.doit("lable=x", code="fail").err
    assert site.hits == []

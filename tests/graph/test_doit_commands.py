"""doit's commands other than a plain run: list, info, clean, ignore, and building a file."""

import pytest

from tests.release import world
from tests.support import steps
from tests.support.process import killed_at
from tests.support.shop import Shop, states, table

DAY = 86400
STAGES = ("robots", "fetch", "extract", "stats", "gate", "deliver", "spec")


def files(project):
    found = (path for path in project.root.rglob("*") if "__pycache__" not in path.parts)
    return {path: path.is_file() and path.read_bytes() for path in found}


def info(project, task):
    return project.doit("info", task, code=None).out


@pytest.mark.parametrize("made", ["not yet", "today", "by the release"])
def test_list_and_info_change_nothing(site, project, tmp_path, made):
    name = "shop"
    if made == "by the release":
        project, name = world.unpacked(tmp_path / "old"), "prices"
    else:
        Shop(site, project)
    if made == "today":
        project.doit()
        project.edit("shop", "name: h3", "name: h3 a")
        (project.root / "artifacts/shop/stats.json").touch()
    site.hits.clear()
    before = files(project)

    assert f"extract:{name}" in project.doit("list", "--all", "--status").out
    for stage in STAGES:
        assert f"artifacts/{name}/" in info(project, f"{stage}:{name}")
    assert (files(project), site.hits) == (before, [])


def test_info_names_the_files_and_says_why_a_task_would_run(site, project):
    Shop(site, project)
    assert "never been crawled" in info(project, "fetch:shop")
    assert "no pages are stored" in info(project, "gate:shop")
    project.doit()
    for stage in STAGES[:-1]:
        assert "up-to-date" in info(project, f"{stage}:shop"), stage
    assert " - out/shop.csv" in info(project, "deliver:shop")

    project.write("artifacts/shop/rows.jsonl", "")
    assert "rows.jsonl is missing, or is not as this task wrote it" in info(project, "extract:shop")
    assert "have changed:\n    - artifacts/shop/rows.jsonl" in info(project, "stats:shop")
    project.edit("shop", "name: h3", "name: h3 a")
    assert "the spec, the settings or Winnow itself changed" in info(project, "extract:shop")
    (project.root / "out/shop.csv").unlink()
    assert "the sink may lack accepted rows" in info(project, "deliver:shop")
    project.shift = DAY
    assert "due by the schedule (daily)" in info(project, "fetch:shop")


@pytest.mark.parametrize("arguments", [[], ["spec:shop"], ["--clean-all", "--forget"]])
def test_clean_removes_only_what_comes_back_with_no_request(site, project, arguments):
    Shop(site, project, more="deliver: {to: out/shop.csv, mode: append}\n")
    project.doit()
    site.hits.clear()
    before = files(project)
    assert "would remove artifacts/shop/rows.jsonl" in project.doit("clean", "-n", *arguments).out
    assert files(project).keys() == before.keys()

    project.doit("clean", *arguments)
    gone = before.keys() - files(project).keys()
    assert {path.parent for path in gone} == {project.root / "artifacts/shop"}
    assert {"rows.jsonl", "stats.json", "report.html"} <= {path.name for path in gone}
    assert not {"ledger.jsonl", "manifest.jsonl", "robots.json"} & {path.name for path in gone}

    project.doit()
    assert all(path.read_bytes() == before[path] for path in gone if path.suffix != ".html")
    assert (site.hits, len(table(project)), states(project)) == ([], 24, ["succeeded"])


def test_a_file_is_built_by_its_name_and_from_stored_pages_if_there_are_any(site, project):
    Shop(site, project)
    rows = "artifacts/shop/rows.jsonl"
    assert project.doit("run", rows).ran == ["robots:shop", "fetch:shop", "extract:shop"]
    assert not (project.root / "artifacts/shop/stats.json").exists()

    site.hits.clear()
    project.shift = 2 * DAY
    for name in (rows, "artifacts/shop/manifest.jsonl"):
        (project.root / name).unlink()
    project.doit("run", f"./{rows}")
    project.doit("run", "out/shop.csv")
    assert (len(project.jsonl(rows)), len(table(project)), site.hits) == (24, 24, [])


def test_an_ignored_task_does_nothing_until_it_is_forgotten(site, project):
    Shop(site, project)
    for task in ("spec:shop", "fetch:shop"):
        project.doit("ignore", task)
        assert f"!! {task}" in project.doit().out
        assert site.hits == []
        project.doit("forget", task)

    project.doit("ignore", "deliver:shop")
    assert "not yet delivered" in project.doit().out
    assert "deliver:shop is ignored" in project.doit().out
    assert not (project.root / "out").exists()
    project.doit("forget", "deliver:shop")
    project.doit()
    assert len(table(project)) == 24


def test_rows_of_an_edit_that_was_killed_and_taken_back_are_not_judged(site, project):
    Shop(site, project)
    project.doit()
    project.edit("shop", "name: h3", "name: .stock")
    project.doit(before=killed_at(steps.SAVING_A_TASKS_STATE), code=-9)
    assert "in stock" in project.read("artifacts/shop/rows.jsonl")
    project.edit("shop", "name: .stock", "name: h3")
    project.doit()
    assert states(project) == ["succeeded"]
    assert "in stock" not in project.read("artifacts/shop/rows.jsonl")

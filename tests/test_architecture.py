"""docs/architecture.md and docs/runs.md match the tree and the graph."""

import re

from pipeline.tasks.rules import RULES
from tests.support.data import REPOSITORY

PAGE = (REPOSITORY / "docs" / "architecture.md").read_text("utf-8")
SOURCE = REPOSITORY / "pipeline"


def section(page, title):
    return page.partition(f"## {title}\n")[2].partition("\n## ")[0]


def packages(folder):
    return {path.parent.name for path in folder.glob("*/__init__.py")}


def test_the_layers_are_the_packages():
    table = section(PAGE, "Layers")
    named = set(re.findall(r"`(\w+)`", " ".join(re.findall(r"(?m)^\|[^|]+\|([^|]+)", table))))
    assert named == packages(SOURCE) | {path.stem for path in SOURCE.glob("[a-z]*.py")}
    below = packages(SOURCE / "store") | packages(SOURCE / "parse") | {"run"}
    assert set(re.findall(r"`(\w+)/`", table)) == below


def test_every_place_that_is_named_exists():
    places = set(re.findall(r"`(\w+/[\w/]*(?:\.py)?)`", PAGE.replace(section(PAGE, "Layers"), "")))
    ours = {place for place in places if not place.startswith("state/")}
    assert {p for p in ours if not ((SOURCE / p).exists() or (REPOSITORY / p).exists())} == set()


def test_the_tasks_are_those_that_doit_lists(project):
    listed = set(project.doit("list", "--quiet").out.split())
    assert set(re.findall(r"`(\w+)`", section(PAGE, "The graph").partition("|")[0])) == listed

    tasks = section((REPOSITORY / "docs" / "runs.md").read_text("utf-8"), "Tasks")
    for rule in RULES:
        writes = re.search(rf"(?m)^\| `{rule.name}:NAME` \|[^|]*\|([^|]*)", tasks)[1]
        assert tuple(re.findall(r"`(.*?)`", writes)) == rule.writes
        assert tuple(re.findall(r"`([^`]*)`\\\*", writes)) == rule.cleans

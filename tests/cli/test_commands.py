import gzip
import json
import os
import pty
import shutil
import subprocess
import sys
from contextlib import suppress

import pytest

from pipeline.commands.setup import DODO
from tests.support.data import REPOSITORY
from tests.support.project import Project
from tests.support.shop import Shop, states, table
from tests.support.site import Site


@pytest.fixture
def two_days(site, project):
    """Between runs 1 and 2, K-100 left, K-101 went up by 1 and K-124 came."""
    shop = Shop(site, project, 25)
    everything = shop.products
    shop.stock(everything[:24])
    project.run("shop")
    shop.stock(everything[1:])
    shop.change(0, price=shop.products[0].price + 1)
    project.crawl("shop")
    site.hits.clear()
    return shop


def lines(result):
    return [json.loads(line) for line in result.out.splitlines()]


def test_the_demo_tells_its_story_and_leaves_a_workspace(project):
    project.env["RUN_MAX_REQUESTS"] = "1"
    result = project.winnow("demo", "tour")
    assert "27 with 304" in result.out
    assert "is quarantined" in result.out
    assert "description: 24 of 24 known values reproduced" in result.out
    assert "answered no request" in result.out
    assert "is not empty" in project.winnow("demo", "tour", code="fail").err

    project.root /= "tour"
    assert states(project) == ["succeeded", "succeeded", "quarantined", *["succeeded"] * 3]
    compared = [row for row in project.csv("out/kitchen.csv") if row["matched_by"]]
    assert {row["shop"] for row in compared if row["cheapest"] == "true"} == {"shop", "rival"}
    assert compared[1]["shop_name"] in result.out
    assert len(table(project)) == 24
    assert "cookie" not in project.read("out/shop.csv")
    assert len(project.sql("SELECT * FROM shop", database="out/history.db")) == 3 * 24
    (drop,) = project.csv("out/price-drops.csv")
    assert (drop["_run"], drop["sku"]) == ("4", "K-101")
    assert f"{drop['name']},{drop['price']}" in result.out


def test_init_makes_a_working_workspace_and_never_replaces_a_users_file(site, project):
    project.winnow("init", "new folder")
    project.write("other/dodo.py", "def task_build(): ...\n")
    assert "another project" in project.winnow("init", "other", code="fail").err

    project.root /= "new folder"
    project.write(".env", project.read(".env") + "DEFAULT_RATE_PER_SECOND=1000\n")
    project.winnow("init", ".")
    assert project.read(".env").endswith("=1000\n")
    project.doit()
    project.write("specs/mugs.yaml", project.read("specs/example.yaml.sample"))
    assert "mugs: ok" in project.winnow("check").out
    Shop(site, project)
    project.run("shop")
    assert len(table(project)) == 24


def test_the_checkout_is_a_workspace_whose_specs_are_sound_and_disabled(tmp_path):
    assert (REPOSITORY / "dodo.py").read_text() == DODO
    project = Project(tmp_path)
    for spec in REPOSITORY.glob("specs/*.yaml"):
        project.spec(spec.stem, spec.read_text())
    _, *specs = project.ask("check")
    assert specs
    assert all("enabled: false" in spec["notes"][0] for spec in specs)


def test_check_reports_every_broken_file_with_its_line(site, project):
    Shop(site, project)
    project.write(".env", project.read(".env") + "RUN_MAX_REQUESTS=lots\n")
    project.spec("selector", project.read("specs/shop.yaml").replace("name: h3", "name: h3[["))
    project.spec("listed", "fetch: {urls: nowhere.txt}\nextract: {fields: {title: h1}}\n")
    result = project.winnow("check", code="fail")

    assert "shop: ok" in result.out
    for expected in (".env:3", "specs/selector.yaml:8", "nowhere.txt"):
        assert expected in result.err


@pytest.mark.parametrize(
    ("argv", "message"),
    [
        (["show", "7"], "no run 7"),
        (["show", "9" * 30], "no run 999"),
        (["diff", "7"], "no run 7"),
        (["runs", "shpo"], "shop"),
        (["try", "shpo"], "shop"),
        (["try", "shop", "missing.html"], "neither a file"),
        (["history", "shop", "K-1"], "has run"),
        (["-C", "specs", "runs"], "not a workspace"),
        (["runs", "caf\udce9"], "is not UTF-8"),
    ],
)
def test_a_mistake_is_explained_on_standard_error(site, project, argv, message):
    Shop(site, project)
    result = project.winnow(*argv, code="fail")
    assert (message in result.err, result.out) == (True, "")


def test_runs_show_diff_and_history_tell_what_changed(two_days, project):
    assert [run["id"] for run in project.ask("runs", "shop")] == [2, 1]
    assert project.ask("show", 2)["rows_extracted"] == 24
    assert "1 added, 1 changed, 1 removed" in project.winnow("show", 2).out

    price = two_days.products[0].price
    found = project.ask("diff", 2)
    assert found == project.ask("diff", 1, 2)
    assert [[change["key"] for change in found[k]] for k in ("added", "changed", "removed")] == [
        ["K-124"],
        ["K-101"],
        ["K-100"],
    ]
    assert f"price: {price} -> {price - 1}" in project.winnow("diff", 2, 1).out

    old, new = project.ask("history", "shop", "K-101")
    assert (old["data"]["price"], new["data"]["price"]) == (price - 1, price)
    assert new["snapshot"] == project.jsonl("artifacts/shop/rows.jsonl")[0]["snapshot"]
    assert old["snapshot"] != new["snapshot"]
    assert len(project.ask("history", "shop", "K-110")) == 1
    assert "gone from the site" in project.winnow("history", "shop", "K-100").out


def test_try_reads_stored_pages_and_shows_what_an_edit_would_change(two_days, site, project):
    stored = project.winnow("try", "shop", "--json").out
    assert stored == project.read("artifacts/shop/rows.jsonl")
    assert project.winnow("try", "shop", "--history").out.count("the same") == 2

    project.edit("shop", "name: h3", "name: .stock")
    changes = lines(project.winnow("try", "shop", "--history", "--json"))
    assert [change["run"] for change in changes] == [2] * 24 + [1] * 24
    assert {tuple(change["fields"]) for change in changes} == {("name",)}
    assert (site.hits, len(project.runs)) == ([], 2)


def test_try_fetches_a_few_pages_politely_and_delivers_nothing(site, project):
    shop = Shop(site, project, detail=True)
    rows = lines(project.winnow("try", "shop", "--json"))
    assert [row["valid"] for row in rows] == [True] * 5 + [False] * 3
    assert rows[0]["data"]["description"] == shop.products[0].description
    assert site.hits[0].path == "/robots.txt"

    assert "K-108" in project.winnow("try", "shop", site.url("/page/2")).out
    assert "404" in project.winnow("try", "shop", site.url("/none"), code="fail").err
    assert project.runs == []
    assert not (project.root / "out").exists()

    project.run("shop")
    shutil.rmtree(project.root / "artifacts/snapshots")
    again = project.winnow("try", "shop", "--json")
    assert [row["data"] for row in lines(again)] == [row["data"] for row in rows]
    assert "no longer stored" in again.err


def test_try_follows_no_link_to_a_host_that_the_spec_does_not_name(site, project):
    Shop(site, project, detail=True)
    with Site() as other:
        site["/"] = site.routes["/"].replace("/product/k-100", other.url("/advert"))
        result = project.winnow("try", "shop", "--json")
    assert other.hits == []
    assert [row["valid"] for row in lines(result)] == [False] + [True] * 5 + [False] * 2
    assert f"{other.host} is not in fetch.hosts" in result.err


def test_try_reads_saved_files_and_keeps_a_sites_control_codes_off_the_terminal(site, project):
    shop = Shop(site, project)
    shop.change(0, name="Mug \x9b2J\u202e")
    project.edit("shop", "  key:", '    url: {css: "a::attr(href)", as: url}\n  key:')
    project.write("one.html", site.routes["/"])
    project.write("two.html.gz", gzip.compress(site.routes["/page/2"].encode()))

    rows = lines(project.winnow("try", "shop", "one.html", "two.html.gz", "--json"))
    assert len(rows) == 16
    assert rows[0]["data"]["url"] == site.url("/product/k-100")
    assert rows[0]["url"].endswith("/one.html")
    shown = project.winnow("try", "shop", "one.html").out
    assert "\x9b" not in shown
    assert "\u202e" not in shown
    assert site.hits == []


def test_a_crawl_shows_a_bar_on_a_terminal_and_plain_lines_elsewhere(site, project):
    Shop(site, project)
    assert "\x1b" not in project.run("shop").text

    screen, terminal = pty.openpty()
    command = [sys.executable, "-m", "doit", "refresh=1"]
    environment = project.env | {"TERM": "xterm"}
    with subprocess.Popen(command, cwd=project.root, env=environment, stdout=terminal):
        os.close(terminal)
        shown = b""
        with suppress(OSError), os.fdopen(screen, "rb", buffering=0) as reader:
            while chunk := reader.read(4096):
                shown += chunk
    assert "━" in shown.decode()
    assert "run 2 succeeded" in shown.decode()

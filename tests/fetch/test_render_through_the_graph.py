"""`fetch.render`, as `doit` and `winnow` keep its promises."""

import os
import signal
import threading
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.process import wait_until
from tests.support.scripted import data, javascript, needs_browser, page

SPEC = """
fetch: {{start: [{starts}], render: true}}
extract: {{rows: li, fields: {{name: "::text"}}, key: name}}
"""
NO_SOCKETS = "import pytest_socket; pytest_socket.disable_socket()\n"
needs_proc = pytest.mark.skipif(not Path("/proc/self/stat").exists(), reason="needs /proc")


def shop(project, site, name="shop", pages=("a",)):
    for path in pages:
        site[f"/{name}/{path}"] = page(f"load('/{name}/{path}.json')")
        site[f"/{name}/{path}.json"] = data([f"{name} {path}"])
    starts = ", ".join(f'"{site.url(f"/{name}/{path}")}"' for path in pages)
    project.spec(name, SPEC.format(starts=starts))


def names(project, name="shop"):
    return sorted(row["name"] for row in project.csv(f"out/{name}.csv"))


def stall(site, path):
    """The first request for the path hangs until the event is set."""
    released, answer = threading.Event(), data([path])
    site[path] = [lambda request: released.wait(120) and answer, answer]
    return released


def living():
    """Each process's parent and name."""
    found = {}
    for stat in Path("/proc").glob("[0-9]*/stat"):
        with suppress(OSError):
            head, _, tail = stat.read_text().rpartition(") ")
            state, parent = tail.split()[:2]
            if state != "Z":
                found[int(stat.parent.name)] = (int(parent), head.partition("(")[2])
    return found


def offspring(pid, processes):
    """Parents first."""
    children = [child for child, (parent, _) in processes.items() if parent == pid]
    return children + [below for child in children for below in offspring(child, processes)]


@needs_browser
def test_a_script_built_listing_is_delivered_and_extracted_again_offline(project, site):
    shop(project, site, pages="ab")
    site["/robots.txt"] = "User-agent: *\nDisallow: /track"
    site["/shop/a"] = page("fetch('/track')", "<script defer src=/app.js></script>")
    site["/app.js"] = javascript("load('/shop/a.json')")
    project.run("shop")
    assert names(project) == ["shop a", "shop b"]
    assert "/track" not in site.paths
    first = project.jsonl("artifacts/shop/manifest.jsonl")

    site.hits.clear()
    project.edit("shop", '{name: "::text"}', '{name: "::text", again: "::text"}')
    project.run("shop", before=NO_SOCKETS)
    assert site.hits == []
    assert [row["again"] for row in project.csv("out/shop.csv")] == ["shop a", "shop b"]

    site["/shop/b.json"] = data(["shop b", "shop c"])
    project.crawl("shop")
    unchanged = {hit.path for hit in site.hits if hit.status == 304}
    assert unchanged == {"/shop/a", "/shop/b", "/app.js"}
    assert names(project) == ["shop a", "shop b", "shop c"]
    assert project.jsonl("artifacts/shop/manifest.jsonl")[0] == first[0]
    assert (project.runs[-1]["pages_fetched"], project.runs[-1]["pages_from_cache"]) == (2, 1)


@needs_browser
def test_specs_render_at_once_in_threads_and_try_and_verify_tell_of_gaps(project, site):
    shop(project, site, "one")
    shop(project, site, "two")
    project.doit("run", "-n", "2", "-P", "thread", "spec:one", "spec:two")
    assert names(project, "one") + names(project, "two") == ["one a", "two a"]

    site["/one/a"] = page("load('/two/a.json')", "<button>More</button>")
    project.edit("one", "render: true", "render: {click: button}")
    tried = project.winnow("try", "one", site.url("/one/a"))
    assert "two a" in tried.out
    assert "its button stays" in tried.err
    verified = project.ask("verify", "one", code=1)
    assert [row["status"] for row in verified["rows"]] == ["unchecked"], "it may be further down"
    assert "its button stays" in verified["notes"][0]


@needs_browser
@needs_proc
def test_an_ended_crawl_leaves_no_browser_and_a_crash_fails_one_page(project, site):
    shop(project, site, pages="abc")

    def until_stalled(path):
        site.hits.clear()
        released, process = stall(site, path), project.start("doit", "run", "spec:shop")
        wait_until(lambda: path in site.paths, 120)
        return released, process, offspring(process.pid, living())

    for number in (signal.SIGKILL, signal.SIGINT):
        released, process, started = until_stalled("/shop/b.json")
        assert len(started) > 2
        assert "Traceback" not in process.kill(number).text
        released.set()
        wait_until(lambda started=started: not living().keys() & set(started))
    assert site.paths == ["/shop/b.json"], "what was rendered before the kill is kept"

    released, process, started = until_stalled("/shop/b.json")
    processes = living()
    os.kill(next(pid for pid in started if "chrom" in processes[pid][1]), signal.SIGKILL)
    released.set()
    assert "Traceback" not in process.wait().text
    pages = project.jsonl(f"artifacts/shop/runs/{project.runs[-1]['id']}/manifest.jsonl")
    assert [found["outcome"] for found in pages] == ["ok", "failed", "ok"]
    assert "the browser" in pages[1]["reason"]


@pytest.mark.parametrize(
    ("setting", "before", "advice"),
    [
        ("", "import sys; sys.modules['playwright'] = None", "pip install 'winnow[render]'"),
        ("", "import os; os.environ['PATH'] = ''", "apt install chromium"),
        ("bin/none", "", "CHROMIUM_PATH is bin/none, which is no program"),
        ("false", "", "did not start as a browser"),
    ],
)
def test_a_missing_browser_says_how_to_get_one(project, site, setting, before, advice):
    pytest.importorskip("playwright")
    shop(project, site)
    project.env["CHROMIUM_PATH"] = setting
    assert advice in project.run("shop", before=before, code="fail").text
    assert advice in project.runs[0]["reason"]


def test_a_script_shell_points_to_render(project, site):
    shop(project, site)
    project.edit("shop", ", render: true", "")
    assert "fetch.render" in project.run("shop", code="fail").text

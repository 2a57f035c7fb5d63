"""The crawler's promises, as `doit` and `winnow` keep them."""

import signal
import threading

import pytest

from tests.support.process import wait_until
from tests.support.site import Reply

SPEC = """
fetch: {{start: "{start}", follow: a{more}}}
extract: {{fields: {{name: h1}}, key: name}}
"""


def shop(project, site, name="shop", pages=5, more=""):
    details = [f"/{name}/{n}" for n in range(pages)]
    site[f"/{name}"] = "".join(f'<a href="{path}">item</a>' for path in details)
    site.routes |= {path: f"<h1>{path}</h1>" for path in details}
    project.spec(name, SPEC.format(start=site.url(f"/{name}"), more=more))
    return details


def test_a_failing_robots_file_is_asked_once_an_invocation(project, site):
    shop(project, site)
    site["/robots.txt"] = [Reply(status=503), "User-agent: *\nDisallow: /shop/4"]
    project.run("shop", code="fail")
    assert [hit.path for hit in site.hits] == ["/robots.txt"]
    assert "HTTP 503" in project.runs[0]["reason"]
    assert project.json("artifacts/shop/robots.json")[0]["status"] == 503
    project.run("shop")
    assert len(project.csv("out/shop.csv")) == 4
    refused = project.sql("SELECT robots_decision FROM fetches WHERE url LIKE '%/shop/4'")
    assert refused == [{"robots_decision": "disallow Disallow: /shop/4 (line 2)"}]
    assert project.winnow("robots", site.url("/shop/4")).out.startswith("disallow Disallow:")


def test_a_refusing_host_keeps_the_last_output_until_it_is_unblocked(project, site):
    details = shop(project, site)
    project.run("shop")
    delivered = project.read("out/shop.csv")
    site.routes |= dict.fromkeys(details, Reply(status=403))
    assert "the site refused us" in project.crawl("shop", code="fail").text
    shop(project, site)
    site.hits.clear()
    project.crawl("shop", code="fail")
    assert (site.hits, project.read("out/shop.csv")) == ([], delivered)
    assert site.host in project.winnow("unblock", "other.example", code="fail").text
    assert f"{site.host} is unblocked" in project.winnow("unblock", "127.0.0.1").out
    project.crawl("shop")


def test_two_processes_share_a_hosts_pace(project, site):
    for name in ("one", "two"):
        shop(project, site, name, more=", rate: 5")
    running = [project.start("doit", "run", f"spec:{name}") for name in ("one", "two")]
    assert [process.wait().code for process in running] == [0, 0]
    assert len(site.paths) == 12
    # A busy server notes a request late, so this looks at every span of five gaps, not at each gap.
    times = [hit.at for hit in site.hits]
    assert min(b - a for a, b in zip(times, times[5:], strict=False)) > 0.75


@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM, signal.SIGINT])
def test_a_crawl_killed_mid_request_downloads_no_stored_page_again(project, site, number):
    details, released = shop(project, site), threading.Event()
    site[details[2]] = [lambda request: released.wait(60) and None, "<h1>late</h1>"]
    process = project.start("doit", "run", "spec:shop")
    wait_until(lambda: details[2] in site.paths)
    process.kill(number)
    released.set()
    site.hits.clear()
    project.run("shop")
    assert site.paths == details[2:]
    assert [run["state"] for run in project.runs] == ["failed", "succeeded"]
    assert len(project.csv("out/shop.csv")) == 5


def test_truncated_runs_deliver_the_whole_site_in_turn(project, site):
    shop(project, site, pages=8, more=", limits: {requests: 3}")
    project.edit(
        "shop",
        "fields: {name: h1}",
        "rows: a, detail: {fields: {name: h1}}, fields: {url: '::attr(href)'}",
    )
    project.edit("shop", "key: name", "key: url")
    delivered = []
    for _ in range(3):
        project.crawl("shop")
        delivered.append(len(project.csv("out/shop.csv")))
    assert delivered == [2, 5, 8]
    assert {run["truncated"] for run in project.runs} == {"requests"}

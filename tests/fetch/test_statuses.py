"""What a crawl makes of each status, redirect and retry. respx answers, and no socket opens."""

from types import SimpleNamespace

import httpx
import pytest
from httpx import Response

from pipeline.fetch.single import fetch_page
from pipeline.store.crawl import fetches, hosts

pytestmark = pytest.mark.disable_socket

SITE, OTHER = "http://127.0.0.1:8001", "http://127.0.0.1:8002"
START, FOLLOW = "start: @/", "start: @/; follow: a"
PAGE = Response(200, html="<h1>a</h1>")
NOTHING_ALLOWED = "User-agent: *\nDisallow: /"


@pytest.fixture
def site(respx_mock):
    respx_mock.get(f"{SITE}/robots.txt").respond(404)
    return SimpleNamespace(url=lambda path: SITE + path, hits=respx_mock.calls)


@pytest.fixture
def serve(respx_mock):
    """Sets the answer to a path of the site, or to another host's URL."""
    return lambda path, answer: respx_mock.get(httpx.URL(SITE).join(path)).mock(answer)


def moved(to, status=302):
    return Response(status, headers={"Location": to})


def listing(serve, statuses):
    paths = [f"/d{n}" for n in range(len(statuses))]
    serve("/", Response(200, html="".join(f'<a href="{path}">a</a>' for path in paths)))
    for path, status in zip(paths, statuses, strict=True):
        serve(path, Response(status, html="<h1>a</h1>"))
    return paths


def asked(site):
    return [hit.request.url.path for hit in site.hits if hit.request.url.path != "/robots.txt"]


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        (Response(503), "down"),
        (Response(429), "refused"),
        (moved("/robots.txt"), "down"),
        (moved("mailto:a@b.example"), "down"),
    ],
)
def test_an_unreachable_robots_file_forbids_everything_until_a_later_run(
    crawler, site, serve, answer, cause
):
    serve("/robots.txt", answer)
    serve("/", PAGE)
    assert (crawler(START).result.failure.cause, asked(site)) == (cause, [])
    assert list(fetches.of_run(crawler.workspace.db, 1))[-1].robots_decision.startswith("disallow")
    serve("/robots.txt", Response(404))
    assert crawler(START).outcomes == {"/": "ok"}


@pytest.mark.parametrize(
    ("status", "setting", "paths"),
    [(404, "refuse", ["/"]), (403, "allow", ["/"]), (403, "refuse", []), (401, "refuse", [])],
)
def test_a_client_error_on_robots_allows_unless_told_otherwise(
    crawler, site, serve, status, setting, paths
):
    crawler.configure(robots_forbidden=setting)
    serve("/robots.txt", Response(status, text=NOTHING_ALLOWED))
    serve("/", PAGE)
    crawler(START)
    assert asked(site) == paths


@pytest.mark.parametrize(("hops", "outcome"), [(5, "forbidden"), (6, "failed")])
def test_robots_is_followed_for_five_hops_to_any_host(crawler, serve, hops, outcome):
    serve("/robots.txt", moved(f"{OTHER}/1"))
    for hop in range(1, hops):
        serve(f"{OTHER}/{hop}", moved(f"/{hop + 1}"))
    serve(f"{OTHER}/{hops}", Response(200, text=NOTHING_ALLOWED))
    assert crawler(START).outcomes == {"/": outcome}


@pytest.mark.parametrize(
    ("answer", "cause", "attempts"),
    [
        (Response(404), "spec", 1),
        (Response(403), "refused", 1),
        (Response(451), "refused", 1),
        (Response(429), "refused", 3),
        (Response(408), "down", 3),
        (Response(501), "down", 1),
        (Response(502), "down", 3),
        (Response(304), "down", 1),
        (moved("/"), "unusable", 1),
        (moved(f"{OTHER}/"), "spec", 1),
        (Response(200, content=b"%PDF-1.4\0"), "spec", 1),
    ],
)
def test_an_unread_start_page_names_its_cause(crawler, serve, answer, cause, attempts):
    route = serve("/", answer)
    assert (crawler(FOLLOW).result.failure.cause, route.call_count) == (cause, attempts)


@pytest.mark.parametrize("status", [301, 302, 303, 307, 308])
def test_every_kind_of_redirect_is_followed(crawler, serve, status):
    serve("/", moved("/new", status))
    serve("/new", PAGE)
    page = crawler(START).page("/")
    assert (page.outcome, page.final_url) == ("ok", f"{SITE}/new")


@pytest.mark.parametrize("fault", [Response(503), httpx.ConnectError, httpx.ReadTimeout])
def test_a_passing_fault_is_tried_again(crawler, respx_mock, fault):
    respx_mock.get(f"{SITE}/").mock(side_effect=[fault, fault, PAGE])
    assert crawler(START).outcomes == {"/": "ok"}


def test_retries_are_bounded_and_a_dead_host_is_given_up(crawler, site, serve):
    listing(serve, [500] * 100)
    assert crawler(FOLLOW).result.failure.cause == "down"
    assert (asked(site).count("/d0"), len(asked(site))) == (3, 37)


def test_a_pause_past_the_time_ceiling_stops_this_crawl_and_the_next(crawler, site, serve):
    serve("/", Response(503, headers={"Retry-After": "7200"}))
    started = crawler.clock.time
    for paths in (["/"], []):
        result = crawler(START).result
        assert (result.truncated, result.failure.cause, asked(site)) == ("time", "refused", paths)
    assert crawler.clock.time - started < 5
    assert hosts.states(crawler.workspace)[0].paused_until


def test_three_refusals_in_a_row_stop_all_requests_until_unblocked(crawler, site, serve):
    details, host = listing(serve, [403] * 5), SITE.removeprefix("http://")
    assert crawler(FOLLOW).result.failure.cause == "refused"
    assert asked(site) == ["/", *details[:3]]
    crawler.clock.time += 2 * 86400
    assert f"winnow unblock {host}" in crawler(FOLLOW).result.failure.detail
    assert fetch_page(crawler.workspace, site.url("/")).outcome == "failed"
    assert not site.hits
    hosts.unblock(crawler.workspace.db, host)
    assert crawler(START).result.failure is None


def test_scattered_refusals_are_neither_retried_nor_a_block(crawler, site, serve):
    details = listing(serve, [401, 200, 401, 200, 401])
    crawler(FOLLOW)
    assert (asked(site), hosts.refusals(crawler.workspace.db)) == (["/", *details], [])

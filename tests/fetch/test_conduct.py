import time
from itertools import pairwise

import pytest

from pipeline.fetch.preflight import check_robots
from pipeline.fetch.scope import Scope
from pipeline.fetch.stops import BarredError
from pipeline.net.addresses import Resolver
from pipeline.store.crawl import fetches, hosts
from pipeline.store.crawl.traffic import Traffic, TrafficFile
from tests.support.site import Reply, Site

FOLLOW = "start: @/; follow: a.d"


def moved(to, status=302):
    return Reply(status=status, headers={"Location": to})


def asked(site):
    return [hit.path for hit in site.hits]


def gaps(crawler):
    return [round(b - a, 1) for a, b in pairwise(crawler.request_times())]


@pytest.mark.parametrize("answer", [lambda request: None, lambda request: time.sleep(0.6)])
def test_a_silent_robots_file_forbids_everything_until_a_later_run(crawler, site, answer):
    crawler.configure(request_timeout_seconds=0.4)
    site["/robots.txt"], site["/"] = answer, "<h1>a</h1>"
    failure = crawler("start: @/").result.failure
    assert (failure.cause, site.paths) == ("down", [])
    assert list(fetches.of_run(crawler.workspace.db, 1))[-1].robots_decision.startswith("disallow")
    del site["/robots.txt"]
    assert crawler("start: @/").outcomes == {"/": "ok"}


@pytest.mark.parametrize("way", ["/private", "/x/../private", "/x/%2e%2e/private", "/go"])
def test_a_forbidden_page_is_not_requested_by_any_way(crawler, site, way):
    site["/robots.txt"] = "User-agent: winnow-tests\nDisallow: /private"
    site["/go"] = moved("/private")
    crawler.listing("/", [way])
    crawled = crawler(FOLLOW)
    assert not any("private" in path for path in site.paths)
    assert (crawled.pages[1].outcome, crawled.pages[1].parent) == ("forbidden", site.url("/"))
    assert (crawled.result.failure, crawled.result.gaps) == (None, ())


def test_the_crawl_takes_over_the_preflights_failure_once(crawler, site):
    site["/robots.txt"] = Reply(status=500)
    spec = crawler.spec("start: [@/a, @/b]")
    answers = check_robots(crawler.workspace, spec, spec.fetch.start)
    assert [(a.allowed, a.status) for a in answers] == [(False, 500)] * 2
    assert asked(site) == ["/robots.txt"]
    crawler("start: @/a")
    assert asked(site) == []
    crawler("start: @/a")
    assert asked(site) == ["/robots.txt"]


@pytest.mark.parametrize(("later", "again"), [(86000, False), (86401, True), (-60, True)])
def test_rules_are_kept_for_a_day_at_most(crawler, site, later, again):
    crawler("start: @/")
    crawler.clock.time += later
    crawler("start: @/")
    assert ("/robots.txt" in asked(site)) is again


def test_rules_that_age_during_a_pause_are_fetched_before_the_next_request(crawler, site):
    site["/robots.txt"] = ["", "User-agent: *\nDisallow: /"]
    site["/"] = Reply(status=429, headers={"Retry-After": "90000"})
    assert crawler("start: @/; limits: {time: 48h}").outcomes == {"/": "forbidden"}
    assert asked(site) == ["/robots.txt", "/", "/robots.txt"]
    assert hosts.states(crawler.workspace)[0].robots_changed_at


def test_retry_after_and_crawl_delay_set_the_gaps(crawler, site):
    site["/robots.txt"] = "User-agent: *\nCrawl-delay: 2"
    site["/a"] = [Reply(status=429, headers={"Retry-After": "3"}), "<h1>a</h1>"]
    site["/b"] = "<h1>b</h1>"
    assert crawler("start: [@/a, @/b]; rate: 5").outcomes == {"/a": "ok", "/b": "ok"}
    assert [round(gap) for gap in gaps(crawler)] == [2, 3, 2]


@pytest.mark.parametrize("state", [{"last": 2e9}, {"unfinished": True}])
def test_a_clock_set_back_or_a_kill_costs_one_gap(crawler, site, state):
    file = TrafficFile(crawler.workspace.state, site.host)
    file.write(Traffic(site.host, **state))
    file.close()
    started = crawler.clock.time
    crawler("start: @/; rate: 0.1")
    assert crawler.request_times()[0] - started == pytest.approx(10, abs=0.01)


def test_a_redirect_carries_our_name_but_no_cookie_or_validator(crawler, site):
    site["/a"] = [Reply("a", headers={"Set-Cookie": "id=1"}), moved("/b")]
    crawler("start: @/a")
    crawler("start: @/a")
    sent = site.hits[-1].headers
    assert sent["User-Agent"] == crawler.workspace.settings.user_agent
    assert (site.paths[-1], sent["Cookie"], sent["If-None-Match"]) == ("/b", None, None)


@pytest.mark.parametrize("named", [None, "host", "name"])
def test_another_host_is_contacted_only_if_the_spec_names_it(crawler, site, named):
    with Site() as other:
        crawler.listing("/", [other.url("/a"), "/go"])
        site["/go"] = moved(other.url("/b"))
        names = {None: "", "host": f"; hosts: ['{other.host}']", "name": "; hosts: [127.0.0.1]"}
        crawler(FOLLOW + names[named])
        assert other.paths == (["/a", "/b"] if named else [])


PERMISSION = "permission: {checked: 2020-01-01, note: Public}"


def scope_of(crawler, agent, permission, inner="10.0.0.1"):
    crawler.configure(user_agent=f"acme/1.0 (+https://{agent}/bot)")
    spec = crawler.spec("start: https://shop.example/; hosts: [cdn.example]", more=permission)
    resolver = Resolver(lambda name: [inner if name == "cdn.example" else "93.184.216.34"])
    return Scope(crawler.workspace, spec, [], resolver)


@pytest.mark.disable_socket
class TestScope:
    @pytest.fixture
    def site(self):
        return type("NoSite", (), {"url": lambda self, path: ""})()

    @pytest.mark.parametrize(
        ("agent", "permission", "advice"),
        [("example.com", PERMISSION, "USER_AGENT"), ("acme.dev", "", "no permission")],
    )
    def test_a_real_host_needs_a_contact_and_permission(self, crawler, agent, permission, advice):
        with pytest.raises(BarredError, match=advice):
            scope_of(crawler, agent, permission).check("https://shop.example/", None)

    @pytest.mark.parametrize(
        "inner", ["10.0.0.1", "127.0.0.1", "169.254.1.1", "100.64.0.1", "::1", "::ffff:10.0.0.1"]
    )
    def test_a_public_host_never_leads_inward(self, crawler, inner):
        scope = scope_of(crawler, "acme.dev", PERMISSION, inner)
        scope.check("http://www.shop.example/a", "https://shop.example/")
        with pytest.raises(BarredError, match="private or loopback"):
            scope.check("http://cdn.example/", "https://shop.example/")

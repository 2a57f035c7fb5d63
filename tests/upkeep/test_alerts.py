"""NOTIFY_URL, through Apprise's json:// to a loopback server."""

import json

import pytest

from pipeline.cli.shop import catalogue
from tests.support import steps
from tests.support.process import killed_at
from tests.support.shop import Shop
from tests.support.site import Reply
from tests.upkeep.helpers import DAY, full_disk, reprice

HOOK = "/hook/s3cr3t-token"


def told(pager):
    """The messages since the last look."""
    hits, pager.hits = pager.hits, []
    return [json.loads(hit.body)["message"] for hit in hits if hit.status == 200]


@pytest.fixture
def shop(site, project, pager):
    site["/robots.txt"] = "User-agent: *\nDisallow: /cart\n"
    shop = Shop(site, project)
    project.doit()
    assert told(pager) == []
    return shop


def quarantine(shop, project):
    products = shop.products
    shop.stock(products[:6])
    return lambda: shop.stock(products)


def failure(shop, project):
    del shop.site["/"]
    return lambda: shop.stock(shop.products)


def broken_spec(shop, project):
    project.edit("shop", "rows:", "rowz:")
    return lambda: project.edit("shop", "rowz:", "rows:")


def locked_sink(shop, project):
    reprice(shop, "19.95")
    return project.write("out/.~lock.shop.csv#", "").unlink


def unreadable_database(shop, project):
    project.sql("PRAGMA wal_checkpoint(TRUNCATE)")
    content = (project.root / "state/pipeline.db").read_bytes()
    project.write("state/pipeline.db", b"rubbish" * 1000)
    return lambda: project.write("state/pipeline.db", content)


def setting(name, value):
    def cause(shop, project):
        project.env[name] = value
        return lambda: project.env.pop(name)

    return cause


@pytest.mark.parametrize(
    ("cause", "word"),
    [
        (quarantine, "quarantined"),
        (failure, "failed"),
        (broken_spec, "the spec broke"),
        (locked_sink, "deliver failed"),
        (unreadable_database, "not a database"),
        (setting("RUN_MAX_REQUESTS", "2"), "truncated"),
        (setting("SNAPSHOT_ALERT_BYTES", "100"), "disk alert"),
    ],
)
def test_trouble_is_told_once_and_so_is_the_recovery(shop, project, pager, cause, word):
    mend = cause(shop, project)
    for _ in range(2):
        project.crawl("shop", code=None)
    (message,) = told(pager)
    assert word in message
    mend()
    project.crawl("shop")
    project.doit()
    (message,) = told(pager)
    assert "recovered" in message


def test_a_refusal_is_one_message_and_ends_with_unblock(site, project, pager):
    shop = Shop(site, project, detail=True)
    for product in shop.products:
        site[product.path] = Reply(status=403)
    for _ in range(2):
        project.run("shop", code="fail")
    (message,) = told(pager)
    assert "winnow unblock" in message
    host = project.ask("status", code=1)["hosts"][0]["host"]
    project.winnow("unblock", host)
    project.run("shop", code="fail")
    (again,) = told(pager)
    assert "winnow unblock" in again
    shop.stock(shop.products)
    project.winnow("unblock", host)
    project.run("shop")
    (message,) = told(pager)
    assert message.count("recovered") == 2


def test_each_change_of_robots_txt_is_told_once(shop, site, project, pager):
    for day, rule in ((2, "/admin"), (4, "/admin"), (6, "/cart"), (20, "/cart")):
        site["/robots.txt"] = f"User-agent: *\nDisallow: {rule}\n"
        project.shift = day * DAY
        project.doit()
    assert ["robots.txt changed" in message for message in told(pager)] == [True, True]


def test_going_from_one_trouble_to_another_is_no_recovery(shop, project, pager):
    quarantine(shop, project)
    project.crawl("shop", code="fail")
    mend = failure(shop, project)
    project.crawl("shop", code="fail")
    mend()
    project.crawl("shop", code="fail")
    first, second = told(pager)
    assert "quarantined" in first
    assert "failed" in second
    assert "recovered" not in second


def test_a_quarantine_straight_after_an_approved_one_is_news(shop, project, pager):
    quarantine(shop, project)
    project.crawl("shop", code="fail")
    project.winnow("approve", 2, "--reason", "a clearance")
    shop.stock(catalogue(90))
    project.crawl("shop", code="fail")
    first, second = told(pager)
    assert "run 2 is quarantined" in first
    assert "run 3 is quarantined" in second


@pytest.mark.parametrize(("room", "word"), [(0, "cannot keep its records"), (10**7, "make room")])
def test_a_full_disk_is_told_once_even_if_nothing_can_be_written(shop, project, pager, room, word):
    for _ in range(2):
        project.crawl("shop", before=full_disk(room), code=None)
    (message,) = told(pager)
    assert word in message
    project.crawl("shop")
    (message,) = told(pager)
    assert "recovered" in message


def test_news_that_did_not_arrive_fails_no_run_and_is_sent_later_by_one_process(
    shop, project, pager
):
    pager[HOOK] = Reply(status=500)
    project.env["SNAPSHOT_ALERT_BYTES"] = "100"
    result = project.doit()
    assert "NOTIFY_URL was not told" in result.err
    pager[HOOK] = "ok"
    for process in [project.start("doit") for _ in range(3)]:
        assert process.wait().code == 0
    assert len(told(pager)) == 1
    written = (path.read_bytes() for path in project.root.glob("state/**/*") if path.is_file())
    assert not any(b"s3cr3t" in content for content in (result.text.encode(), *written))


def test_a_process_that_is_killed_every_time_is_told_of(shop, project, pager):
    for _ in range(3):
        project.crawl("shop", before=killed_at(steps.RECORDING_A_CRAWL), code=None)
    (message,) = told(pager)
    assert "interrupted" in message


def test_a_plain_web_address_is_sent_json(project, pager):
    project.env["NOTIFY_URL"] = pager.url(HOOK)
    project.spec("shop", "")
    project.doit(code="fail")
    assert "the spec broke" in told(pager)[0]


@pytest.mark.parametrize(
    ("before", "expected"),
    [("", "not a URL that Apprise"), ("import sys; sys.modules['apprise'] = None", "[notify]")],
)
def test_a_notify_url_that_cannot_work_is_refused_at_the_start(site, project, before, expected):
    Shop(site, project)
    project.env["NOTIFY_URL"] = "nosuch://s3cr3t"
    for result in (
        project.doit(code="fail", before=before),
        project.winnow("check", code=1, before=before),
    ):
        assert expected in result.err
        assert "s3cr3t" not in result.text
    assert site.hits == []


def test_an_idle_tick_loads_no_apprise_and_writes_no_log(shop, project):
    log = project.read("state/logs/winnow.jsonl")
    tell = "import sys, pipeline.upkeep.notifier as n; n._service = lambda url: sys.exit(9)"
    assert project.doit(before=tell).ran == ["spec:shop"]
    assert project.read("state/logs/winnow.jsonl") == log


@pytest.mark.parametrize("reporter", ["executed-only", "zero"])
def test_another_reporter_silences_no_alert(shop, project, pager, reporter):
    failure(shop, project)
    project.doit("run", "-r", reporter, "refresh=1", code="fail")
    (message,) = told(pager)
    assert "run 2 failed" in message

"""Bare doit under cron: schedules, back-off, overlap and interruption."""

import signal
import threading
import time
from collections import Counter
from datetime import datetime

import pytest

from pipeline.model.spec import Schedule
from pipeline.stages.run.schedule import next_slot
from tests.support import steps
from tests.support.process import killed_at, wait_until
from tests.support.shop import Shop, states, table
from tests.support.site import Reply, Site

DAY = 86400


def moment(text):
    return datetime.fromisoformat(text).timestamp()


def set_clock(project, text):
    project.env["TZ"] = "UTC"
    project.shift = moment(f"{text}Z") - time.time()


@pytest.fixture
def berlin(monkeypatch):
    monkeypatch.setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3")
    time.tzset()
    yield
    monkeypatch.undo()
    time.tzset()


@pytest.fixture
def held(site):
    """Makes one path hang until the event is set."""
    release = threading.Event()

    def hold(path):
        page = site.routes[path]
        site[path] = lambda request: page if release.wait(60) else None
        return release

    yield hold
    release.set()


@pytest.mark.parametrize(
    ("schedule", "now", "expected"),
    [
        (Schedule(period=900), "2027-01-05T10:14:59", "2027-01-05T10:15"),
        (Schedule(period=900), "2027-01-05T10:15:00", "2027-01-05T10:30"),
        (Schedule(period=DAY), "2027-01-05T00:30", "2027-01-06T00:00"),
        (Schedule(period=DAY), "2027-03-28T00:30", "2027-03-29T00:00"),
        (Schedule(period=DAY), "2027-10-31T00:30", "2027-11-01T00:00"),
        (Schedule(period=7 * DAY), "2027-01-05T10:00", "2027-01-11T00:00"),
        (Schedule(period=None, cron="30 6 * * 1-5"), "2027-01-08T06:30:02", "2027-01-11T06:30"),
    ],
)
def test_slots_follow_the_local_calendar(berlin, schedule, now, expected):
    assert next_slot(schedule, moment(now)) == moment(expected)


def test_crons_jitter_neither_skips_a_slot_nor_fills_one_twice(site, project):
    Shop(site, project, more="schedule: hourly\n")
    Shop(site, project, name="resting", more="enabled: false\n")
    crawled = []
    for tick in ("10:00:40", "10:59:00", "11:00:01", "11:30:00", "14:10:00"):
        set_clock(project, f"2031-01-06T{tick}")
        result = project.doit()
        crawled.append("fetch:shop" in result.ran)
        assert "resting" not in result.text
    assert crawled == [True, False, True, False, True]

    assert "resting: skipped" in project.doit("run", "spec").out
    project.run("resting")
    assert len(table(project, "resting")) == 24


def test_a_failed_crawl_is_retried_with_back_off_unless_it_is_named(site, project):
    shop = Shop(site, project)
    site["/"] = Reply("No", 400)
    crawled = []
    for tick in ("10:00", "10:01", "10:06", "10:12", "10:17"):
        set_clock(project, f"2031-01-06T{tick}")
        crawled.append("fetch:shop" in project.doit(code="fail").ran)
    assert crawled == [True, False, True, False, True]

    shop.stock(shop.products)
    project.run("shop")
    assert states(project) == ["failed"] * 3 + ["succeeded"]


@pytest.mark.parametrize("options", [[], ["-n", "2", "-P", "process"]])
def test_a_spec_that_is_already_running_is_skipped(site, project, held, options):
    Shop(site, project)
    release = held("/page/2")
    first = project.start("doit", "run", *options)
    wait_until(lambda: "/page/2" in site.paths)

    assert "already running" in project.doit("run", *options).out
    assert "already running" in project.winnow("reextract", 1, code="fail").err
    assert states(project) == ["running"]
    release.set()

    assert first.wait().code == 0
    assert states(project) == ["succeeded"]
    assert site.paths == ["/", "/page/2", "/page/3"]


def test_specs_on_different_hosts_crawl_side_by_side(project):
    together = threading.Barrier(3, timeout=60)
    with Site("127.0.0.2") as a, Site("127.0.0.3") as b, Site("127.0.0.4") as c:
        for name, site in {"a": a, "b": b, "c": c}.items():
            Shop(site, project, 8, name=name)
            site["/"] = lambda request, page=site.routes["/"]: (together.wait(), page)[1]
        project.doit()
    assert states(project) == ["succeeded"] * 3


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM, signal.SIGKILL])
def test_an_interrupted_crawl_is_marked_failed_and_no_stored_page_is_asked_for_again(
    site, project, held, number
):
    Shop(site, project, detail=True)
    release = held("/product/k-110")
    process = project.start("doit")
    wait_until(lambda: "/product/k-110" in site.paths)
    result = process.kill(number)
    release.set()
    assert result.code != 0
    assert "Traceback" not in result.text

    project.doit()
    assert states(project) == ["failed", "succeeded"]
    assert "interrupted" in project.json("artifacts/shop/runs/1/run.json")["reason"]
    assert [path for path, n in Counter(site.paths).items() if n > 1] == ["/product/k-110"]
    assert len(table(project)) == 24


@pytest.mark.parametrize(
    ("target", "after", "expected"),
    [
        (steps.RECORDING_A_CRAWL, True, ["failed", "succeeded"]),
        (steps.WRITING_THE_MANIFEST, False, ["failed", "succeeded"]),
        (steps.EXTRACTING_ROWS, True, ["failed", "succeeded"]),
        (steps.PROFILING_ROWS, True, ["failed", "succeeded"]),
        (steps.STORING_ROWS, True, ["failed", "succeeded"]),
        (steps.ACCEPTING_ROWS, True, ["failed", "succeeded"]),
        (steps.CONCLUDING_A_RUN, True, ["succeeded"]),
        (steps.READING_THE_TABLE, False, ["succeeded"]),
    ],
)
def test_a_kill_after_the_crawl_costs_no_request_and_loses_no_row(
    site, project, target, after, expected
):
    Shop(site, project)
    project.doit(before=killed_at(target, after=after), code=-signal.SIGKILL)
    site.hits.clear()
    project.doit()

    assert site.hits == []
    assert states(project) == expected
    assert len(table(project)) == len(project.jsonl("artifacts/shop/accepted.jsonl")) == 24
    assert project.json("artifacts/shop/run.json")["state"] == "succeeded"
    assert list(project.root.rglob("*.partial")) == []


@pytest.mark.parametrize("room", [1_000, 40_000, 300_000, 600_000])
def test_a_disk_that_fills_up_gives_a_clear_error_and_the_next_run_recovers(site, project, room):
    shop = Shop(site, project, 200)
    project.run("shop")
    shop.stock(reversed(shop.products))
    shop.change(0, price=shop.products[0].price + 1)
    limit = (
        "import resource, signal; signal.signal(signal.SIGXFSZ, signal.SIG_IGN)\n"
        f"resource.setrlimit(resource.RLIMIT_FSIZE, ({room}, {room}))"
    )
    assert project.crawl("shop", before=limit, code="fail").err
    project.crawl("shop")

    assert "running" not in states(project)
    assert {key: row["price"] for key, row in table(project).items()} == {
        product.sku: str(product.price) for product in shop.products
    }
    assert list(project.root.rglob("*.partial")) == []


def test_the_schedule_recovers_from_a_run_whose_clock_was_fast(site, project):
    Shop(site, project, 8, more="schedule: 15m\n")
    crawled = []
    for tick in ("22:00", "10:05", "10:10", "10:15"):
        set_clock(project, f"2031-01-06T{tick}")
        if tick == "10:05":
            assert "a fast clock" in project.winnow("status", code=1).text
        crawled.append("fetch:shop" in project.doit().ran)
    assert crawled == [True, True, False, True]


@pytest.mark.parametrize(
    ("minutes", "asked"), [(20, ["/page/3"]), (80, ["/", "/page/2", "/page/3"])]
)
def test_a_killed_crawls_pages_count_for_a_slot_and_the_time_ceiling(site, project, minutes, asked):
    Shop(site, project, more="schedule: 15m\n")
    project.doit(before=killed_at(steps.STORING_A_PAGE, call=4), code=-signal.SIGKILL)
    site.hits.clear()
    project.shift = minutes * 60
    project.doit()
    assert site.paths == asked


def test_a_row_that_moved_while_a_crawl_lay_killed_is_not_removed(site, project):
    shop = Shop(site, project)
    project.doit()
    shop.stock(reversed(shop.products))
    project.doit("refresh=1", before=killed_at(steps.STORING_A_PAGE, call=2), code=-signal.SIGKILL)
    shop.stock(shop.products[1:])  # so the first row of page 2 is now on the stored page 1
    project.shift = 1200
    project.doit()
    assert len(table(project)) == 24
    project.crawl("shop")
    assert set(table(project)) == {product.sku for product in shop.products}

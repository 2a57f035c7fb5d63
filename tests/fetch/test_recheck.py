"""`fetch.recheck`. Stories of many days run the stages in this process, and the rest use doit."""

import json
import time
from collections import Counter
from decimal import Decimal

import pytest

from pipeline.commands import status
from pipeline.commands.reextract import reextract_run
from pipeline.fetch.sitemap import latest_meant, read_sitemap
from pipeline.model.clock import from_stamp, to_stamp
from pipeline.model.errors import SpecError
from pipeline.spec import parse_spec
from pipeline.stages import fetch
from pipeline.stages.run import specs, summary
from pipeline.store.rows import accepted
from pipeline.store.workspace import Workspace
from tests.fetch.conftest import FakeClock
from tests.support import steps
from tests.support.catalogue import Catalogue
from tests.support.process import killed_at
from tests.support.site import Reply

HOUR, DAY = 3600, 86400
NEVER = "36500d"  # no routine check falls in the first days of 2030
FIRST_DAY = from_stamp("2030-01-01T06:00:00Z")
SIZE = 12
ALL = list(range(SIZE))


class Cron:
    def __init__(self, site, project):
        self.site, self.project, self.shop = site, project, Catalogue(site, SIZE)
        self.workspace = Workspace.open(project.root)
        self.workspace.clock = self.clock = FakeClock()
        self.clock.time = FIRST_DAY

    def begin(self, signal="lastmod", **options):
        self.write(signal, **options)
        assert self.tick() == ALL

    def write(self, signal="lastmod", more=(), **options):
        spec = self.shop.spec(signal, **{"recheck": NEVER} | options)
        spec["fetch"] = {key: value for key, value in spec["fetch"].items() if value}
        self.project.spec("shop", json.dumps(spec | dict(more)))

    def change(self, *numbers, announced=True):
        for product in (self.shop.products[number] for number in numbers):
            product["price"] += Decimal("0.05")
            if announced:
                product["lastmod"] = to_stamp(self.clock.time + 60)

    def tick(self, after=DAY, state="succeeded", **options):
        """The products that the next crawl asks for."""
        self.clock.time += after
        self.shop.serve()
        self.site.hits.clear()
        spec = specs.load(self.workspace, "shop")
        run = fetch.fetch(self.workspace, spec, lambda progress: None, **options)
        run = run if run.state == "failed" else reextract_run(self.workspace, run.id)[0]
        self.said = "\n".join(summary.summarize(self.workspace, None, run))
        assert run.state == state, self.said
        return self.shop.asked

    @property
    def table(self):
        rows = accepted.rows(self.workspace.db, "shop")
        return {row.key: (row.data["price"], row.data["text"]) for row in rows}

    @property
    def is_current(self):
        return self.table == self.shop.table


@pytest.fixture
def cron(site, project):
    made = Cron(site, project)
    yield made
    made.workspace.close()


@pytest.mark.parametrize("signal", ["lastmod", "row", "card"])
def test_only_new_and_changed_pages_are_asked_for_and_new_ones_first(cron, signal):
    cron.begin(signal)
    cron.change(3)
    cron.shop.products[3]["text"] = "Now in blue."
    cron.shop.products[50] = cron.shop.products.pop(7) | {"text": "New."}

    assert cron.tick() == [50, 3]
    assert cron.is_current
    assert "10 pages not asked for (fetch.recheck), the oldest last read on 2030-01-02" in cron.said
    assert cron.tick() == []
    assert cron.is_current


def test_each_page_is_asked_for_once_a_period_and_not_all_on_one_day(cron):
    cron.begin(recheck="4d")
    days = [cron.tick() for _ in range(8)]

    assert sorted(number for day in days[:4] for number in day) == ALL
    assert days[4:] == days[:4]
    assert max(map(len, days)) < SIZE
    assert "warning" not in cron.said  # though the bytes differ in every answer


def test_silent_changes_set_the_signal_aside_until_a_period_has_passed_without_one(cron):
    cron.begin(recheck="4d")
    cron.change(*ALL, announced=False)

    assert sorted(cron.tick(3 * DAY)) == ALL
    assert cron.is_current
    assert "warning: 12 pages changed with no change of lastmod, such as http" in cron.said
    for _ in range(2):
        assert sorted(cron.tick(3 * DAY)) == ALL
        assert "fetch.recheck is set aside" in status.report(cron.workspace).notices[0].message
    assert len(cron.tick()) < SIZE
    assert "warning" not in cron.said


@pytest.mark.parametrize("catches_up", [True, False])
def test_a_sitemap_that_tells_of_most_changes_has_one_crawl_to_tell_of_the_rest(cron, catches_up):
    cron.begin()
    cron.change(0, 1, 2)
    cron.change(5, announced=False)
    cron.tick(everything=True)
    assert "warning" not in cron.said

    if catches_up:
        cron.shop.products[5]["lastmod"] = to_stamp(cron.clock.time - 60)
    assert cron.tick() == ([5] if catches_up else ALL)
    assert ("1 page changed with no change of lastmod" in cron.said) != catches_up


def test_a_page_that_is_gone_but_still_in_the_sitemap_is_a_silent_change(cron):
    cron.begin()
    cron.shop.faults[4] = Reply("Not found", 404)
    cron.tick(everything=True)
    assert "1 page changed with no change of lastmod" in cron.said
    assert "K-4" not in cron.table


def test_a_date_vouches_only_for_a_copy_from_after_that_day(cron):
    cron.begin()
    cron.shop.products[2]["lastmod"] = "2030-01-02"
    assert cron.tick(HOUR) == [2]
    cron.change(2, announced=False)

    assert [cron.tick(), cron.tick(), cron.tick()] == [[2], [2], []]
    assert cron.is_current
    assert "warning" not in cron.said


def test_a_lastmod_that_is_missing_unreadable_or_in_the_future_spares_nothing(cron):
    for number, lastmod in enumerate([None, "last Tuesday", "2099-01-01T10:00:00Z"]):
        cron.shop.products[number]["lastmod"] = lastmod
    cron.begin()
    assert cron.tick() == [0, 1, 2]
    assert "with no lastmod, 2 pages must always be asked for" in cron.said


def test_a_lastmod_that_is_only_the_time_of_the_sitemap_is_pointed_out(cron):
    cron.begin()
    for product in cron.shop.products.values():
        product["lastmod"] = to_stamp(cron.clock.time + HOUR)
    assert cron.tick() == ALL
    assert "spared nothing, as each page's lastmod was new" in cron.said


@pytest.mark.parametrize("fault", [Reply("Busy", 503), "<h1>Back soon</h1>"])
def test_a_change_whose_page_could_not_be_read_is_asked_for_until_it_is(cron, fault):
    cron.begin(more={"drift": {"invalid_rate": 0.5}})
    cron.change(6)
    cron.shop.faults[6] = fault
    assert set(cron.tick()) == set(cron.tick()) == {6}

    cron.shop.faults.clear()
    assert cron.tick() == [6]
    assert cron.is_current
    assert cron.tick() == []


def test_a_page_that_never_gives_a_row_is_asked_for_ever_more_seldom(cron):
    cron.shop.faults[6] = "<h1>Our story</h1>"
    cron.begin(more={"drift": {"invalid_rate": 0.5}})
    assert [day for day in range(1, 8) if cron.tick(DAY + 1)] == [1, 2, 4]


def test_the_pages_that_a_held_run_brought_are_not_kept(cron):
    cron.begin()
    cron.change(*ALL[:10])
    for number in ALL[:10]:
        cron.shop.products[number]["price"] *= 100
    cron.tick(state="quarantined")
    for number in ALL[:10]:
        cron.shop.products[number]["price"] /= 100

    assert cron.tick() == ALL[:10]
    assert cron.is_current
    assert "warning" not in cron.said


@pytest.mark.parametrize("signal", ["lastmod", "row"])
def test_under_a_ceiling_each_page_is_asked_for_once_and_no_change_is_lost(cron, signal):
    cron.write(signal, limits={"requests": 5})
    assert Counter(n for _ in range(4) for n in cron.tick()) == Counter(ALL)

    cron.change(*ALL[:6])
    cron.shop.products[50] = dict(cron.shop.products[11], text="New.")
    assert [cron.tick(), cron.tick(), cron.tick()] == [[50, 0, 1, 2], [3, 4, 5], []]
    assert cron.is_current
    assert [p.kind for p in status.report(cron.workspace).problems] == ["undelivered"]


def test_a_site_whose_pages_all_fail_is_given_up(cron):
    cron.shop = Catalogue(cron.site, 60)
    cron.shop.faults = dict.fromkeys(range(60), Reply("Not implemented", 501))
    cron.write()
    assert len(cron.tick(state="failed")) == 30


def test_a_page_that_robots_txt_now_forbids_is_not_kept(cron):
    cron.begin()
    cron.site["/robots.txt"] = "User-agent: *\nDisallow: /p/4\n"
    assert cron.tick(2 * DAY) == []
    assert "1 forbidden by robots.txt" in cron.said
    assert "11 pages not asked for" in cron.said


def test_a_copy_that_is_lost_or_that_a_fast_clock_dated_is_not_kept(cron):
    cron.begin()
    page = cron.project.jsonl("artifacts/shop/manifest.jsonl")[3]
    cron.workspace.snapshots.path(page["snapshot"]).unlink()
    assert cron.tick(3 * DAY) == [2]
    assert cron.tick(-DAY) == [2]


def test_edits_cost_requests_only_where_a_copy_may_differ(cron):
    cron.begin()
    cron.project.edit("shop", '".text"', '"p.text"')
    assert cron.tick() == []

    cron.write(headers={"Accept-Language": "de"})
    assert cron.tick() == ALL

    cron.change(1, announced=False)
    cron.write(headers={"Accept-Language": "de"}, recheck=None)
    cron.tick()
    cron.write(headers={"Accept-Language": "de"})
    assert cron.tick() == ALL  # and not the copy from before the change
    assert cron.is_current


def test_through_doit_seen_at_is_when_the_page_was_asked_for(site, project):
    def seen():
        return {row["sku"]: row["_seen_at"] for row in project.csv("out/shop.csv")}

    shop = Catalogue(site, SIZE)
    sink = {"deliver": {"to": "out/shop.csv", "with": ["_seen_at"]}}
    project.spec("shop", json.dumps(shop.spec("row", recheck=NEVER) | sink))
    project.write(".env", project.read(".env") + "SNAPSHOT_RETENTION_DAYS=0.1\n")
    project.shift = FIRST_DAY - time.time()
    project.doit()
    for number in 2, 9:
        shop.products[number]["price"] += 1
    shop.serve()
    site.hits.clear()
    project.shift += DAY
    project.doit(code=-9, before=killed_at(steps.RECORDING_A_CRAWL))
    project.doit()

    first, killed, _ = (run["observed_at"] for run in project.runs)
    assert shop.asked == [2, 9]
    assert Counter(seen().values()) == {first: 10, project.runs[-1]["observed_at"]: 2}

    project.shift += 2 * DAY
    assert "12 pages not asked for" in project.doit().out
    project.winnow("prune")
    project.shift += DAY
    project.doit()
    assert shop.asked == [2, 9]
    assert Counter(seen().values()) == {first: 10, killed: 2}
    assert "12 pages not asked for" in project.winnow("status").out

    project.crawl("shop")
    assert shop.asked[2:] == ALL
    assert set(seen().values()) == {project.runs[-1]["observed_at"]}
    project.winnow("fsck")


@pytest.mark.parametrize(
    ("lastmod", "latest"),
    [
        ("2030-01-02T10:00:00+02:00", "2030-01-02T08:00:00Z"),
        ("2030-01-02T10:00Z", "2030-01-02T10:00:00Z"),
        ("2030-01-02 10:00:00", "2030-01-02T22:00:00Z"),
        ("2030-01-02", "2030-01-03T12:00:00Z"),
        ("2030-01-02T00:00:00+00:00", "2030-01-03T12:00:00Z"),
        ("0000-00-00", None),
        ("2030-01", None),
    ],
)
def test_the_last_moment_that_a_lastmod_can_stand_for(lastmod, latest):
    assert latest_meant(lastmod) == (latest and from_stamp(latest))


@pytest.mark.parametrize(
    "body",
    [
        "<urlset><url><lastmod> X </lastmod><loc>/a</loc></url><url><loc>/b</loc></url></urlset>",
        "<s:urlset><s:url><s:loc>/a</s:loc><s:lastmod>X</s:lastmod></s:url>"
        "<s:url><s:loc>/b</s:loc><v:video><s:lastmod>Y</s:lastmod></v:video></s:url></s:urlset>",
        "<feed><updated>Y</updated><entry><link href='/a'/><updated>X</updated></entry>"
        "<entry><link href='/b'/></entry></feed>",
    ],
)
def test_a_lastmod_belongs_to_its_own_entry(body):
    sitemap = read_sitemap(body.encode())
    assert (sitemap.urls, sitemap.lastmods) == (["/a", "/b"], ["X", None])


@pytest.mark.parametrize(
    ("section", "message"),
    [
        ("{start: 'http://localhost/', recheck: 14d}", "add sitemap or follow"),
        ("{sitemap: 'http://localhost/', recheck: 14}", "with its unit, such as 14d"),
        ("{sitemap: 'http://localhost/', recheck: 0d}", "above zero"),
    ],
)
def test_a_recheck_that_cannot_work_is_refused(section, message):
    with pytest.raises(SpecError, match=message):
        parse_spec("shop", f"fetch: {section}\nextract: {{fields: {{name: h1}}}}\n")

"""`winnow status`."""

import sys

import pytest

from tests.support.project import Project
from tests.support.shop import Shop
from tests.support.site import Reply
from tests.upkeep.helpers import DAY, reprice, stored


def kinds(project):
    """What needs a person, as both forms of the command agree."""
    plain = project.winnow("status", code=None)
    status = project.ask("status", code=plain.code)
    assert status["ok"] == (plain.code == 0) == (not status["problems"])
    assert all(problem["message"].split("\n")[0] in plain.out for problem in status["problems"])
    return [problem["kind"] for problem in status["problems"]]


@pytest.fixture
def shop(site, project):
    shop = Shop(site, project)
    project.run("shop")
    return shop


def test_a_healthy_workspace_shows_its_specs_hosts_and_snapshots(shop, site, project):
    requests = len(site.hits)
    status = project.ask("status")
    (spec,), (host,) = status["specs"], status["hosts"]
    assert (spec["state"], spec["last_good_run"]["id"]) == ("succeeded", 1)
    assert spec["next_due"] > status["at"]
    assert host["requests_today"] == requests == len(site.hits)
    assert host["robots_age_seconds"] < 600
    for price in ("19.95", "20.95"):
        sizes = [path.stat().st_size for path in project.root.glob("artifacts/snapshots/*/*.zst")]
        used = project.ask("status")["snapshots"]
        assert (used["count"], used["bytes"]) == (len(stored(project)), sum(sizes))
        reprice(shop, price)
        project.crawl("shop")


def test_a_spec_is_overdue_once_a_whole_slot_has_gone_unless_it_is_disabled(shop, project):
    project.shift = DAY - 60
    assert kinds(project) == []
    project.shift = 2 * DAY + 3700
    assert kinds(project) == ["overdue"]
    project.edit("shop", "fetch:", "enabled: false\nfetch:")
    assert kinds(project) == []


def test_a_crawl_without_a_verdict_does_not_make_an_old_table_current(shop, project):
    project.shift = 3 * DAY
    project.doit("run", "fetch:shop")
    assert "run 2 has its pages, but no verdict" in project.winnow("status", code=1).out
    project.doit()
    assert kinds(project) == []


def test_a_spec_that_cron_never_ran_is_overdue_too(site, project):
    Shop(site, project)
    assert kinds(project) == []
    project.shift = 2 * DAY
    assert kinds(project) == ["overdue"]


def test_a_quarantine_needs_a_person_until_it_is_approved_and_delivered(shop, project):
    shop.stock(shop.products[:6])
    project.crawl("shop", code="fail")
    assert kinds(project) == ["quarantine"]
    assert project.ask("status", code=1)["specs"][0]["last_good_run"]["id"] == 1
    project.winnow("approve", 2, "--reason", "a clearance")
    assert kinds(project) == ["undelivered"]
    project.doit()
    assert kinds(project) == []


def test_a_refusal_a_broken_spec_and_the_disk_each_need_a_person(site, project):
    shop = Shop(site, project, detail=True)
    for product in shop.products:
        site[product.path] = Reply(status=403)
    project.run("shop", code="fail")
    project.spec("typo", "fetch: [")
    project.env["SNAPSHOT_ALERT_BYTES"] = "100"
    assert kinds(project) == ["failure", "broken", "refusal", "disk"]
    assert "disk alert" in project.doit(code="fail").err


def test_a_run_under_way_is_no_problem_unless_it_hangs_or_has_died(shop, project, hang):
    arrived, _ = hang("/page/2")
    project.shift = 5 * DAY
    crawl = project.start("doit")
    assert arrived.wait(60)
    assert kinds(project) == []
    project.shift = 5.1 * DAY
    assert kinds(project) == ["overdue"]
    project.shift = 5 * DAY
    crawl.kill()
    assert kinds(project) == ["failure"]


def test_stale_keys_are_listed_with_their_age(shop, site, project):
    site["/"] = site.routes["/"].replace(f"£{shop.products[0].price}", "Call us", 1)
    project.shift = 3 * DAY
    project.doit()
    (stale,) = project.ask("status")["specs"][0]["stale"]
    assert (stale["key"], stale["age_seconds"] // DAY) == ("K-100", 3)
    assert "K-100 (3 days)" in project.winnow("status").out


@pytest.mark.skipif(sys.platform != "linux", reason="other systems refuse such a name")
def test_a_workspace_may_be_in_a_folder_whose_name_is_not_utf_8(site, tmp_path):
    project = Project(tmp_path / "caf\udce9")
    Shop(site, project)
    project.doit()
    assert project.ask("status")["snapshots"]["count"] > 0

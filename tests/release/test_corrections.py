"""An upgrade corrects what the release misread, and holds no run and loses no history for it."""

import pytest

from tests.release import misread, world
from tests.release.misread import COUNTRIES, LAST_DAY

TABLES = ("countries", "keyless", "atlas")


@pytest.fixture
def old(tmp_path):
    return misread.unpacked(tmp_path / "workspace")


def crawl(project, day, *specs, code=0, **shown):
    with world.FixedSite() as site:
        misread.show(site, day, **shown)
        world.set_clock(project, day, 6)
        return project.doit("run", *(f"spec:{name}" for name in specs), code=code).text


def table(project, name):
    return sorted((row["name"], row["seat"]) for row in project.csv(f"out/{name}.csv"))


def belgians(project, name):
    return [version["data"]["people"] for version in project.ask("history", name, "Belgium")]


RIGHT = sorted((name, f"{name} City") for name in COUNTRIES)


def test_the_stored_pages_are_read_again_and_the_run_says_what_changed(old):
    with world.FixedSite() as site:
        said = old.doit().text
    assert site.hits == []
    assert {run["state"] for run in old.runs} == {"succeeded"}
    assert table(old, "countries") == table(old, "keyless") == RIGHT
    assert len(table(old, "atlas")) == len(RIGHT)
    assert "this version of Winnow corrects 30 rows" in said
    assert "corrected price in 25 rows: 400.00 is now 400000.00" in said
    assert "corrected 30 keys" in said
    events = old.csv("out/flats.csv")[25:]
    assert [(e["_change"], e["price"]) for e in events] == [
        ("changed", f"{400 + 13 * n}000.00") for n in range(25)
    ]
    assert belgians(old, "countries") == [1001, 1002, 1003, 1003]
    old.winnow("fsck")


def test_the_first_thing_after_the_upgrade_may_be_a_crawl(old):
    said = [crawl(old, day, *misread.SPECS) for day in range(LAST_DAY + 1, LAST_DAY + 4)]
    assert {run["state"] for run in old.runs} == {"succeeded"}
    assert [text.count("this version of Winnow corrects") for text in said] == [4, 0, 0]
    for name in TABLES:
        assert table(old, name) == RIGHT, name
    assert belgians(old, "countries") == [1001, 1002, 1003, 1004, 1005, 1006]
    assert belgians(old, "atlas")[0] == 1001


def test_a_site_that_breaks_that_day_is_held_all_the_same(old):
    before = table(old, "countries")
    crawl(old, LAST_DAY + 1, "countries", code="fail", seat="We use cookies to improve this site.")
    assert old.runs[-1]["state"] == "quarantined"
    assert table(old, "countries") == before

    old.winnow("approve", old.runs[-1]["id"], "--reason", "They are called that now")
    old.run("countries")
    assert [name for name, _ in table(old, "countries")] == sorted(COUNTRIES)
    assert belgians(old, "countries") == [1001, 1002, 1003, 1004]

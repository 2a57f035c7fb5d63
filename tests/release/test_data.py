"""A workspace, a backup and an export that the release made are still good.

Only promises are checked: later code may migrate, extract again, and add columns and members.
"""

import json
import lzma
from decimal import Decimal

import pytest

from tests.release import world
from tests.release.world import FIXTURES, HELD, LAST_DAY
from tests.support.project import Project

RELEASE = json.loads(lzma.decompress((FIXTURES / "contents.json.xz").read_bytes()))
INTERNAL = {"edition"}  # members of answers that only say how rows are stored
KEY, OLD_PRICE, NEW_PRICE = "K-120", Decimal("12.00"), Decimal("31.75")


@pytest.fixture(params=["workspace", "backup", "export"])
def old(request, tmp_path):
    root = tmp_path / "workspace"
    if request.param == "workspace":
        return world.unpacked(root)
    project = Project(root)
    world.set_clock(project, LAST_DAY, 12)
    world.unpack("workspace.tar.xz", root, ".env", "out")  # which users keep by other means
    if request.param == "backup":
        project.winnow("restore", FIXTURES / "backup.zip")
    else:
        world.unpack("export.tar.xz", tmp_path / "export")
        project.winnow("import", tmp_path / "export")
    return project


def as_then(now, then):
    """`now` without the members that have been added since `then`, or changes to internal ones."""
    if isinstance(now, dict) and isinstance(then, dict):
        kept = {name: as_then(now[name], then[name]) for name in then if name in now}
        return kept | {name: then[name] for name in INTERNAL & set(then)}
    if isinstance(now, list) and isinstance(then, list) and len(now) == len(then):
        return [as_then(*pair) for pair in zip(now, then, strict=True)]
    return now


def state_of(project, run):
    return project.sql("SELECT state FROM runs WHERE id = ?", run)[0]["state"]


def test_it_opens_whole(old):
    old.winnow("fsck")

    tables = world.tables(old)
    for table, rows in RELEASE["tables"].items():
        assert tables[table] == rows, table
    for question, then in RELEASE["answers"].items():
        assert as_then(world.answer(old, *question.split()), then) == then, question
    assert world.REASON in old.winnow("show", RELEASE["approved"]).out
    assert "quarantined" in old.winnow("replay", RELEASE["held"], code="fail").err


def test_it_carries_on_with_nothing_twice_and_then_one_change(old):
    before = world.sinks(old)
    ledger = world.tables(old)["deliveries"]
    with world.FixedSite() as site:
        site.show(LAST_DAY)
        assert HELD in old.doit(code="fail").err
        assert site.hits == []
        assert world.sinks(old) == before
        assert world.tables(old)["deliveries"] == ledger
        assert_only_the_quarantine_is_amiss(old)

        site.show(LAST_DAY + 1)
        world.set_clock(old, LAST_DAY + 1, 6)
        old.doit(code="fail")
    after = world.sinks(old)

    for name in ("prices", "stock", "sheet"):
        assert prices(after[name]) == sorted(
            (dict(prices(before[name])) | {KEY: NEW_PRICE}).items()
        )
        assert others(after[name]) == others(before[name]), name
    for name in ("moves", "events"):
        *earlier, event = after[name]
        assert earlier == before[name], name
        assert (event["_change"], prices([event])) == ("changed", [(KEY, NEW_PRICE)])
        assert json.loads(event["_old"]) == {"price": OLD_PRICE}
    (event,) = site.events
    assert (event["change"], event["key"]) == ("changed", KEY)
    assert (event["data"]["price"], event["old"]) == (NEW_PRICE, {"price": OLD_PRICE})
    assert_one_more_run(before["archive"], after["archive"])
    assert after[HELD] == before[HELD]
    assert_only_the_quarantine_is_amiss(old)
    old.winnow("fsck")


def prices(rows):
    return sorted((row["sku"], Decimal(str(row["price"]))) for row in rows)


def others(rows):
    return {row["sku"]: row for row in rows if row["sku"] != KEY}


def assert_one_more_run(before, after):
    assert after[: len(before)] == before
    last = [row for row in before if row["_run"] == before[-1]["_run"]]
    new = after[len(before) :]
    assert len({row["_run"] for row in new} - {row["_run"] for row in before}) == 1
    assert prices(new) == sorted((dict(prices(last)) | {KEY: NEW_PRICE}).items())


def assert_only_the_quarantine_is_amiss(project):
    latest = {run["spec"]: run["state"] for run in project.runs}
    assert latest == dict.fromkeys(world.SINKS, "succeeded") | {HELD: "quarantined"}
    assert state_of(project, RELEASE["held"]) == "quarantined"
    assert state_of(project, RELEASE["approved"]) == "succeeded"


def test_the_held_run_can_still_be_approved_and_delivered(tmp_path):
    project = world.unpacked(tmp_path / "workspace")
    with world.FixedSite() as site:
        project.winnow("approve", RELEASE["held"], "--reason", "They are called that now")
        project.doit()
    assert site.hits == []
    names = {sku: product["name"] for sku, product in world.outlet(LAST_DAY).items()}
    assert {row["sku"]: row["name"] for row in world.sinks(project)[HELD]} == names

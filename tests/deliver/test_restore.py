"""The database goes back to an earlier day, while the sink has moved on."""

import shutil

import pytest

from pipeline.stages import deliver
from tests.deliver.depot import DAYS, FIELDS, mugs
from tests.deliver.targets import EVERY
from tests.support.project import Project

READABLE = [case for case in EVERY if case[0] != "webhook"]
readable = pytest.mark.parametrize(("kind", "mode"), READABLE)


@readable
@pytest.mark.parametrize("sent_before_backup", [True, False])
def test_nothing_is_sent_twice_and_nothing_rolled_back(depot_for, kind, mode, sent_before_backup):
    depot = depot_for(kind, mode)
    depot.day(DAYS[0])
    if sent_before_backup:
        depot.deliver()
    backup = depot.backup()
    depot.deliver()
    depot.play(DAYS[1], DAYS[3])
    depot.restore(backup)

    assert depot.dry_run().sent == depot.deliver().sent == 0
    depot.assert_right()

    assert depot.day(DAYS[3]).id == 2
    assert depot.dry_run().sent == depot.deliver().sent == (3 if mode == "append" else 0)
    depot.assert_right()
    depot.play(DAYS[2])
    depot.assert_right()


@readable
def test_a_site_back_at_the_backups_values_takes_the_sink_with_it(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    depot.play(DAYS[0])
    backup = depot.backup()
    depot.play(DAYS[1])
    depot.restore(backup)
    depot.deliver()

    depot.day(DAYS[0])

    assert depot.owed
    depot.deliver()
    depot.assert_right()


@readable
@pytest.mark.parametrize("days_in_backup", [0, 1])
def test_a_workspace_restored_in_a_new_folder_carries_on(
    depot_for, tmp_path, kind, mode, days_in_backup
):
    old = depot_for(kind, mode)
    for prices in DAYS[:days_in_backup]:
        old.play(prices)
    backup = old.backup()
    old.play(*DAYS[days_in_backup:3])
    project = Project(tmp_path / "elsewhere")
    (project.root / "state").mkdir()
    if kind != "postgres":
        shutil.copytree(old.project.root / "out", project.root / "out")
        old.target.path = project.root / old.target.to
    new = depot_for(kind, mode, target=old.target, project=project)
    new.history, new.workspace.clock = old.history, old.workspace.clock
    new.restore(backup)

    deliver.after_restore(new.workspace)

    assert new.deliver().sent == 0
    new.assert_right()
    run = new.day(DAYS[3])
    new.deliver()
    new.assert_right()
    if mode == "upsert" and kind in ("csv", "jsonl", "xlsx", "parquet"):
        assert (project.root / f"artifacts/mugs/before-restore.{kind}").exists()
    else:
        assert run.id == 4


@pytest.mark.parametrize("kind", ["csv", "sqlite"])
def test_a_partial_crawl_after_a_restore_reports_only_what_it_saw(depot_for, kind):
    depot = depot_for(kind, "changes")
    depot.play(DAYS[0])
    backup = depot.backup()
    depot.play(DAYS[1])
    depot.restore(backup)

    depot.accept(mugs({"B": "7.00"}), complete=False)

    assert depot.deliver().sent == 0
    assert depot.play(DAYS[1]).sent == 0


@pytest.mark.parametrize("kind", ["csv", "jsonl", "postgres"])
def test_a_lost_extraction_that_is_made_again_is_not_appended_again(depot_for, kind):
    depot = depot_for(kind, "append")
    first = depot.day(DAYS[0])
    depot.deliver()
    backup = depot.backup()
    depot.configure(FIELDS | {"new": "boolean"})
    table = [mug | {"new": True} for mug in mugs(DAYS[0])]
    depot.accept(table, again=first)
    assert depot.deliver().sent == 3
    depot.restore(backup)
    deliver.after_restore(depot.workspace)

    assert depot.accept(table, again=first).id == 3
    assert depot.deliver().sent == 0


def test_a_spec_without_a_key_repeats_no_event(depot_for):
    depot = depot_for("csv", "changes")
    depot.configure(key=[])
    depot.play(DAYS[0])
    backup = depot.backup()
    depot.play(DAYS[1])
    depot.restore(backup)
    assert depot.play(DAYS[1]).sent == 0
    assert depot.play(DAYS[0]).sent == 4


@pytest.mark.parametrize("mode", ["changes", "upsert"])
def test_a_webhook_gets_a_repeated_event_under_the_same_id_and_another_key(depot_for, mode):
    depot = depot_for("webhook", mode)
    depot.play(DAYS[0])
    backup = depot.backup()
    depot.play(DAYS[0], DAYS[1])
    events = depot.target.events
    depot.restore(backup)

    assert depot.play(DAYS[1]).sent == 3

    # The receiver keeps a batch for each key, and this body names another run.
    assert depot.target.events == events + events[-3:]


def test_a_restore_does_not_excuse_an_edit_that_the_receipts_show(depot_for):
    depot = depot_for("csv")
    depot.play(DAYS[0])
    depot.target.path.write_text("sku,name,price\nA,Mine,1\n")
    deliver.after_restore(depot.workspace)
    assert "edited" in depot.refusal()


def test_a_restore_does_not_hand_us_a_file_that_was_refused_before(depot_for):
    depot = depot_for("csv")
    depot.project.write(depot.target.to, "sku,name,price\nA,Mine,1\n")
    depot.day(DAYS[0])
    depot.refusal()
    deliver.after_restore(depot.workspace)
    assert "did not write" in depot.refusal()


@pytest.mark.parametrize("mode", ["upsert", "append", "changes"])
def test_a_sink_put_back_to_an_earlier_day_gets_what_it_lacks(depot_for, mode):
    depot = depot_for("sqlite", mode)
    depot.play(DAYS[0])
    earlier = depot.target.path.read_bytes()
    depot.play(*DAYS[1:])
    depot.target.path.write_bytes(earlier)
    assert depot.owed
    depot.deliver()
    depot.assert_right()


def test_a_mirror_that_a_fast_clock_dated_follows_the_first_crawl_after_a_restore(depot_for):
    depot = depot_for("csv")
    depot.play(DAYS[0])
    backup = depot.backup()
    depot.workspace.clock.ahead += 86400
    depot.play(DAYS[1])
    depot.workspace.clock.ahead -= 86400
    depot.restore(backup)
    deliver.after_restore(depot.workspace)
    depot.play(DAYS[2])
    depot.assert_right()

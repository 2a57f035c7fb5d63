"""SIGKILL at each step of each sink's protocol, then a replay, then a count at the sink."""

import signal
from collections import Counter

import pytest

from tests.deliver.depot import DAYS, FIELDS
from tests.support import steps
from tests.support.process import killed_at, torn_at

RECORDING = killed_at(steps.RECORDING_A_DELIVERY, after=True)  # not yet committed
RECORDED = killed_at(steps.BUILDING_AN_ARTIFACT)
RECOVERING = killed_at(steps.UPDATING_A_SINKS_RECORD)


def upsert_file(mid_write):
    return {
        "before the write": killed_at(steps.REWRITING_A_FILE),
        "mid-write": killed_at(mid_write, call=2),
        "before the rename": killed_at(steps.RENAMING_A_FILE, call=2),
        "after the write": killed_at(steps.REWRITING_A_FILE, after=True),
    }


TABLE = {
    "before the write": killed_at(steps.SENDING_TO_A_TABLE),
    "mid-write": killed_at(steps.WRITING_A_TABLE_ROW, call=2),
    "before the commit": killed_at(steps.FILLING_A_TRANSACTION, after=True),
    "after the write": killed_at(steps.SENDING_TO_A_TABLE, after=True),
}
LOG_FILE = {
    "before the write": killed_at(steps.APPENDING_TO_A_FILE),
    "mid-write": torn_at(steps.APPENDING_A_BLOCK),
    "after the write": killed_at(steps.APPENDING_TO_A_FILE, after=True),
}
WEBHOOK = {
    "before the write": killed_at(steps.POSTING_A_BATCH),
    "mid-write": killed_at(steps.POSTING_A_BATCH, call=2),
    "after the write": killed_at(steps.POSTING_A_BATCH, call=2, after=True),
}
PROTOCOLS = {
    ("csv", "upsert"): upsert_file(steps.WRITING_A_CSV_ROW) | {"recorded": RECORDED},
    ("jsonl", "upsert"): upsert_file(steps.WRITING_A_JSON_ROW),
    ("xlsx", "upsert"): upsert_file(steps.WRITING_PART_OF_A_WORKBOOK),
    ("csv", "append"): LOG_FILE | {"recording": RECORDING},
    ("jsonl", "changes"): LOG_FILE,
    ("sqlite", "upsert"): TABLE | {"recording": RECORDING},
    ("sqlite", "append"): TABLE,
    ("postgres", "upsert"): TABLE,
    ("postgres", "changes"): TABLE,
    ("webhook", "changes"): WEBHOOK | {"recording": RECORDING},
}
STEPS = [(*sink, step) for sink, kills in PROTOCOLS.items() for step in kills]


def kill(depot, run, plant):
    depot.project.winnow("replay", run.id, before=plant, code=-signal.SIGKILL)


def assert_replay_mends(depot, run):
    before, listed = Counter(depot.facts), depot.dry_run().listed
    assert Counter(depot.facts) == before

    sent = depot.deliver().listed

    assert sent == listed
    depot.assert_right()
    after = Counter(depot.facts)
    moved = (after - before) + (before - after)
    keys = {fact[depot.mode != "upsert"] for fact in moved}
    # Only a webhook can be sent what it has already: the batch whose answer the kill cut off.
    unconfirmed = {entry.key for entry in sent} - keys
    assert keys <= {entry.key for entry in sent}
    assert len(unconfirmed) <= hasattr(depot.target, "posts")
    assert (run.id, "D") in depot.ledger()
    assert len(depot.ledger()) == len(set(depot.ledger()))
    assert not list(depot.project.root.glob("out/.*"))


@pytest.mark.parametrize(("kind", "mode", "step"), STEPS)
def test_a_kill_at_any_step_loses_nothing_and_doubles_nothing(depot_for, kind, mode, step):
    depot = depot_for(kind, mode)
    depot.configure(batch=1)
    depot.play(DAYS[0])
    run = depot.day(DAYS[1])

    kill(depot, run, PROTOCOLS[kind, mode][step])

    assert_replay_mends(depot, run)
    assert len(depot.ledger()) == 6


@pytest.mark.parametrize(("kind", "mode"), PROTOCOLS)
def test_a_first_delivery_killed_and_killed_again_in_recovery_is_still_ours(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    depot.configure(batch=1)
    first = depot.day(DAYS[0])
    kill(depot, first, PROTOCOLS[kind, mode]["after the write"])
    kill(depot, first, RECOVERING)

    assert_replay_mends(depot, depot.day(DAYS[1]))
    assert len(depot.ledger()) == 6


def test_a_torn_append_may_be_torn_again(depot_for):
    depot = depot_for("csv", "append")
    depot.play(DAYS[0])
    run = depot.day(DAYS[2])
    for _ in range(2):
        kill(depot, run, torn_at(steps.APPENDING_A_BLOCK, 5))
    assert_replay_mends(depot, run)


def test_a_kill_after_a_csv_gained_a_column_doubles_nothing(depot_for):
    depot = depot_for("csv", "append")
    depot.play(DAYS[0])
    depot.configure(FIELDS | {"sale": "money"})
    run = depot.day(DAYS[1])
    kill(depot, run, LOG_FILE["after the write"])
    assert_replay_mends(depot, run)


def test_what_a_person_typed_after_a_kill_is_not_taken_for_a_torn_record(depot_for):
    depot = depot_for("csv", "append")
    depot.play(DAYS[0])
    kill(depot, depot.day(DAYS[1]), LOG_FILE["before the write"])
    with depot.target.path.open("a") as file:
        file.write("my note")
    assert "edited" in depot.refusal()
    assert depot.target.path.read_text().endswith("my note")

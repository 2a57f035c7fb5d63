"""Random lives of a workspace: runs, interruptions, deleted sinks and restores in any order."""

import random
from contextlib import suppress
from decimal import Decimal

import pytest

from pipeline.stages import deliver
from pipeline.store.db import runs
from pipeline.store.ledger import deliveries
from tests.deliver.targets import MODES, expected


def interrupted(depot, monkeypatch, call):
    """A delivery that stops as it is about to note something in the ledger."""
    update, calls = deliveries.update, iter(range(1, 1000))

    def stopping(*arguments, **columns):
        if next(calls) == call:
            raise KeyboardInterrupt
        update(*arguments, **columns)

    with monkeypatch.context() as patch, suppress(KeyboardInterrupt):
        patch.setattr(deliveries, "update", stopping)
        depot.deliver()


def replayed(events):
    """The table that a reader builds, for whom every event must be news."""
    table = {}
    for event in events:
        before, price = table.pop(event["sku"], None), Decimal(str(event["price"]))
        assert (before is None) == (event["_change"] == "added")
        assert (before == price) == (event["_change"] == "removed")
        if event["_change"] != "removed":
            table[event["sku"]] = price
    return sorted(table.items())


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("kind", ["csv", "sqlite"])
def test_the_sink_ends_right_and_never_hears_a_thing_twice(
    depot_for, monkeypatch, kind, mode, seed
):
    depot, chance = depot_for(kind, mode), random.Random(seed)

    def day():
        depot.day({sku: chance.choice(["1.00", "2.00"]) for sku in "ABC" if chance.random() < 0.8})

    def restore():
        depot.restore(chance.choice(backups))
        if chance.random() < 0.5:
            deliver.after_restore(depot.workspace)

    def send():
        assert depot.dry_run().listed == depot.deliver().listed
        assert not depot.owed

    def destroy():
        if depot.target.rows():
            depot.target.destroy()
            if kind == "csv":  # to an earlier backup, a history written anew may look edited
                send()
                backups[:] = [depot.backup()]

    def stop():
        interrupted(depot, monkeypatch, chance.randint(1, 3))

    day()
    backups = [depot.backup()]
    steps = [day, send, stop, restore, destroy, lambda: backups.append(depot.backup())]
    for step in [*chance.choices(steps, [8, 4, 4, 2, 1, 2], k=40), day, send]:
        step()

    rows, latest = depot.target.rows(), expected(depot.history, "upsert")
    if mode == "append":
        seen = [(row["_observed_at"], row["sku"]) for row in rows]
        assert len(seen) == len(set(seen))
        for run in runs.newest_first(depot.workspace.db):
            owned = depot.project.sql("SELECT row_key FROM rows WHERE run_id = ?", run.id)
            assert {(run.observed_at, row["row_key"]) for row in owned} <= set(seen)
    else:
        assert (replayed(rows) if mode == "changes" else depot.facts) == latest

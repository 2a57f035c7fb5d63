"""What once stopped a table's deliveries for good, or made the table hard to use."""

import os
import random
import signal
from decimal import Decimal

import pytest

from pipeline.deliver.sinks import sqlite
from pipeline.deliver.sinks.table import TableSink
from tests.deliver.depot import DAYS, FIELDS, mugs
from tests.deliver.targets import MODES, TABLES

LONG = Decimal("12345678901234567.89")


@pytest.mark.parametrize("first", [True, False])
def test_postgresql_takes_a_key_that_is_too_long_for_its_index(depot_for, first):
    depot, long = depot_for("postgres"), random.Random(1).randbytes(1500).hex()
    if not first:
        depot.play(DAYS[0])
    for prices in (DAYS[1] | {long: "1.00"}, DAYS[2] | {long: "2.00"}, DAYS[3]):
        depot.play(prices)
        depot.assert_right()


@pytest.mark.parametrize("mode", ["upsert", "changes"])
def test_a_published_table_can_be_changed(depot_for, mode):
    depot = depot_for("postgres", mode)
    depot.target.sql("CREATE PUBLICATION everything FOR ALL TABLES")
    try:
        depot.play(*DAYS)
    finally:
        depot.target.sql("DROP PUBLICATION everything")
    depot.assert_right()


def test_a_dot_names_a_schema(depot_for):
    depot = depot_for("postgres")
    depot.configure(table="Our Shop.mugs")
    depot.play(*DAYS)
    assert len(depot.target.sql('SELECT * FROM "Our Shop".mugs')) == 3
    assert depot.target.rows() == []


def test_a_table_of_ours_with_a_dot_in_its_name_goes_on(depot_for, monkeypatch):
    depot = depot_for("postgres")
    depot.configure(table="shop.mugs")
    with monkeypatch.context() as released:
        released.setattr("pipeline.deliver.sinks.postgres.Postgres._schema", None)
        depot.play(DAYS[0])
    depot.play(DAYS[2])
    assert len(depot.target.sql('SELECT * FROM "shop.mugs"')) == 4


def test_a_server_that_stalls_in_a_write_times_out(depot_for, monkeypatch):
    depot, stalled = depot_for("postgres"), []
    depot.configure(timeout=1)
    depot.day(DAYS[0])

    def stall(sink, layout):
        stalled.append(sink._sql.execute("SELECT pg_backend_pid()")[0][0])
        os.kill(stalled[0], signal.SIGSTOP)

    try:
        with monkeypatch.context() as patched:
            patched.setattr(TableSink, "_index", stall)
            assert "timed out" in depot.refusal()
    finally:
        os.kill(stalled[0], signal.SIGCONT)
    depot.deliver()
    depot.assert_right()


@pytest.mark.parametrize("kind", TABLES)
@pytest.mark.parametrize("mode", MODES)
def test_a_field_may_change_its_case(depot_for, kind, mode):
    depot = depot_for(kind, mode)
    depot.configure({"sku": "text", "name": "text", "Price": "money"})
    depot.accept([{"sku": "A", "name": "Mug A", "Price": Decimal("1.00")}])
    depot.deliver()
    depot.configure(FIELDS)
    depot.play({"A": "2.00", "B": "3.00"})
    assert {"sku": "B", "price": 3} in depot.target.sql("SELECT sku, price FROM mugs")


@pytest.mark.parametrize("mode", MODES)
def test_a_released_sqlite_table_gets_its_types_and_keeps_the_rest(depot_for, monkeypatch, mode):
    depot = depot_for("sqlite", mode)
    sql = depot.target.sql
    with monkeypatch.context() as released:
        released.setitem(sqlite._KINDS, "money", "")
        depot.play(DAYS[0])
    sql("ALTER TABLE mugs ADD COLUMN note text DEFAULT 'new'")
    sql("UPDATE mugs SET note = 'mine'")
    sql("CREATE INDEX by_price ON mugs (price)")
    sql("CREATE VIEW dear AS SELECT sku, note FROM mugs WHERE price > 5")
    sql("CREATE TRIGGER audit AFTER UPDATE OF price ON mugs BEGIN SELECT 1; END")
    names = [row["name"] for row in sql("PRAGMA table_info(mugs)")]
    assert sql("SELECT sku FROM mugs WHERE price = '7.0'") == []

    depot.play(DAYS[1])

    assert {"sku": "B"} in sql("SELECT sku FROM mugs WHERE price = '7.0'")  # as Datasette asks
    assert {"sku": "B", "note": "mine"} in sql("SELECT * FROM dear")
    assert [row["name"] for row in sql("PRAGMA table_info(mugs)")] == names
    assert len(sql("SELECT 1 FROM sqlite_master WHERE name IN ('by_price', 'audit')")) == 2
    depot.assert_right()


@pytest.mark.parametrize("released", [False, True])
def test_a_number_too_long_for_a_double_keeps_its_digits(depot_for, monkeypatch, released):
    depot = depot_for("sqlite")
    with monkeypatch.context() as patched:
        patched.setitem(sqlite._KINDS, "money", "" if released else "REAL")
        depot.play(DAYS[0])
    if released:
        depot.target.sql(f"UPDATE mugs SET price = '{LONG}' WHERE sku = 'B'")
    depot.accept(mugs({"A": "1.25", "B": LONG, "C": "3.25"}))
    depot.deliver()
    prices = {row["sku"]: row["price"] for row in depot.target.rows()}
    assert prices == {"A": "1.25", "B": str(LONG), "C": "3.25"}


def test_a_mirror_whose_rows_never_change_gets_its_types_too(depot_for, monkeypatch):
    depot = depot_for("sqlite")
    with monkeypatch.context() as patched:
        patched.setitem(sqlite._KINDS, "money", "")
        depot.play(DAYS[0])
    depot.day(DAYS[0])
    assert depot.owed
    assert depot.deliver().sent == 0
    assert depot.target.sql("SELECT 1 FROM pragma_table_info('mugs') WHERE type = 'REAL'")
    assert not depot.owed
    depot.assert_right()

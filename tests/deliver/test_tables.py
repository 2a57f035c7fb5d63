"""Tables that live among other people's, in SQLite and PostgreSQL."""

import sqlite3
from contextlib import closing
from datetime import UTC, date, datetime
from decimal import Decimal

import pytest

from tests.deliver.depot import DAYS, FIELDS, mugs
from tests.deliver.targets import MODES, TABLES
from tests.support.postgres import PASSWORD
from tests.support.project import Project

tables = pytest.mark.parametrize("kind", TABLES)


@tables
@pytest.mark.parametrize("mode", MODES)
@pytest.mark.parametrize("ours_before", [False, True])
def test_a_table_that_is_not_ours_is_left_alone(depot_for, kind, mode, ours_before):
    depot = depot_for(kind, mode)
    if ours_before:
        depot.play(DAYS[0])
        depot.target.sql("ALTER TABLE mugs RENAME TO archived")
    depot.target.sql("CREATE TABLE mugs AS SELECT 'Z' AS sku, 'Mine' AS name, 1 AS price")
    depot.day(DAYS[1])

    assert "the table mugs was not made by Winnow" in depot.refusal()

    assert depot.target.rows() == [{"sku": "Z", "name": "Mine", "price": 1}]
    depot.target.destroy()
    depot.deliver()
    depot.assert_right()


def test_another_workspace_with_a_spec_of_that_name_is_refused(depot_for, tmp_path):
    depot = depot_for("postgres")
    depot.play(DAYS[0])
    other = depot_for("postgres", target=depot.target, project=Project(tmp_path / "other"))
    other.day(DAYS[1])
    assert "another workspace" in other.refusal()
    depot.assert_right()


@tables
def test_two_specs_share_a_database_under_any_table_name(depot_for, kind):
    depot = depot_for(kind)
    cups = depot_for(kind, name="cups", target=depot.target)
    cups.configure(table='cups"; DROP TABLE mugs; --%s?')
    for prices in DAYS[:2]:
        cups.play(prices)
        assert depot.play(prices).sent == 3
    depot.assert_right()
    assert len(depot.target.sql('SELECT * FROM "cups""; DROP TABLE mugs; --%s?"')) == 3


@tables
def test_a_column_that_the_user_added_keeps_its_values(depot_for, kind):
    depot = depot_for(kind)
    depot.play(DAYS[0])
    depot.target.sql("ALTER TABLE mugs ADD COLUMN note text")
    depot.target.sql("UPDATE mugs SET note = 'mine'")
    depot.play(DAYS[1])
    depot.assert_right()
    notes = {row["sku"]: row["note"] for row in depot.target.rows()}
    assert notes == {"A": "mine", "B": "mine", "D": None}


@tables
@pytest.mark.parametrize(
    ("edit", "mended"),
    [("DELETE FROM mugs WHERE sku = 'B'", ["B"]), ("ALTER TABLE mugs DROP name", ["A", "B", "C"])],
)
def test_what_was_taken_out_of_a_mirror_is_put_back(depot_for, kind, edit, mended):
    depot = depot_for(kind)
    depot.play(DAYS[0])
    depot.target.sql(edit)
    assert [entry.key for entry in depot.dry_run().listed] == mended
    depot.deliver()
    depot.assert_right()


def test_postgresql_columns_are_typed(depot_for):
    depot = depot_for("postgres")
    at = datetime(2026, 3, 1, 8, tzinfo=UTC)
    given = {
        "sku": ("text", "a\0b", "a\ufffdb"),
        "price": ("money", Decimal("18.50"), Decimal("18.50")),
        "stock": ("integer", 3, 3),
        "sold": ("boolean", False, False),
        "day": ("date", "2026-03-01", date(2026, 3, 1)),
        "at": ("datetime", "2026-03-01T10:00:00+02:00", at),
        "tags": (["text"], ["a\0", "\\u0000"], ["a\ufffd", "\\u0000"]),
    }
    depot.configure({name: case[0] for name, case in given.items()})
    depot.accept([{name: case[1] for name, case in given.items()}])
    depot.deliver()
    (row,) = depot.target.rows()
    assert [(v, type(v)) for v in row.values()] == [(c[2], type(c[2])) for c in given.values()]
    assert str(row["price"]) == "18.50"


def test_a_name_that_postgresql_would_cut_is_refused(depot_for):
    depot = depot_for("postgres")
    depot.configure(table="t" * 64)
    depot.day(DAYS[0])
    assert "63 bytes" in depot.refusal()


def test_a_new_password_is_the_same_destination_and_a_wrong_one_is_not_shown(depot_for):
    depot = depot_for("postgres", "append")
    depot.play(DAYS[0])
    depot.day(DAYS[1])
    for wrong in ("wr0ng-one", "wr0ng@one", "wr0ng%one", "wr0ng/one"):
        depot.set_env(WAREHOUSE=depot.target.url.replace(PASSWORD, wrong).replace("@one", "%40one"))
        assert "wr0ng" not in depot.refusal()
    moved = depot.target.url.replace(f":{PASSWORD}", "") + f"&password={PASSWORD}"
    depot.set_env(WAREHOUSE=moved)
    assert depot.deliver().runs == (2,)
    depot.assert_right()


def test_a_server_that_is_down_for_three_runs_then_gets_them_all(depot_for, postgres):
    depot = depot_for("postgres", "changes")
    depot.play(DAYS[0])
    postgres.stop()
    try:
        for prices in DAYS[1:]:
            depot.day(prices)
            assert "cannot deliver to ${WAREHOUSE}: connection failed" in depot.refusal()
    finally:
        postgres.start()
    assert depot.deliver().runs == (2, 3, 4)
    depot.assert_right()


def test_sqlite_prices_compare_as_numbers(depot_for):
    depot = depot_for("sqlite")
    depot.play(DAYS[0])
    found = depot.target.sql("SELECT sku FROM mugs WHERE price > 5 ORDER BY price")
    assert found == [{"sku": "B"}, {"sku": "A"}]


def test_an_sqlite_file_that_another_program_is_writing_waits(depot_for):
    depot = depot_for("sqlite")
    depot.configure(timeout=0.05)
    depot.play(DAYS[0])
    depot.day(DAYS[1])
    with closing(sqlite3.connect(depot.target.path)) as other:
        other.execute("BEGIN IMMEDIATE")
        assert "database is locked" in depot.refusal()
    depot.deliver()
    depot.assert_right()


def test_a_file_that_is_no_database_is_left_alone(depot_for):
    depot = depot_for("sqlite")
    depot.project.write(depot.target.to, "my notes, and no database at all")
    depot.day(DAYS[0])
    assert "not a database" in depot.refusal()
    assert depot.target.path.read_text() == "my notes, and no database at all"


def test_a_dry_run_creates_no_database(depot_for):
    depot = depot_for("sqlite")
    depot.day(DAYS[0])
    assert depot.dry_run().sent == 3
    assert not depot.target.path.parent.exists()


@tables
def test_rows_of_an_old_type_that_no_crawl_has_replaced_are_kept(depot_for, kind):
    depot = depot_for(kind)
    depot.configure(FIELDS | {"price": "text"})
    depot.accept([mug | {"price": "Call us"} for mug in mugs(DAYS[0])])
    depot.deliver()
    depot.configure(FIELDS)
    depot.accept(mugs(DAYS[0]), invalid={"B"})
    depot.deliver()
    assert {row["sku"]: str(row["price"])[:4] for row in depot.target.rows()} == {
        "A": "18.5",
        "B": "Call",
        "C": "3.25",
    }

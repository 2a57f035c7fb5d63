"""Each key of the `drift` section, and what counts as present."""

from decimal import Decimal

import pytest

from tests.quality.tables import BANNER, PENDING, Bad, Gate, edited, rotated, serial, shop, times

pytestmark = pytest.mark.disable_socket

TABLE = edited(shop(40), pages=lambda row: 100 + row["stock"])
FIFTH, TWO = slice(8), slice(2)
OTHERS = edited(
    shop(40, seed=1), sku=lambda row: f"X{row['sku']}", pages=lambda r: 100 + r["stock"]
)


@pytest.mark.parametrize(
    ("drift", "table"),
    [
        ({"constant": ("name",)}, edited(TABLE, name=BANNER)),
        ({"sparse": ("brand",)}, edited(TABLE, brand=None)),
        ({"volatile": ("name",)}, rotated(TABLE, "name")),
        ({"volatile": ("price",)}, edited(TABLE, price=times(100))),
        ({"row_count": 0.5}, TABLE[:20]),
        ({"null_rate": 0.2}, edited(TABLE, FIFTH, brand=None)),
        ({"invalid_rate": 0.2}, edited(TABLE, FIFTH, price=Bad("?"))),
        ({"identical_rate": 0.5}, edited(TABLE, slice(15), price=Decimal(40))),
        ({"numeric_shift": 1.5}, edited(TABLE, price=times(2))),
        ({"changed_rate": 1}, edited(TABLE, name=lambda row: row["name"][::-1])),
        ({"key_turnover": 1}, OTHERS),
    ],
)
def test_a_declaration_lets_through_what_the_default_holds(drift, table):
    assert Gate(TABLE).fires(table)
    assert not Gate(TABLE, **drift).fires(table)


@pytest.mark.parametrize(
    ("drift", "table", "check"),
    [
        ({"numeric": ("pages",)}, edited(TABLE, pages=lambda r: r["pages"] * 2), "numeric_shift"),
        ({"stable": ("price",)}, edited(TABLE, slice(1), price=times(1.01)), "stable"),
        ({"row_count": 0}, TABLE[1:], "row_count"),
        ({"null_rate": 0.01}, edited(TABLE, TWO, brand=None), "null_rate"),
        ({"invalid_rate": 0}, edited(TABLE, slice(1), price=Bad("?")), "invalid_rate"),
        ({"identical_rate": 0.01}, edited(TABLE, TWO, name="Mug"), "identical_rate"),
        ({"numeric_shift": 0.1}, edited(TABLE, price=times(0.8)), "numeric_shift"),
        (
            {"changed_rate": 0.01},
            edited(TABLE, TWO, name=lambda r: r["name"].upper()),
            "changed_rate",
        ),
        ({"key_turnover": 0.01}, TABLE[2:] + OTHERS[:2], "key_turnover"),
    ],
)
def test_a_declaration_holds_what_the_default_lets_through(drift, table, check):
    assert not Gate(TABLE).fires(table)
    assert [name for _, name in Gate(TABLE, **drift).fires(table)] == [check]


@pytest.mark.parametrize("size", [1, 2, 3, 8])
def test_a_numeric_field_is_compared_at_any_size(size):
    gate = Gate(shop(size), numeric=("price",))
    assert gate.fires(edited(shop(size), price=times(3))) == {("price", "numeric_shift")}
    assert not gate.fires(edited(shop(size), price=times(1.1)))


def test_one_change_to_a_stable_field_is_held_in_a_large_table():
    gate = Gate(serial(300), stable=("name",))
    assert gate.fires(edited(serial(300), slice(1), name="Item one")) == {("name", "stable")}


def test_the_value_of_a_constant_field_may_still_break():
    table = edited(shop(10), price=Decimal("9.99"))
    gate = Gate(table, constant=("price", "currency"))
    assert not gate.fires(edited(table, price=Decimal(12), currency="EUR"))
    assert gate.fires(edited(table, price=Decimal(999))) == {("price", "unit")}
    assert gate.fires(edited(table, currency=BANNER)) == {("currency", "banner")}


def test_a_wide_tolerance_lets_a_table_dwindle_but_not_empty():
    gate = Gate(serial(60), row_count=1)
    assert not any(gate.accept(serial(size)).findings for size in (40, 20, 5))
    assert gate.fires([]) == {(None, "row_count")}


def test_a_volatile_field_may_still_not_break():
    gate = Gate(TABLE, volatile=("name",))
    assert gate.fires(edited(TABLE, name=None)) == {("name", "null_rate")}
    assert gate.fires(edited(TABLE, FIFTH, name=BANNER)) == {("name", "banner")}


@pytest.mark.parametrize(
    ("tolerance", "rows", "held"),
    [(0.2, 80, False), (0.2, 79, True), (0.2, 120, False), (0.2, 121, True), (0, 99, True)],
)
def test_the_row_count_may_move_by_exactly_the_tolerance(tolerance, rows, held):
    assert bool(Gate(serial(100), tolerance).fires(serial(rows))) == held


def test_pending_and_withheld_rows_count_as_present():
    gate = Gate(TABLE)
    assert not gate.fires(edited(TABLE, slice(30), price=PENDING))
    assert not gate.fires(TABLE[:10], withheld=30)
    assert not gate.fires([], withheld=40)


def test_an_incomplete_run_has_its_values_checked_but_not_its_size():
    gate, cheapest = Gate(TABLE), sorted(TABLE, key=lambda row: row["price"])[:5]
    assert not gate.fires(cheapest, complete=False)
    assert not gate.fires(TABLE[4::5], complete=False)
    assert not gate.fires(OTHERS[:10], complete=False)
    assert not gate.fires(edited(TABLE, price=PENDING), complete=False)
    assert gate.fires(edited(cheapest, price=times(100)), complete=False) == {("price", "unit")}


def test_the_row_count_compares_with_the_last_complete_run():
    gate = Gate(TABLE)
    gate.accept(TABLE[:10], complete=False)
    assert not gate.fires(TABLE)
    assert gate.fires(TABLE[:10]) == {(None, "row_count")}

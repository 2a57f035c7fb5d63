"""What approvals teach, and what they never do."""

from decimal import Decimal

import pytest

from tests.quality.tables import BANNER, Gate, edited, fired, serial, shop, times

pytestmark = pytest.mark.disable_socket


def holds(gate, tables):
    """The findings of each held run, which is then approved."""
    return [fired(verdict) for verdict in map(gate.accept, tables) if verdict.findings]


def test_one_approval_widens_the_row_count_but_a_collapse_is_still_held():
    gate = Gate(serial(100))
    assert len(holds(gate, map(serial, (70, 120, 75, 110)))) == 1
    assert gate.fires(serial(25)) == {(None, "row_count")}
    [(_, learnt)] = gate.judge(serial(110)).learnt
    assert learnt == "the row count may move by a factor of up to 4"


def test_a_list_that_may_swing_is_still_held_when_it_is_empty_until_that_is_approved_too():
    gate = Gate(serial(10))
    assert len(holds(gate, map(serial, (3, 40, 4, 35)))) == 2
    assert len(holds(gate, [[], serial(9), [], serial(20)])) == 2
    verdict = gate.judge([])
    assert (verdict.findings, verdict.waits) == ((), True)


def test_stock_that_sells_down_and_is_refilled_costs_one_approval():
    sizes = [round(200 * 0.9 ** (day % 9)) for day in range(40)]
    assert len(holds(Gate(serial(200)), map(serial, sizes))) == 1


def test_a_refill_may_reach_the_size_that_the_table_had_lately_and_not_far_more():
    gate = Gate(serial(200))
    holds(gate, (serial(round(200 * 0.85**day)) for day in range(12)))
    assert (None, "row_count") not in gate.fires(serial(230))
    assert (None, "row_count") in gate.fires(serial(300))


@pytest.mark.parametrize("stated", [{"row_count": 0.2}, {"tolerance": 0.2}])
def test_a_stated_tolerance_learns_nothing(stated):
    assert len(holds(Gate(serial(100), **stated), map(serial, (70, 100, 70, 100)))) == 4


def test_a_rare_finding_about_values_costs_two_approvals_but_not_its_total_loss():
    table = shop(100)
    calm = [table] * 9
    days = [day for rows in (10, 45, 70) for day in (edited(table, slice(rows), brand=None), *calm)]
    gate = Gate(table)
    assert holds(gate, days) == [{("brand", "null_rate")}] * 2
    assert gate.fires(edited(table, brand=None)) == {("brand", "null_rate")}
    assert gate.fires(edited(table, slice(20), name=None)) == {("name", "null_rate")}


@pytest.mark.parametrize("fault", [{"name": BANNER}, {"price": times(100)}])
def test_approving_a_banner_or_a_unit_teaches_nothing(fault):
    table = shop(30)
    gate, broken = Gate(table), edited(table, **fault)
    holds(gate, [broken, table] * 3)
    assert gate.fires(broken)


def test_small_prices_rise_to_round_shares_by_chance():
    table = edited(serial(30), price=lambda row: Decimal(36 + int(row["price"]) % 9) / 100)
    gate = Gate(table)
    holds(gate, [table] * 3)
    step = lambda row: row["price"] + Decimal(2 + int(row["sku"][2:]) % 6) / 100  # noqa: E731
    assert not gate.fires(edited(table, price=step))

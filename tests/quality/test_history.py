"""What the gate learns from accepted runs, and the decay that only they can show."""

from decimal import Decimal
from random import Random

import pytest
from msgspec.structs import replace

from pipeline.model.record import to_json
from tests.quality.tables import BANNER, Bad, Gate, edited, fired, rotated, serial, shop, times

pytestmark = pytest.mark.disable_socket


def first(days, **fields):
    return edited(shop(100), slice(2 * days), **fields)


DECAY = {
    "empties": (lambda day: first(day, brand=None), "brand"),
    "turns invalid": (lambda day: first(day, price=Bad("?")), None),
    "fills with one text": (lambda day: first(day, name="See our range"), "name"),
    "fills with a banner": (lambda day: first(day, availability=BANNER), "availability"),
    "is cut": (lambda day: first(day, name=lambda row: row["name"][:-8]), "name"),
    "gets cents": (lambda day: first(day, price=times(100)), "price"),
    "loses rows": (lambda day: shop(100)[: 100 - 4 * day], None),
}


@pytest.mark.parametrize("kind", DECAY)
def test_decay_too_slow_for_one_run_is_held_and_its_approval_starts_anew(kind):
    on_day, field = DECAY[kind]
    gate = Gate(shop(100))
    day, verdict = next((d, v) for d in range(1, 13) if (v := gate.accept(on_day(d))).findings)
    assert day > 3
    assert fired(verdict) == {(field, "slow_decay")}
    assert not gate.fires(on_day(day))
    assert not gate.fires(on_day(day + 1))


def test_prices_and_stock_may_move_after_a_long_calm():
    table = shop(40)
    gate = Gate(table)
    for _ in range(10):
        gate.accept(table)
    moved = edited(table, price=times(0.8), stock=lambda row: row["stock"] + 2)
    assert not gate.fires(edited(moved, slice(15), availability="Out of stock"))


def test_a_field_that_is_rewritten_daily_needs_one_approval():
    def day(seed):
        chance = Random(seed)
        return edited(serial(30), teaser=lambda row: "".join(chance.choices("abcdefghij ", k=20)))

    gate = Gate(day(0))
    assert fired(gate.accept(day(1))) == {("teaser", "rewritten")}
    for seed in range(2, 15):
        assert not gate.accept(day(seed)).findings
    assert gate.fires(edited(day(15), teaser=BANNER)) == {("teaser", "identical_rate")}


def test_a_list_that_turns_over_daily_needs_one_approval():
    gate = Gate(serial(10))
    news = [edited(serial(10 * day + 10)[-10:], price=Decimal(5)) for day in range(5)]
    assert ("sku", "key_turnover") in fired(gate.accept(news[1]))
    assert not any(gate.accept(table).findings for table in news[2:])


def test_one_approval_does_not_blind_the_gate():
    table = edited(shop(30), price=times(100))
    gate = Gate(shop(30))
    assert gate.accept(table).findings
    assert not gate.fires(table)
    assert gate.fires(edited(table, price=times(100))) == {("price", "unit")}
    assert gate.fires(rotated(table, "price")) == {("price", "wrong_key")}


def test_approvals_never_make_damage_usual():
    gate = Gate(shop(30))
    for factor in (100, 1, 100):
        assert fired(gate.accept(edited(shop(30), price=times(factor)))) == {("price", "unit")}


@pytest.mark.parametrize("other", ["Please enable JavaScript to go on", "Free delivery"])
def test_an_approved_banner_does_not_admit_the_next_one(other):
    gate = Gate(shop(30))
    assert gate.accept(edited(shop(30), name=BANNER)).findings
    assert gate.fires(edited(shop(30), name=other))


def test_a_table_may_grow_from_one_row():
    table = edited(serial(8), price=Decimal(5))
    gate = Gate(table[:1])
    assert not any(gate.accept(table[:size]).findings for size in range(2, 9))


def test_extracting_one_crawl_again_adds_no_history():
    gate = Gate(shop(20))
    learnt = gate.accept(edited(shop(20), slice(5), price=times(0.8))).memory
    assert (
        gate.judge(edited(shop(20), slice(5), price=times(0.8)), same_crawl=True).memory == learnt
    )


def test_memory_stays_small():
    chance, table = Random(1), shop(30)
    gate = Gate(table)
    for _ in range(40):
        table = edited(table, price=lambda row: times(chance.uniform(0.7, 1.4))(row))
        memory = gate.accept(rotated(table, chance.choice(("name", "brand", "weight")))).memory
    assert len(to_json(memory)) < 2500


def test_memory_that_cannot_be_read_is_forgotten():
    gate = Gate(shop(10))
    gate.baseline = replace(gate.baseline, memory={"fields": 7})
    assert not gate.fires(shop(10))
    assert gate.fires(shop(5)) == {(None, "row_count")}

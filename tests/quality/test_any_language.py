"""Fields whose names say nothing, and whose words the gate does not know."""

from decimal import Decimal
from random import Random

import pytest

from tests.quality.tables import Gate, edited, rotated, serial, shop, times

pytestmark = pytest.mark.disable_socket

DAYS = ("ma", "ti", "ke", "to", "pe", "la", "su")
# What a row says, from its own number and the day's.
MOVING = {
    "stock": lambda n, day: ("Skladem", "Na cestě", "U dodavatele", "Vyprodáno")[n % 4],
    "counted stock": lambda n, day: f"残り{n % 40}点" if n % 5 else "在庫切れ",
    "large stock": lambda n, day: f"Осталось {n % 900} шт.",
    "delivery": lambda n, day: (
        f"Levertijd {n % 3 + 1}-{n % 3 + 3} werkdagen" if n % 4 else "Morgen"
    ),
    "delivery date": lambda n, day: f"Toimitus {DAYS[(day + n % 3) % 7]} {day + n % 3 + 1}.3.",
    "age": lambda n, day: f"{n % 23 + 1} {('dakika', 'saat', 'gün')[n % 3]} önce",
}


def telling(say, size, day):
    chance = Random(f"{size} {day}")
    return edited(serial(size), f1=lambda row: say(chance.randrange(10**4), day))


@pytest.mark.parametrize("size", [8, 30])
@pytest.mark.parametrize("what", MOVING)
def test_rows_may_move_among_the_wordings_of_their_field(what, size):
    gate = Gate(telling(MOVING[what], size, 0))
    for day in range(1, 4):
        assert not gate.accept(telling(MOVING[what], size, day)).findings


@pytest.mark.parametrize("what", MOVING)
def test_a_field_that_switches_may_still_not_turn_into_a_banner(what):
    gate = Gate(telling(MOVING[what], 30, 0))
    gate.accept(telling(MOVING[what], 30, 1))
    broken = edited(telling(MOVING[what], 30, 2), slice(20), f1="Zákazníci také koupili")
    assert {field for field, _ in gate.fires(broken)} == {"f1"}


def test_ages_may_all_advance_onto_each_other():
    def ages(day):
        return [row | {"f1": f"vor {n + day} Tagen"} for n, row in enumerate(serial(12))]

    assert not Gate(ages(2)).fires(ages(3))


def test_some_rows_may_leave_the_state_that_all_had():
    table = edited(serial(30), f1="Dostępny", f2="PLN")
    assert not Gate(table).fires(edited(table, slice(9), f1="Brak"))
    assert Gate(table).fires(edited(table, slice(9), f2="EUR")) == {("f2", "rewritten")}


def test_a_field_that_has_switched_may_take_a_new_state_after_a_calm():
    gate = Gate(edited(serial(1), f1="Zostały 4 sztuki"))
    for _ in range(5):
        gate.accept(edited(serial(1), f1="Zostały 3 sztuki"))
    assert not gate.fires(edited(serial(1), f1="Wyprzedane"))


def test_many_badges_may_come_and_go():
    labels = ("Uutuus", "Suosittu", "Tarjous", "Poisto", "Luomu", "Kotimainen", "Vain verkossa")
    table = [row | {"f1": None if n % 3 else labels[n % 7]} for n, row in enumerate(serial(60))]
    assert not Gate(table).fires(edited(table, slice(30), f1="Ale"))


@pytest.mark.parametrize("called", ["f1", "status", "special_offer"])
@pytest.mark.parametrize("source", ["name", "sku"])
def test_values_dealt_to_other_keys_are_held_whatever_the_field_is_called(source, called):
    table = edited(shop(30), **{called: lambda row: f"{row[source]}!"})
    assert Gate(table).fires(rotated(table, called)) == {(called, "wrong_key")}


def test_a_text_with_a_currency_sign_is_a_price():
    table = edited(shop(30), f1=lambda row: f"{row['price']} €")
    raised = edited(table, f1=lambda row: f"{times(1.25)(row)} €")
    assert Gate(table).fires(raised) == {("f1", "price_rise")}


def test_struck_out_prices_on_one_page_are_held_but_a_sale_may_end_here_and_there():
    table = [row | {"page": n // 6 + 1} for n, row in enumerate(shop(30))]
    gate = Gate(shop(30))
    gate.accept(table)
    struck = {"price": times(1 / Decimal("0.8"))}
    assert gate.fires(edited(table, slice(6), **struck)) == {("price", "price_rise")}
    assert not gate.fires(edited(table, slice(0, None, 5), **struck))

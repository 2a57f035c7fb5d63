"""Tables that are no catalogue: feeds, rates, rankings and reference data."""

from datetime import date, timedelta
from decimal import Decimal
from random import Random

import pytest

from tests.quality.tables import Gate, edited, fired, rotated, shop, times

pytestmark = pytest.mark.disable_socket

DATED = {"day": "date"}
WORDS = "council budget storm river market school bridge court rail strike museum talks opens cuts"
RATES = {"USD": 1.08, "JPY": 162.3, "GBP": 0.85, "SEK": 11.4, "PLN": 4.3, "HUF": 392, "INR": 90.2}


def on(day):
    return str(date(2026, 1, 1) + timedelta(day))


def story(number):
    chance = Random(number)
    return {
        "sku": f"n{number}",
        "title": " ".join(chance.sample(WORDS.split(), 7)),
        "author": f"{chance.choice('ABCDEFGHIJKL')}. {chance.choice(WORDS.split()).title()}",
        "points": chance.randrange(1, 400),
        "day": on(number // 10),
    }


def feed(day, new):
    return [story(day * new + n) for n in range(30)]


def rates(day, size=None):
    chance = Random(day)
    return [
        {
            "sku": code,
            "rate": Decimal(f"{rate * chance.uniform(0.99, 1.01):.4f}"),
            "change": f"{chance.uniform(-1, 1):+.2f}%",
            "arrow": chance.choice(("up", "down")),
            "day": on(day),
        }
        for code, rate in list(RATES.items())[:size]
    ]


def chart(day):
    chance = Random(day)
    return [row | {"rank": n + 1} for n, row in enumerate(chance.sample(shop(25), 20))]


def alarms(days, **spec):
    gate = Gate(days[0], **spec)
    return [fired(verdict) for verdict in map(gate.accept, days[1:]) if verdict.findings]


@pytest.mark.parametrize("key", [("sku",), ()])
@pytest.mark.parametrize(("new", "types"), [(3, {}), (20, {}), (30, DATED)])
def test_a_feed_may_turn_over(new, types, key):
    assert not alarms([feed(day, new) for day in range(6)], types=types, key=key)


def test_other_rows_that_are_no_newer_are_held():
    assert alarms([feed(1, 30), feed(0, 30)], types=DATED) == [{("sku", "key_turnover")}]


@pytest.mark.parametrize(
    "title",
    [
        lambda row: row["title"][:35] + "…",
        lambda row: f"Title: {row['title']}",
        lambda row: row["author"],
        lambda row: f"{row['title']} {row['title']}",
        lambda row: str(row["points"]),
        "Get unlimited access for a pound a week",
        None,
    ],
)
def test_the_new_rows_of_a_feed_must_look_like_the_old(title):
    [found] = alarms([feed(0, 30), edited(feed(1, 30), title=title)], types=DATED)
    assert {field for field, _ in found} == {"title"}


@pytest.mark.parametrize("size", [1, 3, 7])
@pytest.mark.parametrize("key", [("sku",), ("sku", "day")])
def test_rates_may_rest_and_move_on(size, key):
    days = [rates(day, size) for day in (*[0] * 12, 1, 2, 3, 4, 5)]
    assert not alarms(days, types=DATED, key=key)


@pytest.mark.parametrize(
    "broken",
    [
        rotated(rates(1), "rate"),
        edited(rates(1), rate=lambda row: 1 / row["rate"]),
        edited(rates(1), rate=times(100, "rate")),
    ],
)
def test_wrong_rates_are_held(broken):
    assert {field for field, _ in Gate(rates(0), types=DATED).fires(broken)} == {"rate"}


@pytest.mark.parametrize("key", [("sku",), ("rank",)])
def test_a_ranking_may_be_shuffled(key):
    assert not alarms([chart(day) for day in range(5)], key=key)


def test_a_ranking_by_place_may_still_not_break():
    gate = Gate(chart(0), key=("rank",))
    assert gate.fires(edited(chart(1), slice(5), name="See all")) == {("name", "identical_rate")}
    assert gate.fires(edited(chart(1), price=times(20))) == {("price", "numeric_shift")}


def test_a_count_that_keeps_only_its_first_digits_is_held():
    table = [{"sku": f"C{n}", "people": 1_234_567 * (n + 1)} for n in range(20)]
    cut = edited(table, slice(8), people=lambda row: row["people"] // 1_000_000)
    assert Gate(table).fires(cut) == {("people", "jump")}


def test_dates_may_move_on_but_not_go_back_to_one_or_change_order():
    table = [
        {"sku": f"E{n}", "day": f"2026-{n % 11 + 1:02}-{n * 5 % 12 + 1:02}"} for n in range(30)
    ]
    gate = Gate(table, types=DATED)
    assert not gate.fires(edited(table, slice(10), day="2026-12-20"))
    assert gate.fires(edited(table, slice(10), day="1970-01-01")) == {("day", "identical_rate")}
    turned = edited(table, day=lambda row: f"2026-{row['day'][8:]}-{row['day'][5:7]}")
    assert gate.fires(turned) == {("day", "date_order")}


def test_stock_told_in_unknown_words_may_move():
    def day(step):
        left = [n * step % 9 for n in range(30)]
        rooms = [f"Wolne pokoje: {n}" if n else "Brak miejsc" for n in left]
        return [row | {"pokoje": text} for row, text in zip(shop(30), rooms, strict=True)]

    assert not alarms([day(1), day(3), day(2)])


def test_prose_is_guarded_whatever_its_field_is_called():
    table = edited(shop(20), first_change=lambda row: f"Reworked the glaze of the {row['name']}")
    assert Gate(table).fires(rotated(table, "first_change")) == {("first_change", "wrong_key")}

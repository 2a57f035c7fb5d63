"""Sound runs, each judged against a single accepted run with no `drift` section."""

from decimal import Decimal
from random import Random

import pytest

from tests.quality.tables import PENDING, Bad, Gate, edited, rotated, serial, shop, times

pytestmark = pytest.mark.disable_socket

ONE, TWO, HALF = slice(1), slice(2), slice(0, None, 2)
NEW = {"sku": "N-1", "name": "Something else entirely", "price": Decimal(999)}

SMALL_EDITS = {
    "nothing": lambda t: t,
    "one price, by any amount": lambda t: edited(t, ONE, price=Decimal(1000)),
    "two prices": lambda t: edited(t, TWO, price=times(7)),
    "two prices to one value": lambda t: edited(t, TWO, price=Decimal("9.99")),
    "every price by one": lambda t: edited(t, price=lambda row: row["price"] + 1),
    "every price by a tenth": lambda t: edited(t, price=times(1.1)),
    "a price goes": lambda t: edited(t, ONE, price=None),
    "a name corrected": lambda t: edited(t, ONE, name=lambda row: row["name"] + " (large)"),
    "a name shortened": lambda t: edited(t, ONE, name=lambda row: row["name"][:4]),
    "a name replaced": lambda t: edited(t, ONE, name="=SUM(A1) <script>x</script>"),
    "a row added": lambda t: [*t, t[0] | NEW],
    "a row removed": lambda t: t[1:],
    "a row replaced": lambda t: [*t[1:], t[0] | NEW],
    "a row invalid": lambda t: edited(t, ONE, price=Bad("Call us")),
    "a row pending": lambda t: edited(t, ONE, price=PENDING),
    "reordered": lambda t: t[::-1],
    "a sale on half": lambda t: edited(t, HALF, price=times(0.5)),
    "a sale on all": lambda t: edited(t, price=times(0.7)),
}


@pytest.mark.parametrize("key", [("sku",), ()])
@pytest.mark.parametrize(("make", "size"), [(serial, 3), (serial, 5), (shop, 8), (serial, 30)])
@pytest.mark.parametrize("edit", SMALL_EDITS)
def test_ordinary_edits_to_a_small_table_pass(edit, make, size, key):
    gate = Gate(make(size), key=key)
    assert not gate.first.findings
    assert not gate.judge(SMALL_EDITS[edit](make(size))).findings


@pytest.mark.parametrize(
    "fields",
    [
        {"price": times(0.5)},
        {"price": times(2)},
        {"stock": 0, "availability": "Out of stock"},
        {"availability": "Sold out", "price": None},
        {"name": lambda row: row["name"].title()},
        {"name": lambda row: row["name"].partition(" ")[2]},
        {"name": lambda row: row["name"] + " (new edition, 2027 model)"},
    ],
)
def test_a_single_row_may_change(fields):
    assert not Gate(shop(1)).fires(edited(shop(1), **fields))


@pytest.mark.parametrize("size", [1, 8, 100])
def test_a_month_of_daily_prices_and_stock_raises_no_alarm(size):
    chance, table = Random(size), shop(size)
    gate = Gate(table)
    for _ in range(30):
        table = edited(
            table,
            price=lambda row: times(chance.uniform(0.92, 1.08))(row),
            stock=lambda row: chance.randrange(40),
            availability=lambda row: chance.choice(("In stock", "In stock", "Only 2 left")),
        )
        assert not gate.accept(table).findings


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("2026-02-28", "2026-03-01"),
        ("Updated Saturday 28 February", "Updated Sunday 1 March"),
        ("Batch 1041", "Batch 1042"),
        ("Fresh bread", "Soup of the day"),
        (20260228, 20260301),
    ],
)
def test_a_value_that_all_rows_share_may_change(before, after):
    table = edited(shop(20), extra=before)
    assert not Gate(table).fires(edited(table, extra=after))


def test_one_price_for_all_rows_may_move():
    table = edited(serial(10), price=Decimal(5))
    gate = Gate(table)
    assert not gate.fires(edited(table, price=Decimal(6)))
    assert not gate.fires(edited(table, TWO, price=Decimal(8)))


@pytest.mark.parametrize("where", [slice(0), slice(5, 9), slice(20, 22)])
def test_a_sparse_field_comes_and_goes(where):
    table = edited(serial(30), note=None)
    gate = Gate(edited(table, slice(4), note="Gift wrap"))
    assert not gate.fires(edited(table, where, note="Gift wrap"))


def test_a_sale_with_its_old_prices_begins_and_ends():
    table = edited(shop(40), was=None)
    gate = Gate(table, sparse=("was",))
    sale = edited(table, slice(30), was=lambda row: row["price"], price=times(0.6))
    assert not gate.accept(sale).findings
    assert not gate.fires(table)
    assert not Gate(sale).fires(table)


def test_prices_return_after_a_sale_that_the_gate_saw_begin():
    table = shop(40)
    gate = Gate(table)
    for _ in range(5):
        assert not gate.accept(edited(table, price=times(0.55))).findings
    assert not gate.fires(table)


def test_positions_follow_a_reordering():
    table = [row | {"slot": n + 1} for n, row in enumerate(shop(30))]
    assert not Gate(table).fires(rotated(table, "slot"))


def test_prices_may_go_with_the_stock():
    table = shop(60)
    assert not Gate(table).fires(edited(table, slice(20), availability="Sold out", price=None))


def test_ordinary_turnover_passes():
    assert not Gate(shop(100)).fires(shop(115)[15:])


def test_one_brand_may_be_renamed():
    table = shop(50)
    assert not Gate(table).fires(edited(table, slice(0, None, 5), brand="Zinnia"))


def test_addresses_may_get_a_new_version_query():
    table = edited(shop(20), image=lambda row: f"http://127.0.0.1/{row['sku']}.jpg?v=a1")
    newer = edited(table, image=lambda row: row["image"].replace("a1", "ff7c"))
    assert not Gate(table, types={"image": "url"}).fires(newer)


def test_a_bakery_may_sell_cookies():
    table = serial(5)
    assert not Gate(table).fires(edited(table, ONE, name="Chocolate cookies, 12 pack"))


def test_whole_prices_may_step_onto_each_other():
    table = serial(20)
    stepped = edited(table, price=lambda row: row["price"] + (-1) ** int(row["price"]))
    assert not Gate(table).fires(stepped)


@pytest.mark.parametrize("factor", [0.5, 0.8])
def test_round_prices_may_land_on_each_other_in_a_sale(factor):
    table = edited(serial(20), price=lambda row: (row["price"] - 9) * 5)
    assert not Gate(table).fires(edited(table, price=times(factor)))


@pytest.mark.parametrize("drift", [{}, {"sparse": ("mention",)}])
def test_a_sparse_field_of_labels_may_take_new_ones(drift):
    table = edited(edited(serial(30), mention=None), slice(5), mention="Lot de 2")
    gate = Gate(table, **drift)
    assert not gate.fires(edited(table, slice(18), mention="Soldes"))
    assert gate.fires(edited(table, slice(18), mention="Please enable JavaScript"))


def test_all_prices_may_rise_by_a_fifth():
    assert not Gate(shop(40)).fires(edited(shop(40), price=times(1.2)))


def test_a_table_of_eight_may_gain_two_rows():
    assert not Gate(shop(8)).fires(shop(10))


def test_a_different_correction_each_day_is_no_decay():
    table = shop(40)
    gate = Gate(table)
    for day, word in enumerate(("large", "small", "boxed", "seconds", "pair", "gift", "mini")):
        table = edited(table, slice(day, day + 1), name=f"{table[day]['name']} ({word})")
        assert not gate.accept(table).findings


def test_a_count_that_runs_out_may_move_after_a_long_calm():
    table = [row | {"lager": n % 7} for n, row in enumerate(serial(30))]
    gate = Gate(table)
    for _ in range(4):
        gate.accept(table)
    assert not gate.fires(edited(table, lager=lambda row: row["lager"] + 3))

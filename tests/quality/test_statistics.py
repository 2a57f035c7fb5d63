import subprocess
import sys
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.model.quality import Frequent, Stats
from pipeline.model.record import from_json, to_json
from pipeline.quality import profile, sample
from tests.quality.tables import PENDING, Bad, Gate, edited, rows_of, serial, shop, spec_for, times
from tests.support.data import REPOSITORY

pytestmark = pytest.mark.disable_socket


def stats_of(table):
    spec = spec_for(table)
    return profile(spec, iter(rows_of(spec, table)))


def test_each_row_is_filled_null_or_failed_and_pending_rows_stay_out():
    table = serial(10)
    for n, price in enumerate((None, None, Bad("Call us"), PENDING)):
        table[n]["price"] = price
    stats = stats_of(table)
    price = stats.fields["price"]
    assert (stats.rows, stats.invalid, stats.pending, stats.sampled) == (10, 1, 1, 9)
    assert (price.filled, price.nulls, price.failures) == (6, 2, 1)


def test_a_field_is_described_by_its_frequent_values_and_its_distribution():
    stats = stats_of(edited(serial(101), slice(3), name="Mug"))
    name, price = stats.fields["name"], stats.fields["price"].numbers
    assert (name.distinct, name.top[0], name.numbers) == (99, Frequent("Mug", 3), None)
    assert (price.minimum, price.lower_quartile, price.median, price.maximum) == (10, 35, 60, 110)
    assert [bar.rows for bar in price.histogram] == [10] * 9 + [11]
    assert from_json(to_json(stats), Stats) == stats


def test_statistics_stay_small_whatever_the_values():
    stats = stats_of(edited(serial(200), name=lambda row: row["name"] * 2000))
    assert stats.fields["name"].distinct == 200
    assert len(to_json(stats)) < 3000


@pytest.mark.parametrize("key", [("sku",), ()])
def test_a_large_table_is_counted_exactly_and_compared_on_the_same_keys(monkeypatch, key):
    monkeypatch.setattr(sample, "SAMPLE_ROWS", 200)
    table = shop(1500)
    stats = stats_of(edited(table, slice(7), brand=None))
    assert (stats.rows, stats.sampled, stats.fields["brand"].nulls) == (1500, 200, 7)
    gate = Gate(table, key=key)
    assert not gate.fires(edited(shop(1700)[:50:-1], price=times(1.02)))
    assert gate.fires(edited(table, slice(-150, None), price=times(100))) == {("price", "unit")}


def test_the_verdict_is_the_same_in_every_process():
    script = (
        "from tests.quality.tables import *\n"
        "print(Gate(shop(60)).judge(edited(rotated(shop(70), 'name'), slice(30), brand='N/A')))"
    )
    first, second = (
        subprocess.check_output(
            [sys.executable, "-c", script], cwd=REPOSITORY, env={"PYTHONHASHSEED": seed}
        )
        for seed in "12"
    )
    assert first == second
    assert b"wrong_key" in first


NUMBERS = st.sampled_from(["0", "-3", "1", "100", "0.5", "1e-400", "1e-320", "1e400"]).map(Decimal)
TEXTS = st.sampled_from(["a", "b", "…", "1,2.", "£0", "N/A", "In stock", "é" * 3000, "1" * 400])
ROW = st.fixed_dictionaries(
    {
        "sku": st.sampled_from("abcdefg"),
        "name": st.none() | TEXTS,
        "note": st.none() | TEXTS | st.lists(TEXTS, max_size=2) | st.booleans(),
        "price": st.none() | NUMBERS | st.just(Bad("?")) | st.just(PENDING),
        "weight": st.none() | NUMBERS | TEXTS,
    }
)
TABLES = st.lists(ROW, max_size=7, unique_by=lambda row: row["sku"])


@settings(max_examples=150, derandomize=True, deadline=None, database=None)
@given(st.lists(TABLES, min_size=2, max_size=3), st.booleans())
def test_any_table_gets_a_verdict_and_an_accepted_table_passes_next_time(tables, keyed):
    start = [{"sku": "a", "name": "a", "note": "a", "price": Decimal(1), "weight": Decimal(1)}]
    gate = Gate(start, key=("sku",) if keyed else ())
    for table in tables:
        gate.accept(table)
    if all(row["price"] is not PENDING and not isinstance(row["price"], Bad) for row in table):
        assert not gate.fires(table)

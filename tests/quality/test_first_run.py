"""The absolute checks: with no baseline, and for a field that was edited."""

from decimal import Decimal

import pytest
from msgspec.structs import replace

from pipeline.model.spec import AUTO_COLUMNS, Extract
from tests.quality.tables import BANNER, PENDING, Bad, Gate, edited, fired, serial, shop, times

pytestmark = pytest.mark.disable_socket


def test_a_first_run_is_labelled_as_not_compared():
    gate = Gate(shop(10))
    assert not gate.first.compared
    assert "Not compared" in gate.first.notes[0]
    assert gate.judge(shop(10)).compared


@pytest.mark.parametrize(
    ("table", "finding"),
    [
        (edited(serial(10), slice(6), price=Bad("?")), ("price", "invalid_rate")),
        (edited(serial(1), price=Bad("?")), ("price", "invalid_rate")),
        (edited(serial(10), sku="same"), ("sku", "key_collision")),
        (edited(serial(20), slice(6), sku="same"), ("sku", "key_collision")),
        (edited(serial(10), price=None), ("price", "never_filled")),
        (edited(serial(10), tags=[]), ("tags", "never_filled")),
        (edited(serial(1), name=BANNER), ("name", "banner")),
        (edited(serial(20), slice(10), name="Access denied"), ("name", "banner")),
        (edited(serial(5), name="Ta strona korzysta z ciasteczek."), ("name", "banner")),
        (edited(serial(5), note="Tell us what you think of the new site"), ("note", "banner")),
    ],
)
def test_a_first_run_of_rubbish_is_held_and_its_approval_lasts(table, finding):
    gate = Gate(table)
    assert fired(gate.first) == {finding}
    assert not gate.fires(table)


@pytest.mark.parametrize(
    "table",
    [
        edited(serial(10), currency="EUR", seller="Kitchen Shop Ltd", price=Decimal(5)),
        edited(serial(10), about="A sturdy stoneware mug that holds a pint of tea."),
        edited(serial(4), name="Mug"),
        edited(serial(2), slice(1), price=Bad("?")),
        edited(serial(5), slice(2), sku="same"),
        edited(edited(serial(30), note=None), slice(1), note="Gift"),
        edited(serial(3), price=PENDING),
    ],
)
def test_an_ordinary_first_run_passes(table):
    assert not Gate(table).first.findings


def test_no_rows_is_held_once():
    gate = Gate(serial(3))
    gate.baseline = None
    assert fired(gate.accept([])) == {(None, "no_rows")}
    assert not gate.fires([])


def test_declarations_excuse_a_first_run():
    table = edited(serial(10), note=None, legal=BANNER)
    assert not Gate(table, sparse=("note",), constant=("legal",)).first.findings


def test_automatic_columns_may_be_empty_except_name_and_price():
    table = [dict.fromkeys(column.name for column in AUTO_COLUMNS) | row for row in serial(5)]
    gate = Gate(table)
    gate.spec, gate.baseline = (
        replace(gate.spec, extract=Extract(auto="product", key=("sku",))),
        None,
    )
    assert not gate.fires(table)
    assert gate.fires(edited(table, price=None)) == {("price", "never_filled")}


def test_an_edited_field_gets_the_absolute_checks_only():
    table = shop(20)
    gate, again = Gate(table), {"same_crawl": True, "edited": frozenset({"price", "name"})}
    assert not gate.fires(edited(table, price=times(100), name=lambda r: r["brand"]), **again)
    assert not gate.fires(edited(table, slice(8), price=Bad("?")), **again)
    assert gate.fires(edited(table, name=BANNER), **again) == {("name", "banner")}
    assert gate.fires(edited(table, price=None), **again) == {("price", "never_filled")}
    assert gate.fires(edited(table, brand=None), **again) == {("brand", "null_rate")}


def test_a_field_that_the_baseline_lacks_gets_the_absolute_checks_only():
    gate, wider = Gate(serial(10)), edited(serial(10), colour="blue")
    gate.spec = Gate(wider).spec
    assert not gate.fires(wider)
    assert gate.fires(edited(wider, colour=None)) == {("colour", "never_filled")}


def test_an_edited_key_changes_every_key_but_values_are_still_compared():
    table = shop(20)
    gate = Gate(table)
    gate.spec = Gate(table, key=("name",)).spec
    assert not gate.fires(table, rekeyed=True)
    assert gate.fires(edited(table, price=times(100)), rekeyed=True) == {("price", "unit")}

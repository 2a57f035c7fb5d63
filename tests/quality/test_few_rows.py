"""Damage that one row is enough to show, and the sound edits that lie next to it."""

from decimal import Decimal

import pytest
from msgspec.structs import replace

from pipeline.model.quality import Baseline, Candidate
from pipeline.model.row import FieldError
from pipeline.quality import judge, profile
from tests.quality.tables import Gate, edited, fired, rows_of, serial, shop, spec_for, times

pytestmark = pytest.mark.disable_socket

ONE = slice(1)
SENTENCE = "Thrown by hand on a kick wheel and fired twice in a wood kiln by the river. "


def described(size, repeats=2):
    return edited(shop(size), about=lambda row: f"{row['sku']} {SENTENCE * repeats}".strip())


def warmed(table):
    gate = Gate(table)
    for _ in range(3):
        gate.accept(table)
    return gate


@pytest.mark.parametrize(
    ("fields", "finding"),
    [
        ({"name": lambda row: f"<b>{row['name']}</b>"}, ("name", "markup")),
        ({"name": "1"}, ("name", "shape")),
        ({"brand": lambda row: row["about"]}, ("brand", "swapped")),
        ({"about": lambda row: row["about"][:9]}, ("about", "cut_off")),
        ({"about": lambda row: row["about"][:20]}, ("about", "cut_off")),
        ({"about": "Customers also bought"}, ("about", "rewritten")),
        ({"price": Decimal(0)}, ("price", "jump")),
        (dict.fromkeys(("name", "brand", "about", "price", "stock")), (None, "blank_row")),
    ],
)
def test_one_row_of_damage_holds_a_small_table(fields, finding):
    table = described(8)
    assert Gate(table).fires(edited(table, ONE, **fields)) == {finding}


@pytest.mark.parametrize(
    "fields",
    [
        {"about": lambda row: row["about"].partition(". ")[0] + "."},
        {"about": "Made in a mould, glazed in a single dip and fired once in an electric kiln."},
        {"name": lambda row: row["name"].rpartition(" no.")[0]},
        dict.fromkeys(("price", "stock", "weight", "availability")),
    ],
)
def test_one_edited_row_passes_even_after_a_calm(fields):
    table = described(8)
    assert not warmed(table).fires(edited(table, ONE, **fields))


@pytest.mark.parametrize(
    ("fields", "finding"),
    [({"price": times(0.12)}, ("price", "jump")), ({"name": None}, ("name", "null_rate"))],
)
def test_history_takes_away_the_spare_row(fields, finding):
    table = shop(8)
    assert not Gate(table).fires(edited(table, ONE, **fields))
    assert warmed(table).fires(edited(table, ONE, **fields)) == {finding}


def test_two_odd_prices_that_change_places_are_held_but_two_tiers_are_not():
    def fires(one, other):
        def table(*prices):
            rows = zip(serial(4), (*prices, "7", "8"), strict=True)
            return [row | {"price": Decimal(price)} for row, price in rows]

        return Gate(table(one, other)).fires(table(other, one))

    assert fires("19.12", "37.31") == {("price", "wrong_key")}
    assert not fires("19.99", "24.99")


@pytest.mark.parametrize(
    ("field", "fresh"), [("price", Decimal(7)), ("about", "Now in a gift box.")]
)
def test_a_value_that_slips_to_the_next_key_is_held(field, fresh):
    table = edited(shop(8), about=lambda row: row["name"])
    table = edited(table, ONE, price=Decimal("12.37"), about="A set of six, each one different")
    slipped = edited(edited(table, slice(1, 2), **{field: table[0][field]}), ONE, **{field: fresh})
    assert Gate(table).fires(slipped) == {(field, "wrong_key")}


@pytest.mark.parametrize(
    ("edit", "check"),
    [
        ("Name: {}".format, "label_leak"),
        ("{} Read more".format, "label_leak"),
        (lambda text: text.encode().decode("cp1252"), "encoding"),
        (lambda text: text.replace("é", "?"), "encoding"),
    ],
)
def test_damage_to_a_text_too_long_to_keep_whole_is_held(edit, check):
    table = edited(shop(3), about=f"{SENTENCE * 15}For café use. {SENTENCE * 15}".strip())
    broken = edited(table, ONE, about=lambda row: edit(row["about"]))
    assert Gate(table).fires(broken) == {("about", check)}


def one_a_page(before, after):
    """The verdict on rows that each have a page. A row without a key is invalid."""
    spec = spec_for(before)
    old, new = rows_of(spec, before, per_page=1), rows_of(spec, after, per_page=1)
    errors = (FieldError("sku", "is missing", None),)
    new = [r if r.data["sku"] else replace(r, key=None, valid=False, errors=errors) for r in new]
    baseline = Baseline(lambda: old, profile(spec, old), {}, len(old))
    return fired(judge(spec, Candidate(lambda: new, profile(spec, new), True), baseline, 0.2))


def test_a_page_whose_row_takes_another_key_is_held_unless_it_is_another_row():
    table = shop(8)
    assert one_a_page(table, edited(table, ONE, sku="81f3")) == {("sku", "key_change")}
    assert not one_a_page(table, [shop(9)[8], *table[1:]])


def test_a_page_that_gives_nothing_is_held_but_one_that_lacks_its_key_is_not():
    table = shop(8)
    assert one_a_page(table, edited(table, ONE, **dict.fromkeys(table[0]))) == {(None, "blank_row")}
    assert not one_a_page(table, edited(table, ONE, sku=None))


def test_a_word_that_all_rows_share_may_give_way_to_an_amount():
    table = edited(shop(8), shipping="Free")
    assert not Gate(table).fires(edited(table, ONE, shipping="£3.99"))


def test_a_few_texts_of_a_large_table_may_go_after_a_calm():
    table = shop(100)
    assert not warmed(table).fires(edited(table, slice(4), name=None))

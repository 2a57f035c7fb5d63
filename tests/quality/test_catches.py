"""Broken runs, each judged against a single accepted run with no `drift` section."""

from decimal import Decimal

import pytest
from msgspec.structs import replace

from pipeline.model.spec import Fetch, Source
from tests.quality.tables import BANNER, Bad, Gate, edited, rotated, serial, shop, times

pytestmark = pytest.mark.disable_socket


def name(edit):
    return {"name": lambda row: edit(row["name"])}


# The fault, the field that it breaks, and the check that explains it in a part of a large table.
FAULTS = {
    "banner": ({"name": BANNER}, "name", "identical_rate"),
    "unknown banner": ({"name": "Ta strona korzysta z ciasteczek"}, "name", "identical_rate"),
    "placeholder": ({"name": "N/A"}, "name", "identical_rate"),
    "unfilled template": (name(lambda text: f"{{{{ {text} }}}}"), "name", "banner"),
    "banner in a constant": ({"currency": "Just a moment..."}, "currency", "banner"),
    "banner in a state": ({"availability": BANNER}, "availability", "banner"),
    "empty text": ({"name": None}, "name", "null_rate"),
    "empty price": ({"price": None}, "price", "null_rate"),
    "price of zero": ({"price": Decimal(0)}, "price", "jump"),
    "type failure": ({"price": Bad("Call us")}, "price", "invalid_rate"),
    "texts swapped": (
        {"name": lambda r: r["brand"], "brand": lambda r: r["name"]},
        "name",
        "swapped",
    ),
    "numbers swapped": (
        {"price": lambda r: r["weight"], "weight": lambda r: r["price"]},
        "price",
        "swapped",
    ),
    "column shifted": ({"brand": lambda row: row["name"]}, "brand", "swapped"),
    "rating in price": ({"price": lambda r: 3 + Decimal(r["stock"]) / 40}, "price", "jump"),
    "saving in price": ({"price": times(0.2)}, "price", "jump"),
    "cents": ({"price": times(100)}, "price", "unit"),
    "hundredths": ({"price": lambda row: row["price"] / 100}, "price", "unit"),
    "grams": ({"weight": times(1000, "weight")}, "weight", "unit"),
    "pounds": ({"weight": lambda r: r["weight"] * Decimal("2.2046")}, "weight", "unit"),
    "currency": ({"currency": "USD"}, "currency", "rewritten"),
    "mojibake": (name(lambda text: f"{text} é".encode().decode("cp1252")), "name", "encoding"),
    "replacement character": (name(lambda text: text.replace("e", "\ufffd")), "name", "encoding"),
    "ellipsis": (name(lambda text: text[:-7] + "…"), "name", "cut_off"),
    "cut short": (name(lambda text: text[:-9].strip()), "name", "cut_off"),
    "tags": (name("<b>{}</b>".format), "name", "markup"),
    "entities": (name(lambda text: text.replace(" ", "&nbsp;")), "name", "markup"),
    "label": (name("Name: {}".format), "name", "label_leak"),
    "button": (name("{} Add to basket".format), "name", "label_leak"),
    "label on a state": (
        {"availability": lambda row: f"Stock: {row['availability']}"},
        "availability",
        "label_leak",
    ),
    "number in a state": ({"availability": lambda r: f"{r['stock']}.5"}, "availability", "shape"),
    "new keys": ({"sku": lambda row: f"{row['sku']}?s=1"}, "sku", "key_change"),
}


@pytest.mark.parametrize("size", [1, 3, 8, 40])
@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_every_row_is_held_at_any_size(fault, size):
    fields, field, _ = FAULTS[fault]
    table = shop(size)
    assert field in {name for name, _ in Gate(table).fires(edited(table, **fields))}


@pytest.mark.parametrize("fault", FAULTS)
def test_a_fault_in_a_seventh_of_the_rows_is_named_by_its_check(fault):
    fields, field, check = FAULTS[fault]
    table = shop(140)
    assert (field, check) in Gate(table).fires(edited(table, slice(0, None, 7), **fields))


@pytest.mark.parametrize("make", [shop, serial])
@pytest.mark.parametrize("size", [3, 8, 200])
@pytest.mark.parametrize("field", ["name", "price"])
def test_values_on_their_neighbours_key_are_held(make, size, field):
    table = make(size)
    assert Gate(table).fires(rotated(table, field)) == {(field, "wrong_key")}


def test_values_on_the_wrong_key_are_held_on_one_page_of_many():
    table = shop(200)
    assert Gate(table).fires(rotated(table[:20], "price") + table[20:]) == {("price", "wrong_key")}


@pytest.mark.parametrize("field", ["name", "price"])
def test_the_first_rows_value_in_every_row_is_held(field):
    table = serial(3)
    same = edited(table, **{field: table[0][field]})
    assert Gate(table).fires(same) == {(field, "identical_rate")}


@pytest.mark.parametrize("factor", [0.3, 2, 10])
def test_a_shift_of_all_prices_is_held(factor):
    table = shop(12)
    assert Gate(table).fires(edited(table, price=times(factor))) == {("price", "numeric_shift")}


def test_the_struck_out_price_is_held_where_no_sale_was_seen():
    table = shop(30)
    assert Gate(table).fires(edited(table, price=times(1.25))) == {("price", "price_rise")}


def test_the_old_price_field_in_the_price_is_held():
    table = edited(shop(30), was=times(1.1))
    assert Gate(table).fires(edited(table, price=lambda row: row["was"])) == {("price", "swapped")}


def test_a_price_left_as_text_is_guarded_like_a_number():
    table = [{"sku": row["sku"], "cost": f"£{row['price']}"} for row in shop(10)]
    gate = Gate(table)
    assert gate.fires(edited(table, cost=lambda r: r["cost"].replace(".", ""))) == {
        ("cost", "unit")
    }
    assert gate.fires(edited(table, cost=lambda r: r["cost"].replace(".", ","))) == {
        ("cost", "shape")
    }


def test_letters_that_turn_into_question_marks_are_held():
    table = shop(60)
    lost = edited(table, name=lambda row: row["name"].encode("ascii", "replace").decode())
    assert Gate(table).fires(lost) == {("name", "encoding")}


def test_letters_that_are_dropped_are_held():
    table = shop(60)
    lost = edited(table, name=lambda row: row["name"].replace("é", ""))
    assert Gate(table).fires(lost) == {("name", "encoding")}


def test_a_neighbouring_field_that_leaks_in_is_held():
    table = shop(60)
    longer = edited(table, slice(10), name=lambda row: f"{row['name']} {row['brand']}")
    assert Gate(table).fires(longer) == {("name", "label_leak")}


def test_a_button_in_place_of_a_state_is_held():
    table = shop(60)
    buttons = edited(table, slice(10), availability="Add to basket")
    assert Gate(table).fires(buttons) == {("availability", "shape")}


def test_everything_selling_out_at_once_is_held():
    table = shop(30)
    assert Gate(table).fires(edited(table, availability="Out of stock", stock=0)) == {
        ("availability", "identical_rate"),
        ("stock", "identical_rate"),
    }


@pytest.mark.parametrize("size", [2, 4, 10, 100])
def test_half_the_rows_lost_is_held_with_both_counts(size):
    table = serial(size)
    [finding] = Gate(table).judge(table[: size // 2]).findings
    assert finding.check == "row_count"
    assert f"from {size} to {size // 2}" in finding.message
    assert finding.examples[0].old == table[size // 2]
    assert finding.examples[0].new is None


def test_too_many_rows_are_held_as_well():
    assert Gate(serial(10)).fires(serial(13)) == {(None, "row_count")}


def test_no_rows_is_one_finding():
    assert Gate(shop(1)).fires([]) == {(None, "row_count")}


def test_a_page_amid_a_listing_that_gives_no_rows_is_held_unless_it_is_gone():
    table = serial(100)
    gate = Gate(table)
    paged = [row | {"page": n // 10 + 1} for n, row in enumerate(table)]
    gate.accept(paged)
    assert gate.fires(paged[:10] + paged[20:]) == {(None, "lost_page")}
    assert not gate.fires(paged[:10] + paged[20:], gone={"http://127.0.0.1/page/2"})
    assert not gate.fires(paged[:90])


def test_a_last_page_that_is_still_linked_but_gives_no_rows_is_held():
    paged = [row | {"page": n // 10 + 1} for n, row in enumerate(serial(100))]
    gate, read = Gate(serial(100)), {"http://127.0.0.1/page/10"}
    gate.accept(paged)
    assert not gate.fires(paged[:90], read=read)
    gate.spec = replace(gate.spec, fetch=Fetch(next=Source()))
    assert gate.fires(paged[:90], read=read) == {(None, "lost_page")}


def test_colliding_keys_are_one_finding():
    table = shop(40)
    assert Gate(table).fires(edited(table, slice(10), sku="K")) == {("sku", "key_collision")}


def test_another_catalogue_under_other_keys_is_held():
    other = edited(shop(20, seed=1), sku=lambda row: f"X{row['sku']}")
    assert Gate(shop(20)).fires(other) == {("sku", "key_turnover")}


@pytest.mark.parametrize("fault", ["banner", "empty price", "cents", "texts swapped", "label"])
def test_a_spec_without_a_key_is_guarded_too(fault):
    fields, field, _ = FAULTS[fault]
    table = shop(20)
    assert field in {name for name, _ in Gate(table, key=()).fires(edited(table, **fields))}


def test_a_finding_is_enough_to_decide():
    table = serial(20)
    [finding] = Gate(table).judge(edited(table, slice(10), price=times(100))).findings
    assert (finding.field, finding.check) == ("price", "unit")
    assert (finding.before, finding.after) == ("median 14.50", "median 1,450")
    assert finding.limit == "2 rows (10%)"
    assert "multiplied by 100" in finding.message
    assert "10 of 20 rows" in finding.message
    assert len(finding.examples) == 5
    first = finding.examples[0]
    assert (first.key, first.url) == ("M-0", "http://127.0.0.1/page/1")
    assert (first.old["price"], first.new["price"]) == (10, 1000)


def test_a_sites_text_cannot_steer_the_terminal_through_a_message():
    table = serial(5)
    [finding] = Gate(table).judge(edited(table, name="\x1b[2J" + "long " * 500)).findings
    assert finding.message.isprintable()
    assert len(finding.message) < 400


def test_a_swap_that_makes_rows_invalid_names_both_fields():
    table = shop(10)
    swapped = edited(table, name=lambda row: str(row["price"]), price=lambda row: Bad(row["name"]))
    assert Gate(table).fires(swapped) == {("price", "invalid_rate"), ("name", "swapped")}


def test_dates_that_differ_by_row_are_guarded():
    table = [row | {"released": f"2025-03-{n + 1:02}"} for n, row in enumerate(serial(12))]
    gate = Gate(table, types={"released": "date"})
    assert gate.fires(rotated(table, "released")) == {("released", "wrong_key")}
    assert gate.fires(edited(table, released="2026-01-01")) == {("released", "identical_rate")}
    later = [row | {"released": f"2025-03-{n + 2:02}"} for n, row in enumerate(table)]
    assert not gate.fires(later)


@pytest.mark.parametrize("size", [3, 5, 30])
def test_a_short_unknown_banner_in_the_availability_is_held(size):
    table = shop(size)
    [(field, _)] = Gate(table).fires(edited(table, availability="Customers also bought"))
    assert field == "availability"


def test_a_rating_among_cheap_prices_is_held():
    table = edited(shop(12), price=lambda row: round(row["price"] / 20 + 2, 2))
    rated = edited(table, price=lambda row: Decimal(30 + row["stock"] % 21) / 10)
    assert Gate(table).fires(rated) == {("price", "rating")}


def test_changed_keys_are_found_where_no_one_field_tells_the_rows_apart():
    table = edited(shop(100), name="Mug")
    assert Gate(table).fires(edited(table, slice(20), sku=lambda row: row["sku"][2:])) == {
        ("sku", "key_change")
    }


def test_a_spec_without_a_key_is_guarded_where_the_name_itself_breaks():
    table = shop(30)
    cut = edited(table, slice(20), name=lambda row: row["name"][:-9].strip())
    assert Gate(table, key=()).fires(cut) == {("name", "cut_off")}

from decimal import Decimal

import pytest

from pipeline.expr.evaluation import Evaluator
from pipeline.expr.functions import text_of
from pipeline.expr.syntax import CHANGE, OLD, parse, scope_of
from pipeline.model.errors import BadValueError
from pipeline.model.spec import Column

COLUMNS = [
    Column("name"),
    Column("price", "money"),
    Column("sale", "money"),
    Column("stock", "integer"),
    Column("listed", "date"),
    Column("tags", many=True),
    Column("unit price", "money"),
    Column("größe", "number"),
]
ROW = {
    "name": "Blue mug",
    "price": Decimal("19.99"),
    "sale": None,
    "stock": 0,
    "listed": "2026-02-27",
    "tags": ["new", "china"],
    "unit price": Decimal("2.50"),
    "größe": 3,
}


def value(text, **changed):
    return Evaluator(parse(text, scope_of(COLUMNS)))(ROW | changed)


@pytest.mark.parametrize(
    ("text", "result"),
    [
        ("0.1 + 0.2 == 0.3", "true"),
        ("price * 3", "59.97"),
        ("1 / 3", "0.333333333333"),
        ("1 / 3 * 3", "1"),
        ("größe / 2", "1.5"),
        ("-7 // 2", "-4"),
        ("-7 % 2", "1"),
        ("round(2.665, 2)", "2.67"),
        ("round(1250, -2)", "1300"),
        ("floor(price) + ceil(price)", "39"),
        ("10 < price <= 19.99", "true"),
        ("row['unit price'] * 2", "5.00"),
        ("coalesce(sale, stock, price)", "0"),
        ("sale or price", "19.99"),
        ("'out' if stock == 0 else 'in'", "out"),
        ("upper(name) + ' ' + text(price)", "BLUE MUG 19.99"),
        ("part(name, ' ', -1)", "mug"),
        ("'mug' in lower(name) and 'new' in tags and stock in (0, 1)", "true"),
        ("join(tags, '/')", "new/china"),
        ("max(stock, price)", "19.99"),
        ("sum([1, 2], price)", "22.99"),
        ("add_days(listed, 2)", "2026-03-01"),
        ("days_between(listed, '2026-03-31T10:00:00Z')", "32"),
        ("listed >= '2026-01-01' and year(listed) == 2026", "true"),
        ("sale is null and sale == None and price != null", "true"),
        ("price\n  * 2", "39.98"),
    ],
)
def test_values(text, result):
    assert text_of(value(text)) == result


@pytest.mark.parametrize("text", ["sale * 2", "sale < 5", "sale != 5", "not sale", "round(sale)"])
def test_a_null_operand_gives_null(text):
    assert value(text) is None


def test_a_null_in_a_list_gives_null_to_a_function_but_not_to_in():
    assert {value(f"{name}([price, sale])") for name in ("sum", "min", "join")} == {None}
    assert value("price in [sale, 19.99]") is True


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("prise * 2", "did you mean `price`"),
        ("unit_price", r"did you mean `row\['unit price'\]`"),
        ("price = 3", "write =="),
        ("price <", "not an expression"),
        ("name > 3", "`name` is text, where a number is needed; give that field its type"),
        ("name * 1000", "is text"),
        ("price in ['1']", "is text"),
        ("lower(price)", "is a number"),
        ("round()", r"round\(number, number\?\)"),
        ("name.lower()", r"write lower\(name"),
        ("open('x')", "not a function"),
        ("name.__class__", "not part of the language"),
        ("[tag for tag in tags]", "not part of the language"),
        ("f'{name}'", "not part of the language"),
        ("1 << 5", "not part of the language"),
        ("old.price", "only a sink's"),
        ("-" * 100 + "1", "nested over"),
        ("1+" * 1000 + "1", "at most 2,000"),
    ],
)
def test_mistakes_are_found_without_a_row(text, why):
    with pytest.raises(ValueError, match=why):
        parse(text, scope_of(COLUMNS))


@pytest.mark.parametrize(
    ("text", "why"),
    [
        ("price / stock", "`price / stock` divides by zero for price = 19.99, stock = 0"),
        ("9 ** 9 ** 9", "too large"),
        ("round(price, 99)", "has no result"),
        ("add_days(listed, 1e30)", "too large"),
        ("year(name)", 'name = "Blue mug"'),
        ("replace(" * 8 + "name" + ", '', name)" * 8, "over 100,000 characters"),
    ],
)
def test_a_failure_names_its_operands(text, why):
    with pytest.raises(BadValueError, match=why):
        value(text)


def test_a_sites_text_is_only_a_value():
    assert value("name + '!'", name="{price} ' + str(1) + '") == "{price} ' + str(1) + '!"


def test_an_event_has_old_values_and_a_kind_even_beside_a_field_called_change():
    scope = scope_of([*COLUMNS, Column("change", "number")], event=True)
    rule = Evaluator(parse("change == 'changed' and row.change < old.price", scope))
    assert rule({CHANGE: "changed", "change": 1, OLD + "price": 2}) is True
    with pytest.raises(ValueError, match="never 'new'"):
        parse("change in ('added', 'new')", scope)

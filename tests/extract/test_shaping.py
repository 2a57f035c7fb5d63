import json
import random
from contextlib import suppress
from decimal import Decimal

import pytest

from pipeline.expr.functions import FUNCTIONS
from pipeline.model.errors import SpecError
from tests.support.pages import Crawled, rows_of, spec_of, values_of

pytestmark = pytest.mark.disable_socket
DRINKS = """
rows: li
key: name
fields:
  name: h3
  per_litre: {expr: price / litres, as: money}
  price: {css: b, as: money}
  litres: {css: h3, as: quantity, unit: l, optional: true}
"""


def page(*rows):
    return "".join(f"<li><h3>{name}</h3><b>{price}</b></li>" for name, price in rows)


def test_computed_columns_keep_their_place_and_only_an_uneven_quotient_is_rounded():
    html = page(("Gin 40% 70cl", "€9"), ("Cola 4 x 0,5 l", "€3.99"))
    assert [tuple(map(str, row)) for row in values_of(DRINKS, html)] == [
        ("Gin 40% 70cl", "12.86", "9.00", "0.7"),
        ("Cola 4 x 0,5 l", "1.995", "3.99", "2"),
    ]


def test_an_optional_field_that_fails_is_null_with_a_note():
    (row,) = rows_of(DRINKS, page(("Gift box", "€9")))
    assert (row.valid, row.data["litres"], row.data["per_litre"]) == (True, None, None)
    assert [(note.field, note.raw) for note in row.notes] == [("litres", "Gift box")]


def test_a_fault_is_told_once_on_the_field_that_was_read():
    spec = DRINKS + "  dear: {expr: 'coalesce(per_litre, 0) > 9'}\nschema: {required: [per_litre]}"
    (row,) = rows_of(spec + "\nwhere: dear", page(("Gin 1 l", "ask")))
    assert [error.field for error in row.errors] == ["price"]
    assert row.data["dear"] is None


def test_a_failing_expression_costs_its_row_and_names_the_operands():
    bad, good = rows_of(DRINKS + "  x: {expr: 1 / price}", page(("A 1 l", "0"), ("B 1 l", "4")))
    assert bad.errors[0].message == "`1 / price` divides by zero for price = 0.00"
    assert (bad.valid, good.valid, good.data["x"]) == (False, True, Decimal("0.25"))


def test_a_computed_field_takes_the_type_of_its_expression():
    fields = {"a": "c * 2", "b": "a > 1", "c": "coalesce(price, 0)", "d": "name + '!'", "e": "[1]"}
    spec = spec_of(DRINKS + "".join(f'  {n}: {{expr: "{e}"}}\n' for n, e in fields.items()))
    types = [(column.type, column.many) for column in spec.extract.columns[3:]]
    assert [kind for kind, _ in types] == ["number", "number", "boolean", "money", "text", "text"]
    assert types[-1][1]


def test_where_drops_rows_before_they_can_be_invalid_or_collide():
    html = page(("Gin 1 l", "€9"), ("Gin 1 l", "€0"), ("Total", "2 of 3"), ("Rum 1 l", ""))
    rows = rows_of(DRINKS + "where: price > 0 and name != 'Total'", html)
    assert [(row.key, row.valid) for row in rows] == [("Gin 1 l", True)]


def test_a_row_whose_detail_page_is_unread_is_filtered_only_on_what_is_known():
    spec = spec_of(
        """
        rows: li
        fields: {name: a, id: {expr: upper(name)}}
        detail: {fields: {stock: {css: b, as: integer}, some: {expr: stock > 0}}}
        key: id
        where: some and name != 'c'
        """,
        follow="a",
    )
    crawl = Crawled().add("/", "".join(f"<li><a href=/{n}>{n}</a></li>" for n in "abcd"))
    crawl.add("/a", "<b>1</b>", level=1).add("/d", "<b>0</b>", level=1)
    assert [(r.key, r.pending) for r in crawl.extract(spec).rows] == [("A", False), ("B", True)]


@pytest.mark.parametrize(
    ("more", "told"),
    [
        ("  x: {expr: prise * 2}", r":10: extract.fields.x.expr: .*did you mean `price`"),
        ("  x: {expr: y}\n  y: {expr: x + 1}", r":11: .*from itself: x needs y needs x$"),
        ("where: price >", r":10: extract.where: .*not an expression"),
        ("  x: {expr: price, css: b}", "css and expr cannot be combined"),
        ("  x: {css: b, as: quantity}", "needs a unit"),
        ("  x: {css: b, unit: l}", "goes with as: quantity"),
    ],
)
def test_a_mistake_is_told_once_with_its_line(more, told):
    with pytest.raises(SpecError, match=told) as error:
        spec_of(DRINKS + more)
    assert "\n" not in str(error.value)


def test_any_expression_is_refused_or_gives_a_row():
    chance = random.Random(1)
    atoms = ["price", "name", "litres", "0", "-1", "3", "0.5", "1e90", "1e-90", "1e9999", "null"]
    atoms += ["''", "'2026-01-31'", r"'\ud800'", "[1, null]", "true"]
    operators = ["+", "-", "*", "/", "//", "%", "**", "<", "in", "and", "or"]

    def expression(depth):
        parts = [expression(depth - 1) if depth else chance.choice(atoms) for _ in range(2)]
        if chance.random() < 0.3:
            return f"{chance.choice(list(FUNCTIONS))}({', '.join(parts[: chance.randint(1, 2)])})"
        return f"({parts[0]} {chance.choice(operators)} {parts[1]})"

    rows = []
    for _ in range(400):
        field = {"expr": expression(chance.randrange(2)), "as": chance.choice(["money", "text"])}
        with suppress(SpecError):
            rows += rows_of(f"{DRINKS}  x: {json.dumps(field)}", page(("Gin 70cl", "€9")))
    assert {row.valid for row in rows} == {True, False}
    assert len(rows) > 60

import pytest

from tests.support.pages import Crawled, rows_of, spec_of, values_of

pytestmark = pytest.mark.disable_socket
AB = "{rows: {table: table}, fields: {a: {column: A}, b: {column: B}}}"
HEAD = "<tr><th>A<th>B"


@pytest.mark.parametrize(
    ("table", "expected"),
    [
        (HEAD + "<tr><td rowspan=2>1<td>2<tr><td>&nbsp;", [("1", "2"), ("1", None)]),
        (
            HEAD + "<tr><td>1<td rowspan=0>2<tr><td>3<tbody><tr><td>4",
            [("1", "2"), ("3", "2"), ("4", None)],
        ),
        ("<tr><th>X<th>A<th>B<tr><td colspan=2>1<td>2", [("1", "2")]),
        (HEAD + "<tr><td colspan=x rowspan=-1>1<td colspan=999999999>2", [("1", "2")]),
        ("<tr><td>B<td>A<tr><td>2<td>1", [("1", "2")]),
        ("<tr><td><th>A<th>B<tr><th>x<td>1<td>2", [("1", "2")]),
        ("<tr><td colspan=2>Title" + HEAD + "<tr><td>1<td>2", [("1", "2")]),
        (HEAD + "<tr><th colspan=2>Part<tr><td>1<td>2<tr><td><td>" + HEAD, [("1", "2")]),
        ("<thead>" + HEAD + "<tbody><tr><td>1<td>2<tfoot><tr><td>Sum<td>2", [("1", "2")]),
        (HEAD + "<tr><td><table><tr><td>in<td>ner</table><td>2", [("in ner", "2")]),
        ("<tr><th> a: <th>B [1]<tr><td>1<td>2", [("1", "2")]),
        ("<tr><th>A (kg)<th>B ▲<tr><td>1<td>2", [("1", "2")]),
        ("<tr><th>A (kg)<th>A<th>B<tr><td>0<td>1<td>2", [("1", "2")]),
    ],
)
def test_no_column_shifts(table, expected):
    assert values_of(AB, f"<table>{table}</table>") == expected


@pytest.mark.parametrize(
    ("column", "cell"),
    [("Item", "Mug"), ("2026 Net", "3"), ("2026 / gross", "4")],
)
def test_several_header_rows_name_a_column_together(column, cell):
    table = """<table><tr><th rowspan=2>Item<th colspan=2>2025<th colspan=2>2026
        <tr><th>Net<th>Gross<th>Net<th>Gross<tr><td>Mug<td>1<td>2<td>3<td>4</table>"""
    extract = f"{{rows: {{table: table}}, fields: {{v: {{column: '{column}'}}}}}}"
    assert values_of(extract, table) == [(cell,)]


def test_a_missing_column_is_reported_with_the_headers_found():
    (row,) = rows_of(AB, "<table><tr><th>A<th>Cost<tr><td>1<td>2</table>")
    assert (row.valid, row.errors[0].field) == (False, "b")
    assert "no column 'B'; its headers are 'A', 'Cost'" in row.errors[0].message


def test_a_table_that_lost_all_its_headers_still_reports_them():
    (row,) = rows_of(AB, "<table><tr><th>X<th>Y<tr><td>1<td>2</table>")
    assert [error.field for error in row.errors] == ["a", "b"]


def test_each_table_has_its_own_order_and_other_tables_are_passed_over():
    html = f"""<table><tr><td>Home<tr><td>Next</table><table>{HEAD}<tr><td>1<td>2</table>
        <table><tr><th>B<th>A<tr><td>4<td>3</table>"""
    assert values_of(AB, html) == [("1", "2"), ("3", "4")]


def test_a_table_row_also_takes_selectors_and_a_cell_gives_its_link():
    extract = "{rows: {table: div}, fields: {a: {column: A, as: url}, id: '::attr(id)'}}"
    html = f"<div><table>{HEAD}<tr id=r><td><a href=/1>one</a><td>2</table></div>"
    assert values_of(extract, html) == [("http://127.0.0.1/1", "r")]


def test_spans_cannot_multiply_a_small_page_without_limit():
    html = f"<table>{HEAD}<tr><td colspan=1000 rowspan=0>x{'<tr>' * 5000}</table>"
    (page,) = Crawled().add("/", html).extract(spec_of(AB)).unreadable
    assert "cells" in page.reason


@pytest.mark.parametrize("headers", ["<th>B (net)<th>B (gross)", "<th>B<th>B"])
def test_a_header_that_fits_several_columns_is_not_guessed(headers):
    table = f"<table><tr><th>A{headers}<tr><td>1<td>2<td>3</table>"
    (row,) = rows_of(AB, table)
    assert "more than one column 'B'" in row.errors[0].message


def test_columns_work_with_a_plain_selector_of_rows():
    table = "<table><tr><th>A<th>B<tr><td>1<td>2</table>"
    assert values_of("{rows: tr, fields: {b: {column: B}}}", table) == [("2",)]


def test_a_header_that_spans_columns_names_the_first():
    table = "<table><tr><th>A<th colspan=2>B<tr><td>1<td>2<td>3</table>"
    assert values_of(AB, table) == [("1", "2")]

"""CSV files, workbooks and PDFs as sources."""

import csv
import gzip
import io
import sys
from datetime import date
from decimal import Decimal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pipeline.model.errors import SettingsError
from pipeline.parse.tabular import files, pdf
from tests.support import files as made
from tests.support.files import PICTURE, drawn, ods, xlsx, zipped
from tests.support.pages import Crawled, rows_of, spec_of, values_of

pytestmark = pytest.mark.disable_socket

FIELDS = "code: {column: Code}, name: {column: Name}, price: {column: Price, as: money}"
HEADER = ["Code", "Name", "Price"]
ROWS = [["007", "Mug, tall", 3.5], ["012", "Cup", 12]]
EXPECTED = [("007", "Mug, tall", Decimal("3.50")), ("012", "Cup", Decimal("12.00"))]
CSV = 'Code,Name,Price\n007,"Mug, tall",3.50\n012,Cup,12\n'
BOOK = xlsx({"Prices": [HEADER, *ROWS]})


def extract(table="true", fields=FIELDS):
    return f"{{rows: {{table: {table}}}, fields: {{{fields}}}}}"


def values(body, spec=None, type="application/octet-stream"):
    return values_of(spec or extract(), body, type=type)


def refusal(body, spec=None, type="application/octet-stream"):
    result = Crawled().add("/", body, type=type).extract(spec_of(spec or extract()))
    assert result.rows == []
    return result.unreadable[0].reason


SAME_ROWS = {
    "plain": CSV,
    "windows": b"\xef\xbb\xbf" + CSV.replace("\n", "\r\n").encode() + b"\x1a",
    "old mac": CSV.replace("\n", "\r"),
    "utf-16": "Code\tName\tPrice\n007\tMug, tall\t3.50\n012\tCup\t12\n".encode("utf-16"),
    "decimal commas": "Code;Name;Price\n007;Mug, tall;3,50\n012;Cup;12,00",
    "bars": "Code|Name|Price|\n007|Mug, tall|3.50|\n012|Cup|12|\n",
    "carets": "Code^Name^Price\n007^Mug, tall^3.50\n012^Cup^12\n",
    "spaces": 'Code Name  Price\n007  "Mug, tall" 3.50\n012  Cup   12\n',
    "declared": "sep=!\nCode!Name!Price\n007!Mug, tall!3.50\n012!Cup!12\n",
    "padded": 'Code, Name , Price\n007, "Mug, tall" , 3.50\n012, Cup, 12\n',
    "titled": "Price list; spring,,\nValid,from,May\n# by Acme\n\n" + CSV,
    "sections": 'Code,Name,Price\nMugs\n007,"Mug, tall",3.5\n,,\nCups,,\n012,Cup,12\n\nE&OE,,\n',
    "header again": CSV.replace("012", "Code,Name,Price\n012"),
    "indented": ',Code,Name,Price\n,007,"Mug, tall",3.50\n,012,Cup,12\n',
    "formulas": 'Code,Name,Price\n="007","Mug, tall",3.50\n"=""012""",Cup,12\n',
    "nul": CSV.replace("Cup", "Cup\0\0"),
    "line break": CSV.replace("Mug, tall", "Mug,\ntall"),
    "gzip": gzip.compress(CSV.encode()),
    "zip": zipped({"README.txt": "Hello", "a/p.csv": CSV, "__MACOSX/a/p.csv": CSV + "9,x,1"}),
    "xlsx": BOOK,
    "xlsx in zip in gzip": gzip.compress(zipped({"p.xlsx": BOOK, "logo.png": b"\x89PNG\0\0\0"})),
    "xlsx titled": xlsx({"Cover": [["Name", "Acme"]], "P": [["List"], [], HEADER, *ROWS]}),
    "xlsx indented": xlsx({"P": [[], *([None, None, *row] for row in (HEADER, *ROWS))]}),
    "xlsx in two sheets": xlsx(
        {"A": [HEADER, ROWS[0]], "B": [HEADER[::-1], ROWS[1][::-1]], "C": []}
    ),
    "ods": ods([["List"], HEADER, *ROWS]),
    **{
        f"pdf {name}, ruled: {ruled}": made.pdf(*(drawn(rows, ruled=ruled) for rows in pages))
        for ruled in (True, False)
        for name, pages in {
            "titled": [[["Our prices"], HEADER, *ROWS]],
            "runs on": [[HEADER, ROWS[0]], [ROWS[1]]],
            "header again": [[HEADER, ROWS[0], [], [], ["Page 1"]], [HEADER, ROWS[1]]],
            "wrapped": [[HEADER, ["007", "Mug,\ntall", 3.5], ROWS[1]]],
        }.items()
    },
    "pdf striped": made.pdf(drawn([HEADER, *ROWS], ruled=False, striped=True)),
    "pdf with a cover": made.pdf(PICTURE, drawn([HEADER, *ROWS], ruled=True)),
}


@pytest.mark.parametrize("name", SAME_ROWS)
def test_a_file_as_it_was_saved_gives_the_rows_of_a_clean_one(name):
    assert values(SAME_ROWS[name]) == EXPECTED


@pytest.mark.parametrize(
    "type", [None, "text/html", "application/json", "application/vnd.ms-excel", "text/xml"]
)
@pytest.mark.parametrize("body", [CSV, BOOK], ids=["csv", "xlsx"])
def test_the_content_type_does_not_matter(body, type):
    assert values(body, type=type) == EXPECTED


def test_a_servers_default_charset_does_not_matter_but_another_does():
    text = "Code,Name,Price\n1,Šalica,3\n"
    assert values(text, type="text/csv; charset=ISO-8859-1")[0][1] == "Šalica"
    assert values(text.encode("iso-8859-2"), type="text/csv; charset=latin2")[0][1] == "Šalica"


def test_a_page_is_still_a_page_under_any_name():
    table = "<table><tr><th>Code<th>Name<th>Price<tr><td>007<td>Mug, tall<td>3.5</table>"
    assert values(table, type="application/vnd.ms-excel") == EXPECTED[:1]
    assert values("Notice: a, b\nNotice: c, d\n" + table, type="text/html") == EXPECTED[:1]
    assert values("No results, sorry", type="text/html") == []


@pytest.mark.parametrize(
    ("written", "name"),
    [
        ('TV 32" wide', 'TV 32" wide'),
        ('"Best" mug', '"Best" mug'),
        ('"TV 32" wide, flat"', 'TV 32" wide, flat'),
        (r'"TV 32\" wide"', 'TV 32" wide'),
        ('"Never closed', '"Never closed'),
    ],
)
def test_a_stray_quote_costs_no_row(written, name):
    found = values(f'Code,Name,Price\n1,{written},3\n2,Pipe 2",4\n3,"Cup",5\n')
    assert [row[1] for row in found] == [name, 'Pipe 2"', "Cup"]


@settings(max_examples=60, derandomize=True, deadline=None)
@given(st.lists(st.text('ab ,;|\t"', max_size=8), min_size=1, max_size=6), st.sampled_from(",;|\t"))
def test_what_a_csv_writer_wrote_is_read_back(names, separator):
    out = io.StringIO()
    rows = [[str(n), name, "1"] for n, name in enumerate(names)]
    csv.writer(out, delimiter=separator).writerows([HEADER, *rows])
    assert [row[1] or "" for row in values(out.getvalue())] == [" ".join(n.split()) for n in names]


def test_a_row_that_an_unquoted_separator_shifted_is_invalid():
    rows = rows_of(extract(), "Code,Name,Price\n1,Mug,3,69\n2,Cup,4\n3,Jug\n", type="text/csv")
    assert [row.valid for row in rows] == [False, True, True]
    assert "more cells than the header" in rows[0].errors[0].message


def test_a_failed_formula_is_blank_as_in_the_workbook():
    row = ["1", "Mug", "#DIV/0!"]
    assert values(f"Code,Name,Price\n{','.join(row)}") == [("1", "Mug", None)]
    assert values(xlsx({"P": [HEADER, row]})) == [("1", "Mug", None)]


def test_one_column_and_no_header():
    one = extract(fields="name: {column: Name}")
    assert values("Name\nMug, tall\nCup\n", one) == [("Mug, tall",), ("Cup",)]
    places = extract(fields="name: {column: '#2'}, code: {column: '#1'}")
    assert values("1;Mug\n2;Cup\n", places) == [("Mug", "1"), ("Cup", "2")]


def test_a_workbooks_numbers_are_exact_in_any_locale():
    def pad(workbook):
        workbook["P"]["A2"].number_format = "00000"

    row = [42, 3850108023558, 1.234, 0.1 + 0.2, date(2026, 2, 1), True]
    body = xlsx({"P": [list("ABCDEF"), row]}, pad)
    types = dict(zip("ABCDEF", ["text", "gtin", "number", "money", "date", "boolean"], strict=True))
    fields = ", ".join(f"{c}: {{column: {c}, as: {t}, locale: de_DE}}" for c, t in types.items())
    assert values(body, extract(fields=fields)) == [
        ("00042", "3850108023558", Decimal("1.234"), Decimal("0.30"), "2026-02-01", True)
    ]


def test_merged_cells():
    def merge(workbook):
        for cells in ("B1:B2", "C1:C2", "D1:E1", "B3:E3", "B4:B5"):
            workbook["P"].merge_cells(cells)

    rows = [["Brand", "Name", "Price"], [None, None, "net", "gross"], ["Mugs"]]
    rows += [["Acme", "Mug", 1, 2], [None, "Cup", 3, 4]]
    body = xlsx({"P": [[None, *row] for row in rows]}, merge)
    spec = extract(fields="brand: {column: Brand}, gross: {column: Price gross}")
    assert values(body, spec) == [("Acme", "2"), ("Acme", "4")]


@pytest.mark.parametrize(
    "rules",
    [
        "30 780 150 20 re 180 780 150 20 re 330 780 150 20 re S",
        " ".join(f"{x} 780 150 20 re {x} 700 150 80 re" for x in (30, 180, 330)) + " S",
        "1 0 0 1 0 -300 cm " + drawn([["Tel", "Fax"], ["1", "2"]], ruled=True),
    ],
    ids=["round the header", "between the columns", "round an address"],
)
def test_rules_that_are_no_grid_hide_no_row_of_a_pdf(rules):
    page = drawn([HEADER, *ROWS, ["013", "Jug", 9]], ruled=False)
    assert values(made.pdf(f"{page}\n{rules}")) == [*EXPECTED, ("013", "Jug", Decimal("9.00"))]


def test_a_text_names_the_sheet_or_the_member():
    def hide(workbook):
        workbook["2025 (old)"].sheet_state = "hidden"

    body = xlsx({"Now": [HEADER, ROWS[0]], "2025 (old)": [HEADER, ROWS[1]]}, hide)
    assert values(body) == values(body, extract("now")) == EXPECTED[:1]
    assert values(zipped({"p.xlsx": body}), extract("'2025 (old)'")) == EXPECTED[1:]
    archive = zipped({"a/north-0412.csv": CSV, "a/south-0412.csv": CSV + "9,Jug,1"})
    assert values(archive, extract("'north-*.csv'")) == EXPECTED
    assert refusal(body, extract("Then")).endswith("'Then'; it has 'Now', '2025 (old)'")


def test_a_renamed_column_is_named_in_each_row():
    rows = rows_of(extract(), CSV.replace("Price", "Cost"), type="text/csv")
    assert [row.errors[0].message for row in rows] == 2 * [
        "the table has no column 'Price'; its headers are 'Code', 'Name', 'Cost'"
    ]


def _far_cell(workbook):
    workbook["P"]["XFD1000000"] = "x"


def _encrypted_zip():
    body = bytearray(zipped({"p.csv": CSV}))
    body[body.rindex(b"PK\x01\x02") + 8] |= 1
    return bytes(body)


_LOCK = f"/ID[(a)(a)]/Encrypt<</Filter/Standard/V 1/R 2/P -4/O({'o' * 32})/U({'u' * 32})>>"
_TABLE = drawn([HEADER, *ROWS], ruled=True)
REFUSED = {
    "scanned PDF": made.pdf(PICTURE, PICTURE),
    "pages of it are pictures": made.pdf(_TABLE, PICTURE, _TABLE),
    "encrypted PDF": made.pdf(_TABLE, trailer=_LOCK),
    "not a sound PDF": made.pdf(_TABLE)[:200],
    "encrypted ZIP": _encrypted_zip(),
    "cannot be unpacked": BOOK[:-300],
    "cannot be unpacked: Compressed file ended": gzip.compress(CSV.encode())[:-12],
    "not a sound workbook": b"\xd0\xcf\x11\xe0" + bytes(600),
    "spans more than 20,000,000 cells": xlsx({"P": [HEADER]}, _far_cell),
    "a sheet in it spans more": ods([HEADER * 10], repeated=10**6),
    "encrypted workbook": b"\xd0\xcf\x11\xe0" + "EncryptedPackage".encode("utf-16le"),
    "nested more than 3 deep": gzip.compress(gzip.compress(gzip.compress(gzip.compress(b"a")))),
    "holds no CSV": zipped({"index.html": "<html>"}),
    "none of the columns 'Code', 'Name', 'Price'; it has 'Try later'": "Try later",
    "more than 1,000 columns": "a," * 2000,
}


@pytest.mark.parametrize("reason", REFUSED)
def test_what_cannot_be_read_is_refused_with_its_cause(reason):
    assert reason in refusal(REFUSED[reason])


@pytest.mark.parametrize(
    "pack", [lambda t: gzip.compress(t.encode()), lambda t: zipped({"a.csv": t}), made.pdf]
)
def test_a_file_that_unpacks_past_the_limit_is_refused(pack, monkeypatch):
    monkeypatch.setattr(files, "MAX_UNPACKED_BYTES", 100_000)
    monkeypatch.setattr(pdf, "MAX_PDF_TEXT_BYTES", 100_000)
    assert "unpacks to more than" in refusal(pack(CSV * 3000))


def test_a_spec_for_a_page_is_told_how_to_read_a_file():
    assert "`rows: {table: true}`" in refusal(BOOK, "{rows: tr, fields: {a: td}}")
    assert "read name with `column: HEADER`" in refusal(CSV, extract(fields="name: Name"))


@pytest.mark.parametrize(
    ("module", "body", "extra"),
    [("python_calamine", BOOK, "xlsx"), ("pdfplumber", made.pdf(_TABLE), "pdf")],
    ids=["xlsx", "pdf"],
)
def test_a_missing_extra_fails_the_stage_so_that_no_result_is_cached(
    module, body, extra, monkeypatch
):
    monkeypatch.setitem(sys.modules, module, None)
    with pytest.raises(SettingsError, match=rf"pip install 'winnow\[{extra}\]'"):
        values(body)

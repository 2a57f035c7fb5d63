import subprocess
import sys
from decimal import Decimal

import pytest
from msgspec.structs import replace

from pipeline.extract import problems
from pipeline.model.row import KEY_CONFLICT, FieldError
from tests.support.pages import SITE, Crawled, rows_of, spec_of, values_of

pytestmark = pytest.mark.disable_socket
LIST = """<h1>Mugs</h1><ul><li id=a><a href=/1>One <b>x</b></a><s></s></li>
    <li id=b><a href=/2>Two</a><s>old</s></li></ul>"""


@pytest.mark.parametrize(
    ("field", "expected"),
    [
        ("'::attr(id)'", ["a", "b"]),
        ("'li::attr(id)'", ["a", "b"]),
        ("'::text'", ["One x", "Twoold"]),
        ("'> a::text'", ["One x", "Two"]),
        ("{css: [s, a]}", ["One x", "old"]),
        ("{xpath: //a}", ["One x", "Two"]),
        ("{xpath: 'string(//a/@href)'}", ["/1", "/2"]),
        ("{xpath: '(//b | //s)[1]'}", ["x", "old"]),
        ("{xpath: //li/@id}", ["a", "b"]),
        ("{xpath: //b}", ["x", None]),
        ("{xpath: /html//h1}", ["Mugs", "Mugs"]),
        ("{css: a, as: url}", [SITE + "/1", SITE + "/2"]),
        ("{css: a, as: html}", ["One <b>x</b>", "Two"]),
        ("{css: 'b, s', all: true}", [["x"], ["old"]]),
        ("{const: 0, as: integer}", [0, 0]),
        ("{page: url}", [SITE + "/"] * 2),
    ],
)
def test_a_field_is_read_inside_its_own_row(field, expected):
    extract = f"{{rows: li, key: id, fields: {{id: '::attr(id)', v: {field}}}}}"
    assert [value for _, value in values_of(extract, LIST)] == expected


def test_a_bare_selector_is_jmespath_where_rows_are_json():
    body = '{"items": [{"a": {"b": " x  y "}, "p": 0.10}, null, {"p": 3}]}'
    extract = "{rows: items, fields: {b: a.b, p: {json: p, as: money}}}"
    assert values_of(extract, body, type="application/json") == [
        ("x y", Decimal("0.10")),
        (None, Decimal("3.00")),
    ]


def test_values_take_their_context_from_the_manifest():
    extract = "fields: {a: {css: a, as: url}, d: {css: i, as: date}, t: {css: time, as: date}}"
    html = "<a href=x></a><i>yesterday</i><time datetime=2020-02-03>long ago</time>"
    (row,) = rows_of(extract, html, final_url=SITE + "/b/", first_seen="2026-03-10T12:00:00.000Z")
    assert list(row.data.values()) == [SITE + "/b/x", "2026-03-09", "2020-02-03"]
    assert row.url == row.key == SITE + "/b/"


def test_a_media_field_gives_the_stored_path():
    crawled = Crawled().add("/", "<img src='/m.jpg#x'>").add("/m.jpg", "jpeg", kind="media")
    crawled.pages[1] = replace(crawled.pages[1], path="media/ab.jpg")
    (row,) = crawled.extract(spec_of("fields: {m: {css: img, as: media}}", media="img")).rows
    assert row.data == {"m": "media/ab.jpg"}


def test_a_failed_value_keeps_its_row_and_its_text_with_one_error():
    extract = "{fields: {p: {css: p, as: money, all: true}}, key: p, schema: {required: [p]}}"
    (row,) = rows_of(extract, "<p>4.50</p><p>Call us</p>")
    assert (row.valid, row.data) == (False, {"p": None})
    assert [(error.field, error.raw) for error in row.errors] == [("p", "Call us")]


def test_the_raw_text_of_a_failure_is_bounded():
    (row,) = rows_of("fields: {p: {css: p, as: money}}", f"<p>{'word ' * 9999}</p>")
    assert len(row.errors[0].raw) == 500


KEYED = "{rows: p, key: k, fields: {k: b, v: {css: i, as: integer}}}"


@pytest.mark.parametrize(
    ("given", "expected"),
    [
        ("a1 b2 a1", [("a", 1, True), ("b", 2, True)]),
        ("a1 b2 a3 a1 a3", [("a", 1, False), ("b", 2, True), ("a", 3, False)]),
        ("a ax", [("a", None, False), ("a", None, False)]),
        ("_1 _1", [(None, 1, False), (None, 1, False)]),
    ],
)
def test_identical_rows_collapse_and_conflicting_ones_are_all_invalid(given, expected):
    html = "".join(f"<p><b>{row[0].strip('_')}</b><i>{row[1:]}</i></p>" for row in given.split())
    assert [(row.key, row.data["v"], row.valid) for row in rows_of(KEYED, html)] == expected


def test_a_conflict_across_pages_names_the_field():
    crawled = Crawled().add("/1", "<p><b>a</b><i>1</i>").add("/2", "<p><b>a</b><i>2</i>")
    errors = [error for row in crawled.extract(spec_of(KEYED)).rows for error in row.errors]
    assert [(error.field, error.raw) for error in errors] == [("v", "1"), ("v", "2")]
    assert all(
        error.message.startswith(KEY_CONFLICT) and "`v`" in error.message for error in errors
    )


def test_keys_that_share_a_mark_are_still_told_apart(monkeypatch):
    monkeypatch.setattr("pipeline.extract.rows.mark_of", lambda key: b"samemark")
    html = "<p><b>a</b><i>1</i><p><b>b</b><i>2</i><p><b>a</b><i>1</i>"
    assert values_of(KEYED, html) == [("a", 1), ("b", 2)]


def test_a_row_without_its_key_is_invalid():
    (row,) = rows_of(KEYED, "<p><i>1</i>")
    assert row.errors == (FieldError("k", "is the key, but the page gave no value", None),)


def test_without_a_key_a_row_is_known_by_its_values_wherever_it_stands():
    one = rows_of("{rows: p, fields: {a: b, c: i}}", "<p><b>1</b><i>x</i><p><b>2</b>")
    other = rows_of("{rows: p, fields: {c: i, a: b}}", "<p><b>2</b><p><b>1</b><i>x</i><p><b>2</b>")
    assert [row.key for row in one] == [row.key for row in reversed(other)]
    assert one[0].key != one[1].key


def test_only_the_last_levels_pages_give_rows_and_each_address_once():
    crawled = Crawled().add("/", "<h1>List</h1>").add("/map", "<h1>M</h1>", level=1, kind="sitemap")
    crawled.add("/a", "<h1>A</h1>", level=1).add("/gone", level=1, outcome="gone")
    crawled.add("/old", "<h1>A again</h1>", level=1, final_url=SITE + "/a")
    rows = crawled.extract(spec_of("fields: {name: h1}", follow="a")).rows
    assert [(row.data["name"], row.snapshot) for row in rows] == [("A", crawled.pages[2].snapshot)]


APP = "<script src=app.js></script>"


@pytest.mark.parametrize(
    "extract", ["{rows: li, fields: {a: b}}", "fields: {a: b, u: {page: url}}"]
)
@pytest.mark.parametrize(
    "html",
    [
        "<div></div>",
        "<p>Loading…</p>",
        "<noscript>Bitte JavaScript aktivieren</noscript><div id=x></div>",
        "<nav>Home</nav><p>Please enable JavaScript to see this shop.</p>",
        "<nav>Home</nav><div id=root></div><footer>Imprint</footer>",
    ],
)
def test_a_script_shell_is_reported_as_one(extract, html):
    result = Crawled().add("/", html + APP).extract(spec_of(extract))
    assert result.rows == []
    assert "script shell" in result.unreadable[0].reason
    assert "fetch.render" in result.unreadable[0].reason


@pytest.mark.parametrize("html", ["<p>No more mugs.</p>" + APP, "<ul></ul>"])
def test_a_list_with_nothing_in_it_is_no_failure(html):
    assert rows_of("{rows: li, fields: {a: b}}", html) == []


@pytest.mark.parametrize(
    ("rows", "body"), [("{json: r}", "<p>Busy</p>"), ("{css: li}", '{"e": 1}')]
)
def test_a_page_of_the_wrong_kind_is_not_a_page_without_rows(rows, body):
    result = Crawled().add("/", body).extract(spec_of(f"{{rows: {rows}, fields: {{a: b}}}}"))
    assert "but `extract.rows` reads" in result.unreadable[0].reason


def test_an_empty_attribute_gives_way_to_the_next_alternative():
    extract = "fields: {i: {css: ['img::attr(data-src)', p], as: url}}"
    assert values_of(extract, "<p><img data-src='' src=/m.jpg></p>") == [(SITE + "/m.jpg",)]


def test_an_empty_body_is_a_failure_unless_it_ends_the_paging():
    crawled, extract = Crawled().add("/", " "), "{rows: li, fields: {a: b}}"
    assert crawled.extract(spec_of(extract)).unreadable[0].reason == "it is empty"
    assert crawled.extract(spec_of(extract, paging="{param: p, items: li}")).unreadable == []


@pytest.mark.parametrize(
    ("limit", "value"), [("scopes.MAX_ROWS_A_PAGE", 2), ("reader.MAX_CHARS_A_PAGE", 25)]
)
def test_a_page_past_a_limit_gives_none_of_its_rows_and_costs_no_other(monkeypatch, limit, value):
    monkeypatch.setattr(f"pipeline.extract.{limit}", value)
    crawled = Crawled().add("/big", "<p>a<p>b<p>c").add("/", "<p>d")
    result = crawled.extract(spec_of("{rows: p, fields: {a: p}}"))
    assert [row.data["a"] for row in result.rows] == ["d"]
    assert [page.url for page in result.unreadable] == [SITE + "/big"]


def test_problems_are_found_at_their_paths_before_any_request():
    extract = """
        rows: "li["
        fields: {a: {xpath: "//a["}, b: {css: b, as: integer, default: many}}
        detail: {fields: {c: {json: "a-b"}}}
        """
    assert [problem.path for problem in problems(spec_of(extract, follow="'a['", next="'a['"))] == [
        "fetch.next",
        "fetch.follow",
        "extract.rows",
        "extract.fields.a",
        "extract.detail.fields.c",
        "extract.fields.b",
    ]


def test_the_extractors_version_is_known_without_loading_a_parser():
    code = "import sys, pipeline.extract; sys.exit('lxml' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", code], check=False).returncode == 0


def test_fields_add_to_and_override_what_auto_finds():
    html = """<script type="application/ld+json">{"@type": "Product", "name": "Mug", "offers":
        {"@type": "Offer", "price": "4.50", "priceCurrency": "EUR"}}</script><i>Tall</i>"""
    (row,) = rows_of("{auto: product, fields: {name: i, shop: {const: Kiln}}}", html)
    assert (row.valid, row.key) == (True, SITE + "/")
    assert [row.data[name] for name in ("name", "price", "shop")] == [
        "Tall",
        Decimal("4.5"),
        "Kiln",
    ]

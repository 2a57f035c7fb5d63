"""Rows that a page carries as data: for its framework, as markup in a string, or in a comment."""

import json
from decimal import Decimal
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.pages import SITE, Crawled, rows_of, spec_of, values_of

pytestmark = pytest.mark.disable_socket

GOODS = "{rows: {hydration: goods}, fields: {name: name, price: {json: price, as: money}}}"
BOTH = [("Mug", Decimal("18.50")), ("Čaj", Decimal("3.00"))]
LISTED = '[{"name":"Mug","price":18.5},{"name":"Čaj","price":3}]'


def app_router(*parts):
    pushes = (f"self.__next_f.push({json.dumps([1, part])})" for part in parts)
    scripts = ["(self.__next_f=self.__next_f||[]).push([0])", *pushes]
    return "<div id=__next></div>" + "".join(f"<script>{code}</script>" for code in scripts)


def nuxt(table):
    return f"<div id=__nuxt></div><script type=application/json id=__NUXT_DATA__>{table}</script>"


def old_nuxt(code):
    return f"<div id=__nuxt></div><script>window.__NUXT__={code};</script>"


def failure(extract, body, **page):
    result = Crawled().add("/", body, **page).extract(spec_of(extract))
    assert result.rows == []
    return result.unreadable[0].reason


FLIGHT = (
    '1:I[47,["a.js"],"Grid"]\n:HL["/a.css","style"]\n2:"$Sreact.suspense"\n5:T4,Čaj'
    '0:["$","$L1",null,{"top":{"name":"Mug","price":"$$18.50"},"children":"$L4"}]\n'
    '4:["$","$L1",null,{"goods":"$@6","related":"$7"}]\n'
    '6:["$0:props:top",{"name":"$5","price":"$n3","was":"$undefined"}]\n'
    '7:{"goods":[{"name":"Another","price":1}]}\n'
)
PAGES = {
    "pages router": "<script id=__NEXT_DATA__ type=application/json>"
    f'{{"props":{{"pageProps":{{"goods":{LISTED}}}}}}}</script>',
    "app router": app_router(f'4:["$","div",null,{{"goods":{LISTED}}}]\n'),
    "references": app_router(FLIGHT),
    "nuxt": nuxt(
        '[{"goods":1},[2,5],{"name":3,"price":4},"Mug",18.5,{"name":6,"price":7},"Čaj",3]'
    ),
    "wrappers": nuxt(
        '[["Reactive",1],{"goods":2,"gone":-1},["Ref",3],["Set",4,7],{"name":5,"price":6,"up":1},'
        '"Mug",18.5,["null","name",8,"price",9],"Čaj",["BigInt","3"]]'
    ),
    "nuxt 2": old_nuxt(
        '(function(a,b,c,d){c.name="\\u010caj";c["price"]=3;d[0]={name:a,price:18.5,x:b};d[1]=c;'
        'return {data:[{goods:d,rate:.5,at:new Date(1)}]}}("Mug",void 0,{},Array(2)))'
    ),
    "nuxt 2, plain": old_nuxt(f"{{data:[{{goods:{LISTED}}}]}}"),
}


@pytest.mark.parametrize("page", PAGES)
def test_hydration_reads_what_a_framework_left_in_the_page(page):
    assert values_of(GOODS, PAGES[page]) == BOTH


def test_an_argument_that_is_nothing_is_null():
    page = old_nuxt("(function(a,b){return {goods:[{name:a,price:b}]}}(void 0,null))")
    assert values_of(GOODS, page) == [(None, None)]


@settings(max_examples=25, derandomize=True, deadline=None)
@given(st.lists(st.integers(0, len(FLIGHT)), max_size=5))
def test_the_stream_may_be_split_anywhere(cuts):
    edges = [0, *sorted(cuts), len(FLIGHT)]
    parts = [FLIGHT[start:end] for start, end in pairwise(edges)]
    assert values_of(GOODS, app_router(*parts)) == BOTH


def test_a_field_reads_the_pages_data_from_any_row():
    page = "<li>a<li>b" + app_router('0:{"shop":{"name":"North"}}\n')
    extract = "{rows: li, fields: {n: li, shop: {hydration: shop.name}}}"
    assert values_of(extract, page) == [("a", "North"), ("b", "North")]


def test_an_empty_list_is_no_rows_and_not_its_neighbours():
    assert rows_of(GOODS, app_router(f'0:{{"goods":[],"related":{{"goods":{LISTED}}}}}\n')) == []


def test_a_row_is_joined_with_the_page_that_its_own_data_names():
    goods = [{"name": "Mug", "slug": "mug"}, {"name": "Jug", "slug": "jug"}]
    crawl = Crawled().add("/", app_router(f"0:{json.dumps({'goods': goods})}\n"))
    for slug in ("jug", "mug"):
        crawl.add(f"/p/{slug}", f"<h1>{slug}</h1>", level=1)
    spec = spec_of(
        "{rows: {hydration: goods}, fields: {name: name}, detail: {fields: {h: h1}}}",
        follow="""{hydration: "goods[].join('', ['/p/', slug])"}""",
    )
    assert [tuple(row.data.values()) for row in crawl.extract(spec).rows] == [
        ("Mug", "mug"),
        ("Jug", "jug"),
    ]


@pytest.mark.parametrize(
    ("page", "reason"),
    [
        (app_router(f'4:{{"goods":{LISTED[:30]}'), "Next.js data cannot be read"),
        (app_router("5:Tff,short"), "cut off"),
        (nuxt('[{"goods":1},[2'), "not valid JSON"),
        (old_nuxt("(function(a){return {goods:[{name:a}"), "Nuxt data cannot be read"),
        (nuxt(json.dumps([*([n + 1] * 9 for n in range(20)), "x"])), "characters"),
        (nuxt(json.dumps([[n + 1] for n in range(999)])), "nested"),
    ],
    ids=["row", "text", "table", "call", "size", "depth"],
)
def test_data_that_is_cut_off_or_endless_fails_its_page(page, reason):
    assert reason in failure(GOODS, page)


@pytest.mark.parametrize("page", ["app router", "nuxt"])
def test_a_spec_that_finds_nothing_is_told_where_to_look(page):
    reason = failure("{rows: li, fields: {a: b}}", PAGES[page] + "<script src=a.js></script>")
    assert "`rows: {hydration: goods}` (2 rows: name, price)" in reason


def test_json_ld_that_next_adds_later_is_found():
    product = {"@type": "Product", "name": "Mug", "offers": {"price": "9.50"}}
    push = json.dumps([0, {"type": "application/ld+json", "children": json.dumps(product)}])
    for call in ("self.__next_s.push", "(self.__next_s=self.__next_s||[]).push"):
        page = f"<script>{call}({push})</script>"
        assert values_of("fields: {n: {item: Product, json: name}}", page) == [("Mug",)]
        assert rows_of("auto: product", page)[0].data["price"] == Decimal("9.50")


FRAGMENT = json.dumps({"shop": "North", "html": "<li><a href=/1>Mug</a><li><a href=/2>Jug</a>"})


def test_markup_in_a_json_string_gives_rows_and_links():
    crawl = Crawled().add("/", FRAGMENT, type="application/json")
    crawl.add("/1", "<h1>One</h1>", level=1).add("/2", "<h1>Two</h1>", level=1)
    spec = spec_of(
        """
        rows: {json: html, css: li}
        fields: {name: a, url: {css: a, as: url}, shop: {json: shop}}
        detail: {fields: {h: h1}}
        """,
        follow="{json: html, css: a}",
    )
    assert [tuple(row.data.values()) for row in crawl.extract(spec).rows] == [
        ("Mug", f"{SITE}/1", "North", "One"),
        ("Jug", f"{SITE}/2", "North", "Two"),
    ]


def test_a_field_reads_the_markup_in_its_own_rows_string():
    body = json.dumps([{"p": "<del>9</del> <ins>5</ins>"}, {"p": "<ins>7</ins>"}])
    extract = "{rows: {json: '@'}, fields: {p: {json: p, css: ins, as: integer}}}"
    assert values_of(extract, body, type="application/json") == [(5,), (7,)]


def test_css_alone_on_such_json_is_told_where_to_look():
    body = json.dumps({"html": "<li>Mug</li><li>Jug</li>"})
    reason = failure("{rows: {css: li}, fields: {a: li}}", body, type="application/json")
    assert "{json: html, css: SELECTOR}" in reason


TABLE = "<table id=t><tr><th>Team<th>Won<tr><td>{}<td>3</table>"


@pytest.mark.parametrize("rows", ["{table: true}", "{table: '#box #t'}", "'#t tr'"])
@pytest.mark.parametrize("flaw", ["", "<p><b>unclosed</p></i>"], ids=["tidy", "untidy"])
def test_a_table_in_a_comment_counts_where_no_other_will_do(rows, flaw):
    extract = f"{{rows: {rows}, fields: {{team: {{column: Team}}}}}}"
    page = f"<table><tr><th>Menu<tr><td>Home</table>{flaw}<div id=box><!--{TABLE}-->{{}}</div>"
    assert values_of(extract, page.format("A -- B", "")) == [("A -- B",)]
    assert values_of(extract, page.format("Old", TABLE.format("New"))) == [("New",)]


def test_other_markup_in_a_comment_is_read_only_when_asked_for():
    page = "<ul><!-- <li>Sample</li> --></ul>"
    assert values_of("{rows: li, fields: {a: li}}", page) == []
    assert values_of("{rows: {xpath: //comment(), css: li}, fields: {a: li}}", page) == [
        ("Sample",)
    ]


def test_the_markup_that_a_feed_quotes_can_be_selected_in():
    feed = "<rss><item><description>&lt;img src=/i.jpg>&lt;b>5</description></item></rss>"
    fields = "{b: {xpath: description, css: b}, i: {xpath: description, css: img, as: url}}"
    rows = values_of(f"{{rows: item, fields: {fields}}}", feed, type="text/xml")
    assert rows == [("5", f"{SITE}/i.jpg")]


@pytest.mark.parametrize("label", ["application/json", "text/html", "text/plain", None])
@pytest.mark.parametrize("call", ["cb12({});", "/**/ typeof a.b === 'function' && a.b({})"])
def test_jsonp_is_read_under_any_label(label, call):
    extract = "{rows: {json: goods}, fields: {name: name, price: {json: price, as: money}}}"
    assert values_of(extract, call.format(f'{{"goods":{LISTED}}}'), type=label) == BOTH
